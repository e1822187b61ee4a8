import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const CLIENT = { client_id: 'sojourn', client_secret: 'a secret: with +/% to escape' };
const LIFETIMES = Object.fromEntries(
  ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((n) => [n, 600]),
);

function createProvider(issuer, publicUrls, people) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  return new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: publicUrls.map((url) => `${url}/api/v1/auth/callback/oidc`) }],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: LIFETIMES,
    findAccount: (_context, accountId) => ({ accountId, claims: () => people.get(accountId) }),
  });
}

/** What the provider's own sign-in and consent pages would conclude. */
async function signIn(oidc, person) {
  const grant = new oidc.Grant({ accountId: person.sub, clientId: CLIENT.client_id });
  grant.addOIDCScope('openid email profile');
  return { login: { accountId: person.sub }, consent: { grantId: await grant.save() } };
}

/**
 * A real OpenID Connect provider, `oidc-provider`. It is down until `register` has told it Sojourn's address. Whoever
 * comes to it is signed in as `provider.person`, or declines if that is unset.
 */
export async function startOidcProvider() {
  const provider = { person: undefined, forgesTokens: false };
  const people = new Map();
  let handle = (_request, response) => response.writeHead(503).end();
  const server = createServer((request, response) => handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;

  function register(...publicUrls) {
    const oidc = createProvider(issuer, publicUrls, people);
    oidc.use(async (context, next) => {
      const { person, forgesTokens } = provider;
      if (context.path.startsWith('/interaction/')) {
        if (person) people.set(person.sub, person);
        const result = person ? await signIn(oidc, person) : { error: 'access_denied' };
        return context.redirect(await oidc.interactionResult(context.req, context.res, result));
      }
      await next();
      if (forgesTokens && context.body?.id_token) {
        context.body.id_token = context.body.id_token.replace(/[^.]+$/, (signature) => 'A'.repeat(signature.length));
      }
    });
    handle = oidc.callback();
  }

  /** Goes through the provider as a browser would, and gives the address that it sends the browser back to. */
  async function visit(url, cookies = []) {
    if (!url.startsWith(`${issuer}/`)) return url;
    const reply = await fetch(url, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
    if (!reply.headers.has('location')) throw new Error(`The provider refused: ${await reply.text()}`);
    const given = reply.headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
    return visit(new URL(reply.headers.get('location'), url).href, [...given, ...cookies]);
  }

  return Object.assign(provider, {
    env: {
      SOJOURN_OIDC_ISSUER: issuer,
      SOJOURN_OIDC_CLIENT_ID: CLIENT.client_id,
      SOJOURN_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      SOJOURN_OIDC_NAME: 'Example ID',
    },
    register,
    visit,
    close: () => server.close().closeAllConnections(),
  });
}
