import { changeUser, createUser, markUserChanged } from '@sojourn/accounts';
import { createDevice, deleteDevice, devices, rotatePassword, tokenOf } from '@sojourn/devices';
import { openPlatform } from '@sojourn/operations';
import { presences } from '@sojourn/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import { SYSTEM } from '@sojourn/store';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Senders } from '../../services/collector/src/push/senders.ts';
import { createEmbedded } from '../support/backends.ts';

/** A collector's cache, and an API with connections of its own, as in another process. */
async function setUp() {
  const storage = await createEmbedded();
  const [api, collector] = [await openPlatform(storage.env), await openPlatform(storage.env)];
  onTestFinished(async () => {
    vi.restoreAllMocks();
    await Promise.all([api.close(), collector.close()]).then(storage.dispose);
  });
  const user = await createUser(api, { email: 'user@example.org' });
  const settings = { name: 'Phone', app: 'owntracks', sendRegions: false, encryptionKey: null };
  const { device, password } = await createDevice(api, user, settings);
  const refused = vi.fn();
  const senders = new Senders(collector, { refused });
  const token = (own = password) => tokenOf({ userId: user.id, deviceId: device.id, password: own });
  const realNow = performance.now.bind(performance);
  return {
    api,
    collector,
    user,
    device,
    refused,
    token,
    identify: (credential = token()) => senders.identify(credential),
    passAMinute: () => vi.spyOn(performance, 'now').mockImplementation(() => realNow() + 60_000),
  };
}

/** Holds back the result of the next call until `meanwhile` has finished. */
function delayOnce(object, method, meanwhile) {
  const real = object[method].bind(object);
  vi.spyOn(object, method).mockImplementationOnce((...args) => real(...args).finally(meanwhile));
}

test('a device is read once, however long ago, until its user changes', async () => {
  const { api, collector, user, identify, passAMinute } = await setUp();
  const read = vi.spyOn(collector.store, 'get');
  const before = await identify();
  passAMinute();
  expect(await identify()).toBe(before);
  expect(read).toHaveBeenCalledTimes(1);
  await changeUser(api.store, user.id, (same) => same);
  await vi.waitUntil(async () => (await identify()).userVersion !== before.userVersion, 30_000);
});

test('every spelling of a credential shares the device’s allowance, and only the last one stays cached', async () => {
  const { token, identify } = await setUp();
  const first = await identify();
  for (const spelling of [`Bearer ${token()}`, `bearer   ${token()} `, `BASIC ${btoa(token())}`, token()]) {
    const sender = await identify(spelling);
    expect(sender).not.toBe(first);
    expect(sender.allowance).toBe(first.allowance);
  }
});

test('a wrong password is counted each time, and leaves the right one cached', async () => {
  const { refused, token, identify } = await setUp();
  const sender = await identify();
  expect([await identify(token('wrong')), await identify(token('wrong'))]).toEqual(['unknown', 'unknown']);
  expect(refused.mock.calls).toEqual(Array(2).fill([sender, ['wrong-password']]));
  expect(await identify()).toBe(sender);
});

test('the old password ends with a use of the new one, though the first use meets an outage', async () => {
  const { collector, user, device, token, identify } = await setUp();
  const { password } = await rotatePassword(collector, user.id, device.id, { keepOld: true });
  expect(await identify()).toMatchObject({ deviceId: device.id });
  vi.spyOn(collector.store, 'transaction').mockRejectedValueOnce(new UnavailableError('The store is down.'));
  await expect(identify(token(password))).rejects.toThrow(UnavailableError);
  expect(await identify(token(password))).toMatchObject({ deviceId: device.id });
  expect(await identify()).toBe('unknown');
});

test('a revocation is seen though nothing follows its commit', async () => {
  const { api, user, device, identify, passAMinute } = await setUp();
  await identify();
  await api.store.transaction(async (transaction) => {
    await transaction.remove(devices, user.id, device.id);
    await markUserChanged(transaction, user.id);
  });
  passAMinute();
  expect(await identify()).toBe('unknown');
});

test('a revocation waits for a collector whose heartbeats have stopped', async () => {
  const { api, collector, user, device, identify } = await setUp();
  const seenAt = Date.now() - 600_000;
  const presence = { id: collector.workerId, services: ['collector'], host: 'a', pid: 1, upSince: seenAt, seenAt };
  await api.store.put(presences, SYSTEM, presence.id, presence);
  await identify();
  await rotatePassword(api, user.id, device.id, { keepOld: false });
  expect(await identify()).toBe('unknown');
});

test('a read of the device that straddles a change is not used again', async () => {
  const { collector, user, device, identify } = await setUp();
  delayOnce(collector.store, 'get', () => deleteDevice(collector, user.id, device.id).then(() => identify()));
  await identify();
  expect(await identify()).toBe('unknown');
});

test('a read of the markers that straddles a change is not trusted', async () => {
  const { collector, user, device, identify, passAMinute } = await setUp();
  await identify();
  passAMinute();
  delayOnce(collector.store, 'list', () => deleteDevice(collector, user.id, device.id));
  await identify();
  expect(await identify()).toBe('unknown');
});

test('the cache is not trusted while the markers cannot be read', async () => {
  const { collector, identify, passAMinute } = await setUp();
  await identify();
  vi.spyOn(collector.store, 'list').mockRejectedValue(new UnavailableError('The store is down.'));
  passAMinute();
  await expect(identify()).rejects.toThrow(UnavailableError);
});
