import { openRecord, sealRecord } from '@sojourn/accounts/sign-in/records';
import { sessions } from '@sojourn/accounts/sign-in/tables';
import { openPlatform } from '@sojourn/operations/open';
import { schema } from '@sojourn/operations/schema';
import { places } from '@sojourn/places/tables';
import { sweepDeletedAccounts } from '@sojourn/privacy/account-deletion';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { startInstallation } from '../support/installation.ts';
import { until } from '../support/wait.ts';
import { PASSWORD, signedUp } from './support/visitor.ts';

const DAY = 86_400_000;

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
    for (const table of schema.tables) {
      for await (const rows of platform.store.scan(table)) {
        if (marks.some((mark) => JSON.stringify(rows).includes(mark))) names.add(table.name);
      }
    }
    return [...names];
  }

  test('the export holds places, check-ins and fixes, and nothing secret', async () => {
    const user = await userWithData();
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
    // Hashes and sealed values are long runs of base64, which ids in lower-case hex are not.
    expect(JSON.stringify(body)).not.toMatch(/"(?=[\w-]*[A-Z])[\w-]{32,}"/);
  });

  test('an old session must give the password to delete the account', async () => {
    const user = await signedUp(sojourn, admin);
    const [row] = await platform.store.list(sessions, user.id, { limit: 1 });
    const aged = { ...openRecord(platform.vault, sessions, user.id, row.value), createdAt: new Date(Date.now() - DAY) };
    await platform.store.replace(sessions, row, sealRecord(platform.vault, sessions, user.id, aged));
    expect((await user.request('DELETE', 'me')).body.field).toBe('password');
    expect((await user.post('me/tokens', { name: 'A way round' })).body.field).toBe('password');
    expect((await user.request('DELETE', 'me', { password: 'wrong' })).body.field).toBe('password');
    expect((await user.request('DELETE', 'me', { password: PASSWORD })).status).toBe(204);
  });

  test('deletion shuts the phone out, frees the address, and sweeps up late writes', async () => {
    const [user, neighbour] = [await userWithData(), await userWithData()];
    expect((await user.request('DELETE', 'me')).status).toBe(204);
    expect(await platform.store.count(places, user.id)).toBe(0);
    expect(await tablesNaming(user.email)).toEqual([]);
    expect((await user.sendFix()).ok).toBe(false);

    await platform.store.put(places, user.id, 'late', { name: 'Written in flight' });
    await Promise.all([1, 2].map(() => sweepDeletedAccounts(platform, Date.now() + DAY)));
    expect(await tablesNaming(user.id)).toEqual(['tombstones']);
    await sweepDeletedAccounts(platform, Date.now() + 8 * DAY);
    expect(await tablesNaming(user.id)).toEqual([]);

    expect((await neighbour.request('GET', 'checkins')).body.items).toHaveLength(1);
    expect((await signedUp(sojourn, admin, user.email)).id).not.toBe(user.id);
  });
});
