import { generateKeyPairSync, hash, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const CLIENT = { id: 'sojourn', secret: 'client-secret' };
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const newKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });

/**
 * A stand-in for an OpenID Connect provider: discovery, the code flow with PKCE, and signed ID tokens. Whoever comes
 * to it is signed in as `provider.person`.
 */
export async function startOidcProvider() {
  const keys = newKeys();
  const grants = new Map();
  const provider = { person: undefined, signsWithWrongKey: false, isDown: false };

  function idToken({ person, nonce }) {
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: issuer, aud: CLIENT.id, iat, exp: iat + 300, nonce, ...person };
    const signed = `${encoded({ alg: 'ES256', kid: 'one' })}.${encoded(claims)}`;
    const key = (provider.signsWithWrongKey ? newKeys() : keys).privateKey;
    return `${signed}.${sign('sha256', Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url')}`;
  }

  function exchange(request, form) {
    if (request.headers.authorization !== `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}`) {
      return [401, { error: 'invalid_client' }];
    }
    const grant = grants.get(form.get('code'));
    grants.delete(form.get('code'));
    const challenge = hash('sha256', form.get('code_verifier') ?? '', 'base64url');
    if (grant?.code_challenge !== challenge || grant.redirect_uri !== form.get('redirect_uri')) {
      return [400, { error: 'invalid_grant' }];
    }
    return [200, { token_type: 'Bearer', access_token: randomUUID(), expires_in: 300, id_token: idToken(grant) }];
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    const json = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (provider.isDown) return json(503, {});
    if (pathname === '/token') return json(...exchange(request, new URLSearchParams(await text(request))));
    if (pathname === '/keys') return json(200, { keys: [{ ...keys.publicKey.export({ format: 'jwk' }), kid: 'one' }] });
    if (pathname === '/authorize') {
      const [code, asked] = [randomUUID(), Object.fromEntries(searchParams)];
      grants.set(code, { ...asked, person: provider.person });
      const answer = new URLSearchParams({
        ...(provider.person ? { code } : { error: 'access_denied' }),
        state: asked.state,
      });
      return response.writeHead(302, { location: `${asked.redirect_uri}?${answer}` }).end();
    }
    if (pathname !== '/.well-known/openid-configuration') return json(404, {});
    json(200, {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['ES256'],
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;

  return Object.assign(provider, {
    env: {
      SOJOURN_OIDC_ISSUER: issuer,
      SOJOURN_OIDC_CLIENT_ID: CLIENT.id,
      SOJOURN_OIDC_CLIENT_SECRET: CLIENT.secret,
      SOJOURN_OIDC_NAME: 'Example ID',
    },
    close: () => server.close().closeAllConnections(),
  });
}
