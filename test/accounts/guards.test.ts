import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sojourn as run } from '../support/command.ts';
import { apiClient, startInstallation } from '../support/installation.ts';
import { startOidcProvider } from './support/oidc-provider.ts';
import { newEmail, PASSWORD, Visitor } from './support/visitor.ts';

const PUBLIC_URL = 'https://sojourn.example.org';

async function signUp(url, headers) {
  const [visitor, email] = [new Visitor(url, headers), newEmail()];
  return Object.assign(visitor, { email, reply: await visitor.post('auth/sign-up', { email, password: PASSWORD }) });
}

describe('behind a TLS proxy, with open sign-up', () => {
  let sojourn;
  let provider;
  beforeAll(async () => {
    provider = await startOidcProvider();
    const env = {
      ...provider.env,
      SOJOURN_PUBLIC_URL: PUBLIC_URL,
      SOJOURN_SIGN_UP: 'open',
      SOJOURN_TRUSTED_PROXIES: 'none',
      SOJOURN_API_REQUESTS_PER_MINUTE: '20',
      SOJOURN_MAP_STYLE_URL: 'https://maps.example.org/style.json',
      SOJOURN_SEARCH_URL: 'off',
    };
    sojourn = await startInstallation({ env, processes: [['api']] });
  });
  afterAll(() => Promise.all([sojourn.dispose(), provider.close()]));

  test('the cookie is secure and out of reach of scripts', async () => {
    const visitor = await signUp(sojourn.url, { origin: PUBLIC_URL });
    const [cookie] = visitor.reply.headers.getSetCookie();
    expect(cookie).toMatch(/^__Secure-sojourn\.session_token=/);
    expect(cookie.split('; ')).toEqual(expect.arrayContaining(['HttpOnly', 'Secure', 'SameSite=Lax']));
    expect((await visitor.whoAmI()).role).toBe('user');
  });

  test('other sites can neither use the cookie nor sign a browser in', async () => {
    const visitor = await signUp(sojourn.url);
    const place = { name: 'Library', lat: 1, lon: 2, radius: 50 };
    for (const headers of [
      { origin: 'https://other.example.org' },
      { origin: 'null' },
      { 'sec-fetch-site': 'same-site' },
    ]) {
      expect((await visitor.post('places', place, headers)).status).toBe(403);
      expect((await visitor.post('auth/sign-in', { email: visitor.email, password: PASSWORD }, headers)).status).toBe(
        403,
      );
    }
    expect((await visitor.post('places', place, { origin: PUBLIC_URL })).status).toBe(201);
  });

  test('a provider that is down stops no password, and is used once it is back', async () => {
    const visitor = new Visitor(sojourn.url);
    expect((await visitor.post('auth/oidc', {})).body.message).toContain('cannot be reached');
    expect((await signUp(sojourn.url)).reply.status).toBe(201);
    provider.register(PUBLIC_URL);
    const { searchParams } = new URL((await visitor.post('auth/oidc', {})).body.url);
    expect(searchParams.get('redirect_uri')).toBe(`${PUBLIC_URL}/api/v1/auth/callback/oidc`);
  });

  test('a forwarded address is not believed without a trusted proxy', async () => {
    const visitor = await signUp(sojourn.url);
    expect((await visitor.request('GET', 'me/sessions')).body.items[0].address).toBe('127.0.0.1');
  });

  test('the content security policy names only the chosen providers', async () => {
    const reply = await new Visitor(sojourn.url).request('GET', 'installation');
    const style = 'https://maps.example.org/style.json';
    expect(reply.body).toMatchObject({ mapStyles: { light: style, dark: style }, searchUrl: null, mail: false });
    expect(reply.headers.get('content-security-policy').split(';')).toContain(
      "connect-src 'self' https://maps.example.org",
    );
    expect(reply.headers.get('strict-transport-security')).toMatch(/^max-age=\d+$/);
  });

  test('an API token cannot change how the account is signed in to, and stops when revoked', async () => {
    const visitor = await signUp(sojourn.url);
    const { id, token } = (await visitor.post('me/tokens', { name: 'Script' })).body;
    const script = apiClient(sojourn.url, token);
    expect((await script.request('PUT', 'me/password', { newPassword: PASSWORD })).status).toBe(403);
    expect((await script.request('PATCH', 'me', { email: newEmail() })).status).toBe(403);
    expect((await script.request('GET', 'admin/users')).status).toBe(403);
    await visitor.request('DELETE', `me/tokens/${id}`);
    expect((await script.request('GET', 'me')).status).toBe(401);
  });

  test('a changed address signs in, and the old one is free', async () => {
    const [visitor, other] = [await signUp(sojourn.url), await signUp(sojourn.url)];
    expect((await visitor.request('PATCH', 'me', { email: other.email })).status).toBe(409);
    const email = newEmail();
    expect((await visitor.request('PATCH', 'me', { email })).body.email).toBe(email);
    expect((await new Visitor(sojourn.url).signIn(email)).status).toBe(200);
    expect((await other.request('PATCH', 'me', { email: visitor.email })).status).toBe(200);
  });

  test('the rate limit holds one credential, and not its neighbour', async () => {
    const [busy, quiet] = await sojourn.addUsers(2);
    const replies = await Promise.all(Array.from({ length: 41 }, () => busy.request('GET', 'me')));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200, 429]));
    expect((await quiet.request('GET', 'me')).status).toBe(200);
  });

  test('an unknown API route is a JSON 404, and a phone is told to keep its fix', async () => {
    const reply = await new Visitor(sojourn.url).request('GET', 'nothing');
    expect([reply.status, reply.body.message]).toEqual([404, expect.stringContaining('no such route')]);
    expect((await fetch(`${sojourn.url}/ingest/owntracks`, { method: 'POST' })).status).toBe(503);
  });
});

test('openapi describes the API whatever the settings', async () => {
  const { stdout } = await run(['openapi'], { SOJOURN_MONGODB_URL: 'not an address' });
  const { paths } = JSON.parse(stdout);
  expect(paths['/api/v1/installation'].get.security).toEqual([]);
  expect(paths['/api/v1/me'].get.responses).toHaveProperty('200');
});
