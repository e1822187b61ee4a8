import pLimit from 'p-limit';
import { NTFY_ADMIN, startNtfy } from '../../../infra/test-servers/ntfy.ts';
import { startStandIn } from './http.ts';

const REVOKED = { authorization: `Bearer tk_${'0'.repeat(29)}` };
/** Loopback has no rate limit. Any other visitor gets one request, and this one has used it. */
const OVER_LIMIT = { 'x-forwarded-for': '192.0.2.1' };
const SETTINGS = {
  'behind-proxy': true,
  'visitor-request-limit-exempt-hosts': '127.0.0.1',
  'visitor-request-limit-burst': 1,
  'visitor-request-limit-replenish': '1h',
  'visitor-message-daily-limit': 10_000,
  'visitor-topic-creation-limit-burst': 0,
};

const basic = ({ username, password }) => ({ authorization: `Basic ${btoa(`${username}:${password}`)}` });

/** The notifications that a subscriber is left with. */
function shown(lines) {
  const events = lines.split('\n').filter(Boolean).map(JSON.parse);
  const deleted = events.filter(({ event }) => event === 'message_delete').map((event) => event.sequence_id);
  return events.filter(({ event, sequence_id }) => event === 'message' && !deleted.includes(sequence_id));
}

/**
 * A real ntfy, behind a relay that brings on an account's faults. Only silence and a 500 are the relay's own: for the
 * rest it alters the request, and ntfy answers. Each account is a user there, who alone may use the topic of its id.
 */
export async function startNtfyRelay() {
  const ntfy = await startNtfy(SETTINGS);
  // ntfy can judge a request by the rights of another user's that comes from the same address at the same moment.
  const oneAtATime = pLimit(1);
  const ask = (method, path, headers, body) =>
    oneAtATime(async () => {
      const reply = await fetch(`${ntfy.url}${path}`, { method, headers, body: body && JSON.stringify(body) });
      return { status: reply.status, body: await reply.text() };
    });
  const newToken = async (login) => JSON.parse((await ask('POST', '/v1/account/token', basic(login))).body).token;
  const admin = { authorization: `Bearer ${await newToken(NTFY_ADMIN)}` };
  const allow = (username, topic, permission) =>
    ask('POST', '/v1/users/access', admin, { username, topic, permission });
  await ask('GET', '/spent/json?poll=1', { ...admin, ...OVER_LIMIT });

  async function relay({ method, url, headers: given, body, segments, accounts }) {
    const owner = accounts.get(body.topic ?? segments[0]);
    const headers = Object.fromEntries(Object.entries(given).filter(([name]) => /^(authorization|x-)/.test(name)));
    const pass = async (more, changes) => {
      const reply = await ask(method, url, { ...headers, ...more }, body ? { ...body, ...changes } : undefined);
      if (method !== 'GET') owner.posts = shown((await ask('GET', `/${owner.id}/json?poll=1`, admin)).body);
      return reply;
    };
    if (owner.revoked && headers.authorization) return pass(REVOKED);
    if (method !== 'POST') return pass();
    return owner.receive(pass, {
      limit: owner.fault === 'limit' && pass(OVER_LIMIT),
      refusal: owner.fault === 'refusal' && pass({}, { actions: [{ action: 'none' }] }),
    });
  }
  const standIn = await startStandIn({ 'POST /': relay, 'GET /*/json': relay, 'DELETE /*/*': relay });

  return {
    async open() {
      const account = standIn.open();
      const login = { username: account.id, password: `password-${account.id}` };
      await ask('POST', '/v1/users', admin, login);
      await allow(account.id, account.id, 'read-write');
      return Object.assign(account, {
        login,
        token: await newToken(login),
        allow: (username, permission) => allow(username, account.id, permission),
        cached: async () => (await ask('GET', `/${account.id}/json?poll=1`, admin)).body,
      });
    },
    settings: ({ id, token }) => ({ server: standIn.url, topic: id, token, protected: true }),
    close: () => standIn.close().then(() => ntfy.dispose()),
  };
}
