import { hash, randomUUID } from 'node:crypto';
import { agree, removePost, signedIn, startStandIn } from './http.ts';

const error = (status, words, headers) => ({ status, headers, body: { error: words } });
const api = (handle) => signedIn(error(401, 'The access token was revoked'), handle);

const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;', '\n': '<br />' };

function publish({ account, headers, body: { status, visibility = 'public', allowed_mentions } }) {
  if (allowed_mentions && /(^|\W)@\w/.test(status)) return error(422, 'Post would be sent to unexpected accounts');
  const key = headers['idempotency-key'];
  const write = () => {
    const content = `<p>${status.replace(/[&<>"'\n]/g, (character) => ENTITIES[character])}</p>`;
    const url = 'https://social.example.org/@user/1';
    const post = { id: randomUUID(), key, url, created_at: new Date().toISOString(), content, visibility, status };
    const earlier = key && account.posts.find((found) => found.key === key);
    if (!earlier) account.posts.push(post);
    return { body: earlier || post };
  };
  return account.receive(write, {
    limit: error(429, 'Too many requests', { 'x-ratelimit-reset': new Date(Date.now() + 600_000).toISOString() }),
    refusal: error(422, 'Validation failed'),
  });
}

export async function startMastodon() {
  const standIn = await startStandIn({
    'POST /api/v1/apps': () => ({ body: { client_id: 'app', client_secret: 'secret' } }),
    'GET /oauth/authorize': (request) => {
      request.accounts.get(request.query.account).challenge = request.query.code_challenge;
      return agree(request);
    },
    'POST /oauth/token': ({ body, accounts }) => {
      const account = accounts.get(body.code);
      const isGood =
        body.client_secret === 'secret' && account?.challenge === hash('sha256', body.code_verifier, 'base64url');
      return isGood ? { body: { access_token: account.token } } : error(400, 'invalid_grant');
    },
    'GET /api/v1/accounts/verify_credentials': api(({ account }) => ({ body: { id: account.id, acct: 'user' } })),
    'GET /api/v1/accounts/*/statuses': api(({ account }) => ({ body: account.posts.toReversed() })),
    'POST /api/v1/statuses': api(publish),
    'DELETE /api/v1/statuses/*': api(({ account, segments: [id] }) =>
      removePost(account, id) ? { body: {} } : error(404, 'Record not found'),
    ),
  });
  return { ...standIn, settings: () => ({ server: standIn.url }) };
}
