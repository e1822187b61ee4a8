import { hash, randomBytes } from 'node:crypto';
import { MINUTE } from '@sojourn/core/time';
import type { AxiosRequestConfig } from 'axios';
import { z } from 'zod';
import { serverField } from '../fields.ts';
import { isSuccess, parseReply, type Reply, replyFailure, request } from '../http.ts';
import type { AttemptContext, Connection, Kind, Receipt } from '../port.ts';
import { defused, earliestPostTime, isSameText } from '../posts.ts';
import { shortened } from '../template.ts';

const SCOPES = 'write:statuses read:statuses read:accounts';
const STATUS_CHARACTERS = 500;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

const AUDIENCES = {
  direct: "Only you, and your server's administrators.",
  private: 'Your followers.',
  unlisted: 'Anyone who looks at your profile.',
  public: 'Everyone.',
};

const settings = z.strictObject({
  server: serverField().meta({ title: 'Server', description: 'Such as https://mastodon.social' }),
  visibility: z.enum(['direct', 'private', 'unlisted', 'public']).default('direct').meta({
    title: 'Visibility',
    description: 'Direct is you alone, and private is your followers.',
  }),
});
type Settings = z.infer<typeof settings>;
type Credentials = { token: string; accountId: string };

const client = z.object({ client_id: z.string(), client_secret: z.string() });
const account = z.object({ id: z.string(), acct: z.string() });
const status = z.object({ id: z.string(), url: z.string().nullish(), created_at: z.string(), content: z.string() });

function callApi(connection: Connection<Settings>, token: string | null, config: AxiosRequestConfig): Promise<Reply> {
  const headers = { ...config.headers, ...(token && { authorization: `Bearer ${token}` }) };
  return request(connection, { ...config, headers, baseURL: new URL(connection.settings.server).origin });
}

function bodyOf<Body>(schema: z.ZodType<Body>, reply: Reply): Body {
  if (isSuccess(reply)) return parseReply(schema, reply.data);
  const retryAt = reply.status === 429 ? Date.parse(reply.headers['x-ratelimit-reset']) : undefined;
  throw replyFailure(reply, { words: reply.data?.error, retryAt });
}

async function readAccount(connection: Connection<Settings>, token: string): Promise<z.infer<typeof account>> {
  return bodyOf(account, await callApi(connection, token, { url: '/api/v1/accounts/verify_credentials' }));
}

/** Mentions are disabled, since a mentioned account could read even a direct post. */
function textOf({ post }: AttemptContext): string {
  return shortened(defused(post.text, /@/g), STATUS_CHARACTERS);
}

function withoutHtml(content: string): string {
  return content.replace(/<[^<>]*>/g, '').replace(/&(#?\w+);/g, (entity, name) => ENTITIES[name] ?? entity);
}

function receiptOf({ id, url }: z.infer<typeof status>): Receipt {
  return { id, url: url && /^https?:\/\//.test(url) ? url : undefined };
}

export const mastodon: Kind<Settings, Credentials, z.infer<typeof client> & { code_verifier: string }> = {
  title: 'Mastodon',
  description: 'A post on any Mastodon server.',
  settings,
  addressFields: ['server'],
  usualAudience: 'Only you, unless you choose followers or everyone.',
  // Even when direct, so that widening it later cannot expose a place that was never opted in.
  audience: ({ visibility }) => ({ seenByOthers: true, words: AUDIENCES[visibility] }),
  carriesTime: false,
  events: ['arrival'],
  // Mastodon remembers an idempotency key for an hour.
  deduplicatesForMs: 50 * MINUTE,
  defaultTemplate: 'At {{ place }}.',
  asText: (value) => defused(value, /[@#]/g),
  host: ({ server }) => ({ field: 'server', target: new URL(server) }),

  oauth: {
    async begin(connection, { redirectUri, state }) {
      const data = { client_name: 'Sojourn', redirect_uris: redirectUri, scopes: SCOPES };
      const registered = bodyOf(client, await callApi(connection, null, { method: 'POST', url: '/api/v1/apps', data }));
      const verifier = randomBytes(32).toString('base64url');
      const query = new URLSearchParams({
        response_type: 'code',
        client_id: registered.client_id,
        redirect_uri: redirectUri,
        scope: SCOPES,
        state,
        code_challenge: hash('sha256', verifier, 'base64url'),
        code_challenge_method: 'S256',
      });
      const url = new URL(`/oauth/authorize?${query}`, connection.settings.server).href;
      return { url, pending: { ...registered, code_verifier: verifier } };
    },

    async finish(connection, { redirectUri, code, pending }) {
      const data = new URLSearchParams({
        ...pending,
        grant_type: 'authorization_code',
        redirect_uri: redirectUri,
        code,
      });
      const reply = await callApi(connection, null, { method: 'POST', url: '/oauth/token', data });
      const token = bodyOf(z.object({ access_token: z.string() }), reply).access_token;
      const { id, acct } = await readAccount(connection, token);
      return { credentials: { token, accountId: id }, account: `@${acct}@${new URL(connection.settings.server).host}` };
    },
  },

  async send(attempt) {
    const reply = await callApi(attempt, attempt.credentials.token, {
      method: 'POST',
      url: '/api/v1/statuses',
      headers: { 'idempotency-key': attempt.key },
      data: { status: textOf(attempt), visibility: attempt.settings.visibility, allowed_mentions: [] },
    });
    return receiptOf(bodyOf(status, reply));
  },

  async readBack(attempt) {
    const { token, accountId } = attempt.credentials;
    const url = `/api/v1/accounts/${encodeURIComponent(accountId)}/statuses`;
    const reply = await callApi(attempt, token, { url, params: { exclude_reblogs: true, limit: 40 } });
    const found = bodyOf(z.array(status), reply).find(
      (post) =>
        Date.parse(post.created_at) >= earliestPostTime(attempt) &&
        isSameText(withoutHtml(post.content), textOf(attempt)),
    );
    return found && receiptOf(found);
  },

  async undo(attempt) {
    const url = `/api/v1/statuses/${encodeURIComponent(attempt.receipt?.id ?? '')}`;
    const reply = await callApi(attempt, attempt.credentials.token, { method: 'DELETE', url });
    const isGone = reply.status === 404 && typeof reply.data?.error === 'string';
    if (!isGone) bodyOf(z.object({}), reply);
  },

  accountOf: ({ settings, credentials }) => `${new URL(settings.server).origin} ${credentials.accountId}`,

  verify: async (connection) => void (await readAccount(connection, connection.credentials.token)),
};
