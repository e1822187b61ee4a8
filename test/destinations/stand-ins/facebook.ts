import { agree, removePost, signedIn, startStandIn } from './http.ts';

const error = (code, more) => ({
  status: 400,
  body: { error: { type: 'OAuthException', code, message: `Error ${code}`, ...more } },
});
const api = (handle) => signedIn(error(190), handle);

export async function startFacebook() {
  const standIn = await startStandIn({
    'GET /v26.0/dialog/oauth': (request) => {
      request.accounts.get(request.query.account).scopes = request.query.scope.split(',');
      return agree(request);
    },
    'GET /v26.0/oauth/access_token': ({ query, accounts }) => {
      if (query.client_secret !== 'secret') return error(1);
      const lasting = accounts.get(query.fb_exchange_token?.replace('brief-', ''))?.token;
      return { body: { access_token: lasting ?? `brief-${query.code}` } };
    },
    'GET /v26.0/me/accounts': api(({ account: { pages = ['Bakery'], portfolioPages = [], scopes, token } }) => {
      const listed = scopes.includes('business_management') ? [...pages, ...portfolioPages] : pages;
      return { body: { data: listed.map((name, i) => ({ id: String(100 + i), name, access_token: token })) } };
    }),
    'POST /v26.0/*/feed': api(({ account, body, segments: [page] }) => {
      const created_time = `${new Date().toISOString().slice(0, 19)}+0000`;
      const post = { id: `${page}_${account.writes}`, created_time, ...body };
      return account.receive(() => account.posts.push(post) && { body: { id: post.id } }, {
        limit: error(32),
        refusal: error(100),
      });
    }),
    'GET /v26.0/*/published_posts': api(({ account }) => ({ body: { data: account.posts.toReversed() } })),
    'DELETE /v26.0/*': api(({ account, segments: [id] }) =>
      removePost(account, id) ? { body: { success: true } } : error(100, { error_subcode: 33 }),
    ),
  });
  const env = {
    SOJOURN_FACEBOOK_URL: standIn.url,
    SOJOURN_FACEBOOK_CLIENT_ID: 'app',
    SOJOURN_FACEBOOK_CLIENT_SECRET: 'secret',
  };
  return { ...standIn, env };
}
