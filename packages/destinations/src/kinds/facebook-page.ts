import { MINUTE } from '@sojourn/core/time';
import type { AxiosRequestConfig } from 'axios';
import { z } from 'zod';
import { type FailureOutcome, SendFailure } from '../failure.ts';
import { textField } from '../fields.ts';
import { isSuccess, parseReply, type Reply, replyFailure, request } from '../http.ts';
import { operatorApp } from '../operator-app.ts';
import type { AttemptContext, Connection, Kind, Receipt } from '../port.ts';
import { defused, earliestPostTime, isSameText } from '../posts.ts';

const app = operatorApp('FACEBOOK');
const VERSION = 'v26.0';
/** Without `business_management`, Facebook leaves the Pages of a business portfolio out of the user's list. */
const SCOPE = 'pages_manage_posts,pages_read_engagement,pages_show_list,business_management';
const AUDIENCE = 'Everyone: posts on a Page are public.';
/** Facebook does not say when a limit ends, and calls made during one prolong it. */
const RATE_LIMIT_WAIT_MS = 5 * MINUTE;
const NO_SUCH_OBJECT = 33;

const settings = z.strictObject({
  page: textField()
    .optional()
    .meta({ title: 'Page', description: 'Its name or id. Needed only if you manage several.' }),
});
type Settings = z.infer<typeof settings>;
type Credentials = { pageId: string; token: string };

const tokenReply = z.object({ access_token: z.string() });
const pagesReply = z.object({
  data: z.array(z.object({ id: z.string(), name: z.string(), access_token: z.string() })),
});
const postsReply = z.object({
  data: z.array(z.object({ id: z.string(), message: z.string().default(''), created_time: z.string() })),
});

/** Goes by the error's code, as its `type` is OAuthException for nearly everything. */
function outcomeOf(code: number): FailureOutcome | undefined {
  if ([10, 102, 190].includes(code) || (code >= 200 && code < 300)) return 'revoked';
  if ([4, 17, 32, 341, 368, 613, 80_001].includes(code)) return 'rate-limited';
  return [1, 2].includes(code) ? 'unknown' : undefined;
}

function graph(connection: Connection, token: string | null, config: AxiosRequestConfig): Promise<Reply> {
  const baseURL = `${app.origin(connection.env, 'https://graph.facebook.com')}/${VERSION}`;
  return request(connection, { ...config, baseURL, headers: token ? { authorization: `Bearer ${token}` } : {} });
}

function bodyOf<Body>(schema: z.ZodType<Body>, reply: Reply): Body {
  if (isSuccess(reply)) return parseReply(schema, reply.data);
  const { code, message: words } = reply.data?.error ?? {};
  const outcome = outcomeOf(code);
  throw replyFailure(reply, {
    outcome,
    words,
    retryAt: outcome === 'rate-limited' ? reply.receivedAt + RATE_LIMIT_WAIT_MS : undefined,
  });
}

async function newestPosts(connection: Connection<Settings, Credentials>): Promise<z.infer<typeof postsReply>['data']> {
  const { pageId, token } = connection.credentials;
  const params = { fields: 'id,message,created_time', limit: 50 };
  return bodyOf(postsReply, await graph(connection, token, { url: `/${pageId}/published_posts`, params })).data;
}

function textOf({ post }: AttemptContext): string {
  return defused(post.text, /@/g);
}

function receiptOf(id: string): Receipt {
  return { id, url: `https://www.facebook.com/${encodeURIComponent(id)}` };
}

export const facebookPage: Kind<Settings, Credentials> = {
  title: 'Facebook Page',
  description: 'A post on a Page that you manage, tagged with the place where you give its Facebook id.',
  settings,
  addressFields: ['page'],
  operatorKeys: () => app.keys,
  usualAudience: AUDIENCE,
  audience: () => ({ seenByOthers: true, words: AUDIENCE }),
  carriesTime: false,
  events: ['arrival'],
  deduplicatesForMs: 0,
  // Facebook refuses a post with the same words as the one before.
  defaultTemplate: 'At {{ place }}, {{ date }}, {{ time }}.',
  asText: (value) => defused(value, /[@#]/g),
  venues: 'optional',

  oauth: {
    async begin({ env }, { redirectUri, state }) {
      const query = new URLSearchParams({
        client_id: app.read(env).id,
        redirect_uri: redirectUri,
        state,
        scope: SCOPE,
      });
      return { url: `${app.origin(env, 'https://www.facebook.com')}/${VERSION}/dialog/oauth?${query}`, pending: null };
    },

    async finish(connection, { redirectUri, code }) {
      const { id, secret } = app.read(connection.env);
      const exchange = async (grant: object): Promise<string> => {
        const params = { client_id: id, client_secret: secret, ...grant };
        return bodyOf(tokenReply, await graph(connection, null, { url: '/oauth/access_token', params })).access_token;
      };
      // A Page's token lasts only if the user's token that fetched it is a long-lived one.
      const shortLived = await exchange({ redirect_uri: redirectUri, code });
      const longLived = await exchange({ grant_type: 'fb_exchange_token', fb_exchange_token: shortLived });
      const { data } = bodyOf(
        pagesReply,
        await graph(connection, longLived, { url: '/me/accounts', params: { limit: 100 } }),
      );
      const wanted = (connection.settings.page ?? connection.credentials?.pageId)?.toLowerCase();
      const [page, another] = data.filter(({ id, name }) => !wanted || id === wanted || name.toLowerCase() === wanted);
      if (page && !another) return { credentials: { pageId: page.id, token: page.access_token }, account: page.name };
      const granted = data.map(({ id, name }) => `${name} (${id})`).join(', ');
      throw new SendFailure(
        'refused',
        granted
          ? `Set "page" to one of the Pages that you granted, and connect again: ${granted}.`
          : 'Facebook listed no Page. Connect again, and grant the Page and any business portfolio that owns it.',
      );
    },
  },

  async send(attempt) {
    const { pageId, token } = attempt.credentials;
    const data = new URLSearchParams({ message: textOf(attempt), ...(attempt.venueId && { place: attempt.venueId }) });
    const reply = await graph(attempt, token, { method: 'POST', url: `/${pageId}/feed`, data });
    return receiptOf(bodyOf(z.object({ id: z.string() }), reply).id);
  },

  async readBack(attempt) {
    const found = (await newestPosts(attempt)).find(
      (post) => Date.parse(post.created_time) >= earliestPostTime(attempt) && isSameText(post.message, textOf(attempt)),
    );
    return found && receiptOf(found.id);
  },

  async undo(attempt) {
    const reply = await graph(attempt, attempt.credentials.token, { method: 'DELETE', url: `/${attempt.receipt?.id}` });
    // Facebook gives one error for a post that is gone and for one that the token may not touch.
    const isGone =
      reply.data?.error?.error_subcode === NO_SUCH_OBJECT &&
      !(await newestPosts(attempt)).some(({ id }) => id === attempt.receipt?.id);
    if (!isGone) bodyOf(z.object({ success: z.literal(true) }), reply);
  },

  accountOf: ({ credentials }) => credentials.pageId,
  verify: async (connection) => void (await newestPosts(connection)),
};
