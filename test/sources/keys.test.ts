import { unopenedMessages } from '@sojourn/devices';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { encrypt } from '../../packages/sources/src/push/owntracks-encryption.ts';
import { describeBackends } from '../support/backends.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { ownTracksLocation, postOwnTracks } from './apps.ts';
import { startInspected } from './kept.ts';

describeBackends('OwnTracks messages that no key opens yet', (backend) => {
  let sojourn;
  let users;
  beforeAll(async () => {
    sojourn = await startInspected({ backend });
    users = await sojourn.addUsers(5);
  });
  afterAll(() => sojourn?.dispose());

  async function phone(encryptionKey) {
    const user = users.pop();
    const device = await user.post('devices', { name: 'Phone', encryptionKey });
    const start = Math.floor(Date.now() / 1000) * 1000 - 3_600_000;
    return {
      user,
      device,
      start,
      async send(minute, key, more = {}) {
        const message = { ...ownTracksLocation({ time: start + minute * 60_000, ...east(0) }), ...more };
        return (await postOwnTracks(sojourn.url, device, encrypt(message, key))).status;
      },
      setKey: (key) => user.patch(`devices/${device.id}`, { encryptionKey: key }),
      waiting: () => sojourn.platform.store.count(unopenedMessages, user.id),
      keeps: (count) => until(`${count} fixes`, async () => (await sojourn.kept(user)).length === count),
    };
  }

  test('wait for their key, are told of once, and then yield their visit', async () => {
    const { user, device, start, send, setKey, waiting, keeps } = await phone(null);
    await user.post('places', { name: 'Cafe', radius: 100, ...east(0) });
    for (let minute = 0; minute < 10; minute++) expect(await send(minute, 'on the phone')).toBe(200);
    expect((await user.get('notices')).items).toMatchObject([{ kind: 'wrong-key' }]);
    await setKey('a wrong guess');
    expect(await waiting()).toBe(10);
    expect((await user.get('notices')).items).toHaveLength(1);

    await sojourn.servers[0].stop();
    await sojourn.servers[0].start();
    await setKey('on the phone');
    expect((await user.get('notices')).items).toEqual([]);
    await keeps(10);
    const checkin = await until('the check-in', async () => (await user.get('checkins')).items[0]);
    expect([checkin.place.name, Date.parse(checkin.arrivedAt), await waiting()]).toEqual(['Cafe', start, 0]);
    expect((await user.get(`devices/${device.id}`)).firstFixAt).not.toBeNull();
  });

  test('are no longer told of once the app has the right key again', async () => {
    const { user, device, send } = await phone('right');
    const shown = () => user.get(`devices/${device.id}`);
    await send(0, 'right');
    await until('the first fix', async () => (await shown()).firstFixAt);
    await send(1, 'other');
    await until('the refusal', async () => (await shown()).refusals.length > 0);
    expect((await user.get('notices')).items).toMatchObject([{ kind: 'wrong-key' }]);
    await send(2, 'right');
    await until('the notice to clear', async () => (await user.get('notices')).items.length === 0);
  });

  test('hold up no later fix, and none is missed while the key changes', async () => {
    const { send, setKey, waiting, keeps } = await phone('right');
    await send(0, 'earlier');
    await send(30, 'right');
    await keeps(1);
    await Promise.all([setKey('earlier'), ...Array.from({ length: 20 }, (_, n) => send(31 + n, 'earlier'))]);
    await keeps(22);
    expect(await waiting()).toBe(0);
  });

  test('go with their device, and with the history', async () => {
    const { user, device, send, waiting } = await phone('right');
    await send(0, 'other');
    await user.request('PUT', 'history/settings', { days: 0 });
    await send(1, 'other');
    expect(await waiting()).toBe(0);
    await user.request('PUT', 'history/settings', { days: 14 });
    await send(2, 'other');
    expect(await waiting()).toBe(1);
    await user.delete(`devices/${device.id}`);
    expect(await waiting()).toBe(0);
  });

  test('are left on the phone where there is no room for them', async () => {
    const { send, setKey, keeps } = await phone(null);
    const photo = { image: 'x'.repeat(100_000) };
    expect(await send(0, 'a key', photo)).toBe(503);
    await setKey('a key');
    expect(await send(0, 'a key', photo)).toBe(200);
    await keeps(1);
  });
});
