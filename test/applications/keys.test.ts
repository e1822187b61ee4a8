import { groupKeys } from '@sojourn/groups';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useGroupWorld } from '../groups/world.ts';
import { APPS, drainQueue } from '../sources/apps.ts';
import { apiClient, startInstallation } from '../support/installation.ts';
import { iso } from '../support/person.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';

describe('a key', () => {
  const world = useGroupWorld();
  const statusWith = async (key, path) =>
    (await world.app.inject({ url: `/api/v1/${path}`, headers: { authorization: `Bearer ${key}` } })).statusCode;
  const notices = async (user) => (await user.list('notices')).map(({ text }) => text).join('\n');

  test('is shown once, stored as a hash, and made known to the members', async () => {
    const { parent, child, groupId, group } = await world.family();
    const { key, ...listed } = await parent.call('POST', `${group}/keys`, { name: 'Server' });
    expect(listed).toMatchObject({ scope: 'full', createdBy: parent.id });
    expect(await parent.list(`${group}/keys`)).toEqual([listed]);
    expect((await child.call('GET', `${group}/told`)).keys).toEqual([listed]);
    expect(await notices(child)).toContain('a new key for an application, "Server"');
    expect(JSON.stringify(await world.platform.store.all(groupKeys, groupId))).not.toContain(key.slice(-20));
    expect([await statusWith(key, group), await statusWith(`${key}x`, group)]).toEqual([200, 401]);
  });

  test.each([
    ['steps down', (group, maker) => maker.call('PATCH', `${group}/members/${maker.id}`, { role: 'member' })],
    ['leaves', (group, maker) => maker.call('DELETE', `${group}/members/${maker.id}`)],
    ['deletes their account', (_, maker) => maker.call('DELETE', 'me')],
  ])('is revoked when its maker %s, and the other owners are told', async (_, go) => {
    const { parent, child, group } = await world.family();
    await parent.call('PATCH', `${group}/members/${child.id}`, { role: 'owner' });
    const theirs = await parent.call('POST', `${group}/keys`, { name: 'Theirs' });
    const other = await child.call('POST', `${group}/keys`, { name: 'Other' });
    await go(group, parent);
    expect([await statusWith(theirs.key, group), await statusWith(other.key, group)]).toEqual([401, 200]);
    expect(await notices(child)).toMatch(/keys were revoked.*"Theirs"/);
  });
});

describe('a running server', () => {
  let [sojourn, operator, owners] = [];
  beforeAll(async () => {
    sojourn = await startInstallation();
    [operator, ...owners] = await sojourn.addUsers(4, '--admin');
  });
  afterAll(() => sojourn?.dispose());

  async function application() {
    const owner = owners.pop();
    const { id } = await owner.post('groups', { name: 'Shops' });
    const group = `groups/${id}`;
    const { key, id: keyId } = await owner.post(`${group}/keys`, { name: 'Server' });
    const app = apiClient(sojourn.url, key);
    const device = await app.post(`${group}/people/ann/devices`, {});
    const fix = { person: 'ann', time: iso(Date.now()), ...east(0) };
    async function post(path, token, fixes = [fix]) {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      return (
        await fetch(`${sojourn.url}/ingest/${path}`, { method: 'POST', headers, body: JSON.stringify({ fixes }) })
      ).status;
    }
    /** Of the key at the API, the key at the collector, and the person's phone. */
    const statuses = async () => [
      (await app.request('GET', group)).status,
      await post(`${group}/fixes`, key),
      await post('fixes', device.token),
    ];
    return { owner, id, group, key, keyId, app, device, fix, post, statuses };
  }

  test('stops keys and phones at once, with a suspension, a revocation or the group', async () => {
    const { owner, group, keyId, app, device, post, statuses } = await application();
    expect(await statuses()).toEqual([200, 200, 200]);
    await operator.patch(`admin/users/${owner.id}`, { suspended: true });
    expect(await statuses()).toEqual([403, 403, 403]);
    await operator.patch(`admin/users/${owner.id}`, { suspended: false });
    expect(await statuses()).toEqual([200, 200, 200]);

    const second = await app.post(`${group}/people/ann/devices`, {});
    await app.delete(`${group}/people/ann/devices/${device.id}`);
    await owner.delete(`${group}/keys/${keyId}`);
    expect([...(await statuses()), await post('fixes', second.token)]).toEqual([401, 401, 401, 200]);

    const { key } = await owner.post(`${group}/keys`, { name: 'Another' });
    expect(await post(`${group}/fixes`, key)).toBe(200);
    await owner.delete(group);
    expect([await post(`${group}/fixes`, key), await post('fixes', second.token)]).toEqual([401, 401]);
  });

  test('counts a phone against the rate that an operator gives its group', async () => {
    const { id, group, key, device, fix, post } = await application();
    const [wrong, capped] = await Promise.all(
      ['0', '1'].map((rate) => sojourn.run('group', 'cap', id, '--rate', rate)),
    );
    expect(wrong.stderr).toContain('--rate must be a whole number');
    expect(capped.stdout).toContain('1000 people (default), 10000 places (default), 1 fixes a second');
    // Unreadable fixes count too, and give the processor no work.
    expect(await post(`${group}/fixes`, key, Array(29_000).fill({}))).toBe(200);
    expect(await post('fixes', device.token, [fix, ...Array(2000).fill({})])).toBe(200);
    expect(await post('fixes', device.token)).toBe(503);
    expect(await post(`${group}/fixes`, key)).toBe(429);
  });

  test('checks a person in from every phone app, and replays and traces them by id', async () => {
    const { owner, id, group, app } = await application();
    await owner.post(`${group}/places`, { name: 'Shop', ...east(0) });
    await owner.post(`${group}/destinations`, { kind: 'webhook', url: `${sojourn.url}/unused` });
    const fixes = Array.from({ length: 10 }, (_, i) => ({
      ...east(0),
      speed: 0,
      time: Date.now() - (12 - i) * 60_000,
    }));
    for (const [name, phone] of Object.entries(APPS)) {
      const device = await app.post(`${group}/people/${name}/devices`, {});
      expect(device.sendRegions).toBe(false);
      await drainQueue(phone, phone.requests(device, fixes), { sent: 0, failures: 0 });
    }
    const arrived = async () => (await owner.get(`${group}/checkins`)).items.length === Object.keys(APPS).length;
    await until('everyone to be checked in', arrived);

    const who = ['--group', id, '--person', 'OwnTracks on iOS', '--json'];
    const [traced, replayed] = await Promise.all([sojourn.run('trace', ...who), sojourn.run('replay', ...who)]);
    const [checkIn, ...moments] = traced.lines();
    expect(moments.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['first-fix', 'decided', 'planned']));
    expect(new Set(replayed.lines().map(({ userId }) => userId))).toEqual(new Set([checkIn.userId]));
    expect(replayed.stderr).toContain(' 0 differences');
    expect((await sojourn.run('trace', '--group', id, '--person', owner.id)).stderr).toContain('no such person');
  });
});
