import { afterAll, beforeAll, expect, test } from 'vitest';
import { decrypt, encrypt } from '../../packages/sources/src/push/owntracks-encryption.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { ownTracksConfiguration, ownTracksLocation, postOwnTracks } from './apps.ts';
import { startInspected } from './kept.ts';

let sojourn;
let users;
beforeAll(async () => {
  sojourn = await startInspected();
  users = await sojourn.addUsers(5);
});
afterAll(() => sojourn?.dispose());

/** A phone that merges regions as each system does: iOS by id, deleting; Android by time of creation, ignoring. */
async function phoneAmong(placeCount, settings = {}) {
  const user = users.pop();
  const places = [];
  for (let n = 0; n < placeCount; n++)
    places.push(await user.post('places', { name: `P${n}`, radius: 50, ...east(n * 1000) }));
  const device = await user.post('devices', { name: 'Phone', ...settings });
  const [ios, android] = [new Map(), new Map()];
  let time = Date.now() - 3_600_000;
  async function send(message) {
    const { body } = await postOwnTracks(sojourn.url, device, message);
    for (const region of body[0]?.waypoints.waypoints ?? []) {
      if (Math.abs(region.lat) > 90) ios.delete(region.rid);
      else
        for (const [regions, key] of [
          [ios, region.rid],
          [android, region.tst],
        ])
          regions.set(key, region);
    }
    return body;
  }
  function watched() {
    const names = (regions) => regions.map(({ desc }) => desc.split(' ')[0]).sort();
    expect(names([...android.values()].filter(({ rad }) => rad > 0))).toEqual(names([...ios.values()]));
    return names([...ios.values()]);
  }
  function report(metres) {
    time += 60_000;
    return send(ownTracksLocation({ time, ...east(metres) }));
  }
  const watches = (metres, from, to) =>
    until(`places ${from} to ${to}`, async () => {
      await report(metres);
      return (
        String(watched()) ===
        String(
          places
            .slice(from, to + 1)
            .map(({ name }) => name)
            .sort(),
        )
      );
    });
  return { user, device, places, send, report, watched, watches, ios };
}

test('the nearest 20 follow the user, and are sent only when they change', async () => {
  const { report, watches, ios } = await phoneAmong(40);
  await watches(0, 0, 19);
  const slotOf = (name) => [...ios.values()].find(({ desc }) => desc.startsWith(`${name} `)).rid;
  const slot = slotOf('P15');
  expect(await report(200)).toEqual([]);
  await watches(24_400, 15, 34);
  expect(slotOf('P15')).toBe(slot);
});

test('deleted and private places leave the phone, and so do all when sending is turned off', async () => {
  const { user, device, places, watches } = await phoneAmong(4);
  await watches(0, 0, 3);
  await user.delete(`places/${places[3].id}`);
  await user.patch(`places/${places[0].id}`, { mode: 'private' });
  await watches(0, 1, 2);
  await user.patch(`devices/${device.id}`, { sendRegions: false });
  await watches(0, 0, -1);
  await user.patch(`devices/${device.id}`, { sendRegions: true });
  await watches(0, 1, 2);
});

test("the user's own regions keep their slots", async () => {
  const { send, watches, ios } = await phoneAmong(25);
  await watches(0, 0, 19);
  const own = [1, 2, 3].map((n) => ({
    _type: 'waypoint',
    desc: `Own ${n}`,
    tst: 1_700_000_000 + n,
    rad: 80,
    ...east(n),
  }));
  await send({ _type: 'waypoints', waypoints: [...own, ...ios.values()] });
  await watches(0, 0, 16);
});

test('regions are sent again when their message is, since the reply was lost', async () => {
  const { send } = await phoneAmong(1);
  const message = ownTracksLocation(east(0));
  const first = await send(message);
  expect(first).toMatchObject([{ _type: 'cmd', action: 'setWaypoints' }]);
  expect(await send(message)).toEqual(first);
});

test('an encrypted phone is understood, and gets its regions encrypted', async () => {
  const { user, device } = await phoneAmong(1, { encryptionKey: 'a passphrase' });
  const { encryptionKey } = ownTracksConfiguration(device);
  const message = ownTracksLocation(east(0));
  const { body } = await postOwnTracks(sojourn.url, device, encrypt(message, encryptionKey));
  expect(JSON.parse(decrypt(body.data, 'a passphrase'))[0].waypoints.waypoints).toMatchObject([
    { desc: 'P0 (Sojourn 1)' },
  ]);
  expect(await postOwnTracks(sojourn.url, device, encrypt(message, 'another'))).toMatchObject({
    status: 200,
    body: [],
  });
  await until('the fix', async () => (await sojourn.kept(user)).length === 1);
  await until('the refusal', async () => (await user.get(`devices/${device.id}`)).refusals[0]?.reason === 'wrong-key');

  await user.patch(`devices/${device.id}`, { encryptionKey: 'a new one' });
  await postOwnTracks(sojourn.url, device, encrypt({ ...message, tst: message.tst + 60 }, 'a passphrase'));
  await until('the fix queued under the old key', async () => (await sojourn.kept(user)).length === 2);
});
