import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { apiClient, startInstallation } from '../support/installation.ts';
import { startMailbox } from '../support/mailbox.ts';
import { startOidcProvider } from './support/oidc-provider.ts';
import { codeFor, newEmail, PASSWORD, setUpLinkOf, signedUp, tokenOf, Visitor } from './support/visitor.ts';

const OTHER_PASSWORD = 'another long password';

describeBackends('signing in, with two API processes', (backend) => {
  let sojourn;
  let mailbox;
  let provider;
  let admin;
  const visitor = (process = 0) => new Visitor(sojourn.servers[process].url);

  /** Follows the redirects to the provider and back, and gives the page that they end at. */
  async function throughProvider(browser, person, body = {}, path = 'auth/oidc') {
    provider.person = person;
    const { url } = (await browser.post(path, body)).body;
    const back = await provider.visit(url);
    const { pathname, search } = new URL((await browser.request('GET', back)).headers.get('location'));
    return pathname + search;
  }

  beforeAll(async () => {
    [mailbox, provider] = await Promise.all([startMailbox(), startOidcProvider()]);
    const env = { ...mailbox.env, ...provider.env };
    sojourn = await startInstallation({ backend, env, processes: [['api'], ['api']] });
    provider.register(...sojourn.servers.map(({ url }) => url));
  });
  afterAll(async () => {
    await sojourn?.dispose();
    await Promise.all([mailbox.dispose(), provider.close()]);
  });

  test('of many who race with the set-up link, one becomes the administrator', async () => {
    const [invitation, other] = (await Promise.all(sojourn.servers.map(setUpLinkOf))).map(tokenOf);
    expect(other).toBe(invitation);
    const signUp = (browser, token) =>
      browser.post('auth/sign-up', { email: newEmail(), password: PASSWORD, invitation: token });
    expect((await signUp(visitor(), 'setup.guess')).body.field).toBe('invitation');
    expect((await signUp(visitor(), undefined)).body.field).toBe('invitation');
    expect((await visitor().request('GET', 'installation')).body.setUp).toBe(false);

    const racers = [0, 1, 0, 1, 0, 1].map(visitor);
    const statuses = (await Promise.all(racers.map((racer) => signUp(racer, invitation)))).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([201, 400, 400, 400, 400, 400]);
    const winner = racers[statuses.indexOf(201)];
    admin = apiClient(sojourn.url, (await winner.post('me/tokens', { name: 'Tests' })).body.token);
    expect((await admin.get('admin/users')).items).toMatchObject([{ role: 'admin' }]);
    expect((await visitor().request('GET', 'installation')).body.setUp).toBe(true);
  });

  test('a session works in every process, until it is ended', async () => {
    const first = await signedUp(sojourn, admin, 'me@localhost');
    const second = visitor(1);
    expect((await second.signIn('ME@localhost')).body).toEqual({ needsCode: false });
    const { items } = (await first.request('GET', 'me/sessions')).body;
    expect(items.map(({ address, current }) => [address, current])).toEqual([
      [second.headers['x-forwarded-for'], false],
      [first.headers['x-forwarded-for'], true],
    ]);
    await first.request('DELETE', `me/sessions/${items[0].id}`);
    expect((await second.request('GET', 'me')).status).toBe(401);

    second.cookies = new Map(first.cookies);
    expect((await second.whoAmI()).id).toBe(first.id);
    await first.post('auth/sign-out');
    expect(await second.whoAmI()).toBeNull();
  });

  test('a mailed link resets the password once, and tells nothing of unknown addresses', async () => {
    const owner = await signedUp(sojourn, admin);
    for (const email of [newEmail(), owner.email]) {
      expect((await visitor().post('auth/forgot-password', { email })).status).toBe(204);
    }
    const token = tokenOf(await mailbox.linkFor(owner.email));
    const reset = (process) => visitor(process).post('auth/reset-password', { token, password: OTHER_PASSWORD });
    expect((await Promise.all([reset(0), reset(1)])).map(({ status }) => status).sort()).toEqual([200, 400]);
    expect(await owner.whoAmI()).toBeNull();
    expect((await owner.signIn(owner.email, OTHER_PASSWORD)).status).toBe(200);
    expect(mailbox.mails).toHaveLength(1);
  });

  test('guesses are counted across processes, and lock out only their own address', async () => {
    const { email } = await signedUp(sojourn, admin);
    const guessers = sojourn.servers.map(({ url }) => new Visitor(url, { 'x-forwarded-for': '192.0.2.1' }));
    const guesses = await Promise.all(Array.from({ length: 14 }, (_, i) => guessers[i % 2].signIn(email, 'a guess')));
    expect(guesses.filter(({ status }) => status === 401)).toHaveLength(10);
    // What a client writes in front of the proxy's own entry is not believed.
    guessers[0].headers['x-forwarded-for'] = '192.0.2.99, 192.0.2.1';
    const refused = await guessers[0].signIn(email);
    expect([refused.status, Number(refused.headers.get('retry-after')) > 0]).toEqual([429, true]);
    expect((await visitor().signIn(email)).status).toBe(200);
  });

  test('an invitation for one address survives a wrong one, and works once', async () => {
    const email = newEmail();
    const invitation = tokenOf((await admin.post('admin/invitations', { email })).link);
    const signUp = (as) => visitor().post('auth/sign-up', { email: as, password: PASSWORD, invitation });
    expect((await signUp(newEmail())).body.field).toBe('email');
    expect((await signUp(` ${email.toUpperCase()}`)).status).toBe(201);
    expect((await signUp(email)).body.field).toBe('invitation');
  });

  test('changing the password needs the present one, and ends other sessions', async () => {
    const [owner, other] = [await signedUp(sojourn, admin), visitor()];
    await other.signIn(owner.email);
    const change = (password) => owner.request('PUT', 'me/password', { password, newPassword: OTHER_PASSWORD });
    expect((await change(undefined)).body.field).toBe('password');
    expect((await change('wrong')).body.field).toBe('password');
    expect((await change(PASSWORD)).status).toBe(204);
    expect([await other.whoAmI(), (await owner.whoAmI()).id]).toEqual([null, owner.id]);
    expect((await other.signIn(owner.email)).status).toBe(401);
    expect((await other.signIn(owner.email, OTHER_PASSWORD)).status).toBe(200);
  });

  test('with two-factor codes on, a password alone opens nothing', async () => {
    const owner = await signedUp(sojourn, admin);
    const { uri, recoveryCodes } = (await owner.post('me/two-factor', { password: PASSWORD })).body;
    const secret = new URL(uri).searchParams.get('secret');
    expect((await owner.whoAmI()).signIn.twoFactor).toBe(false);
    expect((await owner.post('me/two-factor/confirm', { code: codeFor(secret) })).status).toBe(204);

    const finish = async (typed) => {
      const browser = visitor(1);
      expect((await browser.signIn(owner.email)).body).toEqual({ needsCode: true });
      expect(await browser.whoAmI()).toBeNull();
      await browser.post('auth/code', { code: typed });
      return (await browser.whoAmI())?.id;
    };
    expect(await finish(codeFor('AAAAAAAA'))).toBeUndefined();
    const code = codeFor(secret);
    expect(await finish(code.replace(/^.../, '$& '))).toBe(owner.id);
    expect(await finish(code)).toBeUndefined();
    expect(await finish(recoveryCodes[0])).toBe(owner.id);
    expect(await finish(recoveryCodes[0])).toBeUndefined();
    expect(await finish(recoveryCodes[1].toLowerCase())).toBe(owner.id);
    expect(await finish(recoveryCodes[1])).toBeUndefined();

    expect((await owner.request('DELETE', 'me/two-factor', { password: PASSWORD })).status).toBe(204);
    expect((await visitor().signIn(owner.email)).body).toEqual({ needsCode: false });
  });

  test('guesses from many addresses lock the account, until its password is reset', async () => {
    const { email, id } = await signedUp(sojourn, admin);
    await Promise.all(Array.from({ length: 30 }, (_, i) => visitor(i % 2).signIn(email, 'a guess')));
    expect((await visitor().signIn(email)).status).toBe(429);
    const { link } = await admin.post(`admin/users/${id}/reset-link`, {});
    await visitor().post('auth/reset-password', { token: tokenOf(link), password: OTHER_PASSWORD });
    expect((await visitor().signIn(email, OTHER_PASSWORD)).status).toBe(200);
  });

  test('the provider signs up only the invited, and signs them in again', async () => {
    const person = { sub: 'invited', email: newEmail(), email_verified: true, name: 'Invited' };
    const browser = visitor();
    expect(await throughProvider(browser, person)).toMatch(/^\/sign-in\?error=not_invited/);
    const invitation = tokenOf((await admin.post('admin/invitations', {})).link);
    expect(await throughProvider(browser, person, { invitation })).toBe('/start');
    const me = await browser.whoAmI();
    expect(me).toMatchObject({ email: person.email, name: 'Invited', signIn: { oidc: true, password: false } });

    const later = visitor(1);
    expect(await throughProvider(later, { ...person, email: newEmail() }, { next: '/places' })).toBe('/places');
    expect((await later.whoAmI()).id).toBe(me.id);
    expect((await later.request('DELETE', 'me/oidc', {})).status).toBe(409);

    expect((await later.request('DELETE', 'me')).status).toBe(204);
    expect(await throughProvider(visitor(), person)).toMatch(/error=not_invited/);
  });

  test('declining at the provider leads back to the sign-in page', async () => {
    const browser = visitor();
    expect(await throughProvider(browser, undefined)).toMatch(/^\/sign-in\?error=access_denied/);
    expect(await browser.whoAmI()).toBeNull();
  });

  test('an address at the provider does not open an account that someone signs in to', async () => {
    const owner = await signedUp(sojourn, admin);
    const person = { sub: 'same-address', email: owner.email, email_verified: true };
    expect(await throughProvider(visitor(), person)).toMatch(/error=account_not_linked/);

    expect(await throughProvider(owner, person, {}, 'me/oidc')).toBe('/account/security');
    const browser = visitor();
    await throughProvider(browser, person);
    expect((await browser.whoAmI()).id).toBe(owner.id);
    await owner.request('DELETE', 'me/oidc', {});
    expect(await throughProvider(visitor(), person)).toMatch(/error=account_not_linked/);
  });

  test('a user whom the operator added is claimed only by a verified address in a genuine token', async () => {
    const { id, email } = await sojourn.addUser();
    const browser = visitor();
    expect(await throughProvider(browser, { sub: 'added', email, email_verified: false })).toMatch(
      /account_not_linked/,
    );
    provider.forgesTokens = true;
    expect(await throughProvider(browser, { sub: 'added', email, email_verified: true })).toMatch(/error=/);
    provider.forgesTokens = false;
    expect(await browser.whoAmI()).toBeNull();
    await throughProvider(browser, { sub: 'added', email, email_verified: true });
    expect((await browser.whoAmI()).id).toBe(id);
  });
});
