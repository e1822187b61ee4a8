import {
  accountTables,
  changeEmail,
  openRecord,
  recordId,
  sealRecord,
  sessions,
  signInMethods,
} from '@sojourn/accounts';
import { DAY, isoTime } from '@sojourn/core/time';
import { openPlatform } from '@sojourn/operations';
import { places } from '@sojourn/places';
import { EVERYONE } from '@sojourn/store';
import { tracks } from '@sojourn/tracking';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { startInstallation } from '../support/installation.ts';
import { until } from '../support/wait.ts';
import { newEmail, PASSWORD, signedUp } from './support/visitor.ts';

describeBackends("a user's data", (backend) => {
  let sojourn;
  let platform;
  let admin;

  beforeAll(async () => {
    sojourn = await startInstallation({ backend });
    admin = await sojourn.addUser('--admin');
    platform = await openPlatform({ ...sojourn.env, SOJOURN_LOG_LEVEL: 'silent' });
  });
  afterAll(async () => {
    await platform?.close();
    await sojourn?.dispose();
  });

  async function userWithData() {
    const user = await signedUp(sojourn, admin);
    await user.post('places', { name: 'Library', lat: 48.5, lon: 9.25, radius: 80, dwell: 0 });
    await user.post('me/tokens', { name: 'Script' });
    await user.post('me/two-factor', { password: PASSWORD });
    await user.post('destinations', { kind: 'webhook', url: `${sojourn.url}/livez` });
    const device = (await user.post('devices', { name: 'Phone' })).body;
    const sendFix = () =>
      fetch(`${sojourn.url}/ingest/owntracks`, {
        method: 'POST',
        headers: { authorization: `Basic ${btoa(`${device.username}:${device.password}`)}` },
        body: JSON.stringify({ _type: 'location', lat: 48.5, lon: 9.25, acc: 5, tst: Math.floor(Date.now() / 1000) }),
      });
    await sendFix();
    await until('the check-in', async () => (await user.request('GET', 'checkins')).body.items.length > 0);
    return Object.assign(user, { sendFix });
  }

  /** The tables in which any row names one of `marks`. */
  async function tablesNaming(...marks) {
    const names = new Set();
    for (const table of platform.database.tables) {
      for await (const rows of platform.store.pages(table, EVERYONE)) {
        if (marks.some((mark) => JSON.stringify(rows).includes(mark))) names.add(table.name);
      }
    }
    return [...names];
  }

  test('the export holds places, check-ins and fixes, and nothing secret', async () => {
    const user = await userWithData();
    const [placeId, at] = [
      (await user.request('GET', 'places')).body.items[0].id,
      (days) => isoTime(Date.now() - days * DAY),
    ];
    const { id } = (await user.post('checkins', { placeId, arrivedAt: at(2) })).body;
    await user.request('DELETE', `checkins/${id}`);
    await user.post('history/erase', { from: at(5), to: at(4) });
    const { body, headers } = await user.request('GET', 'me/export');
    expect(headers.get('content-disposition')).toMatch(/^attachment/);
    const time = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(body).toMatchObject({
      user: { email: user.email, createdAt: time },
      places: [{ name: 'Library' }],
      visits: [{ number: 1, arrivedAt: time }],
      devices: [{ name: 'Phone' }],
      destinations: [{ kind: 'webhook' }],
      fixes: [{ time, lat: 48.5, lon: 9.25, accuracy: 5 }],
    });
    const lists = 'api_tokens deleted_visits deliveries destinations devices fixes off_record places visits'.split(' ');
    expect(Object.keys(body)).toEqual(expect.arrayContaining(lists));
    for (const { name } of [...accountTables, tracks]) expect(body).not.toHaveProperty(name);
    // Hashes and sealed values are long runs of base64, which ids in lower-case hex are not.
    expect(JSON.stringify(body)).not.toMatch(/"(?=[\w-]*[A-Z])[\w-]{32,}"/);
  });

  test('what signs a user in cannot be read in the store', async () => {
    const user = await signedUp(sojourn, admin);
    user.headers['user-agent'] = 'A rare browser';
    await user.signIn(user.email);
    const { uri, recoveryCodes } = (await user.post('me/two-factor', { password: PASSWORD })).body;
    const [token] = user.cookies.get('sojourn.session_token').split('.');
    const [method] = await platform.store.all(signInMethods, user.id);
    const { password: passwordHash } = openRecord(platform.vault, signInMethods, method);
    const secrets = [token, passwordHash, new URL(uri).searchParams.get('secret'), ...recoveryCodes];
    expect(await tablesNaming(...secrets, user.headers['x-forwarded-for'], 'A rare browser')).toEqual([]);
    expect((await user.request('GET', 'me/sessions')).body.items[0].userAgent).toBe('A rare browser');
  });

  test('of two who take one address at once, the other is told so and nothing of theirs changes', async () => {
    const [email, racers] = [newEmail(), await Promise.all([signedUp(sojourn, admin), signedUp(sojourn, admin)])];
    const results = await Promise.allSettled(racers.map(({ id }) => changeEmail(platform.store, id, email)));
    const loser = results.findIndex(({ status }) => status === 'rejected');
    expect(results[1 - loser].value.email).toBe(email);
    expect(results[loser].reason).toMatchObject({ field: 'email', message: expect.stringContaining(email) });
    expect((await racers[loser].request('PATCH', 'me', { email, name: 'Renamed' })).status).toBe(409);
    expect((await racers[loser].whoAmI()).name).not.toBe('Renamed');
  });

  test("a provider's identity belongs to one user", async () => {
    const link = ({ id: userId }) => {
      const record = { id: recordId(userId, 'oidc'), providerId: 'oidc', accountId: 'https://id.example.org 1' };
      return platform.store.put(signInMethods, userId, record.id, sealRecord(platform.vault, signInMethods, record));
    };
    const results = await Promise.allSettled((await sojourn.addUsers(2)).map(link));
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  });

  test('an old session must give the password to delete the account', async () => {
    const user = await signedUp(sojourn, admin);
    const [row] = await platform.store.list(sessions, user.id, { limit: 1 });
    await platform.store.replace(sessions, row, { ...row.value, createdAt: Date.now() - DAY });
    expect((await user.request('DELETE', 'me')).body.field).toBe('password');
    expect((await user.post('me/tokens', { name: 'A way round' })).body.field).toBe('password');
    expect((await user.request('DELETE', 'me', { password: 'wrong' })).body.field).toBe('password');
    expect((await user.request('DELETE', 'me', { password: PASSWORD })).status).toBe(204);
  });

  test('deletion shuts the phone out, frees the address, and refuses late writes', async () => {
    const [user, neighbour] = [await userWithData(), await userWithData()];
    expect((await user.request('DELETE', 'me')).status).toBe(204);
    expect(await platform.store.count(places, user.id)).toBe(0);
    expect(await tablesNaming(user.email)).toEqual([]);
    expect((await user.sendFix()).ok).toBe(false);

    await expect(platform.store.put(places, user.id, 'late', { name: 'In flight' })).rejects.toThrow('no such account');
    expect(await tablesNaming(user.id)).toEqual([]);

    expect((await neighbour.request('GET', 'checkins')).body.items).toHaveLength(1);
    expect((await signedUp(sojourn, admin, user.email)).id).not.toBe(user.id);
  });
});
