import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { devices, tellOfSilentDevices } from '@sojourn/devices';
import { presences } from '@sojourn/platform';
import { SYSTEM, Transaction } from '@sojourn/store';
import { expect, test, vi } from 'vitest';
import { east, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startInspected } from './kept.ts';

test("a user is told once of each day-long silence, and not of Sojourn's own", async ({ onTestFinished }) => {
  const sojourn = await startInspected({ processes: [['api', 'collector']] });
  onTestFinished(sojourn.dispose);
  const { platform } = sojourn;
  const user = await sojourn.addUser();
  const phone = await pairPhone(user, sojourn.url);
  await pairPhone(user, sojourn.url);

  const heard = () =>
    until('the phone to be heard', async () => {
      await phone.report(east(0));
      const { heardAt, silenceTold } = await platform.store.get(devices, user.id, phone.id);
      return heardAt && !silenceTold;
    });
  async function later(silentMs, listenedMs) {
    const now = Date.now() + silentMs;
    const collector = {
      id: 'later',
      services: ['collector'],
      host: 'a',
      pid: 1,
      upSince: now - listenedMs,
      seenAt: now,
    };
    await platform.store.put(presences, SYSTEM, collector.id, collector);
    return now;
  }
  async function noticesAfter(silentMs, listenedMs) {
    const now = await later(silentMs, listenedMs);
    await Promise.all([tellOfSilentDevices(platform, now), tellOfSilentDevices(platform, now)]);
    return (await user.get('notices')).items.map(({ kind }) => kind);
  }

  await heard();
  expect(await noticesAfter(23 * HOUR, DAY)).toEqual([]);
  expect(await noticesAfter(2 * DAY, MINUTE)).toEqual([]);
  // A notice that cannot be saved leaves the silence untold, so that it is tried again.
  const insert = vi.spyOn(Transaction.prototype, 'insert').mockRejectedValue(new Error('The store is down.'));
  await expect(tellOfSilentDevices(platform, await later(2 * DAY, DAY))).rejects.toThrow('down');
  insert.mockRestore();
  expect(await noticesAfter(2 * DAY, DAY)).toEqual(['silent-device']);
  expect(await noticesAfter(3 * DAY, DAY)).toEqual(['silent-device']);
  await heard();
  expect((await user.get('notices')).items).toEqual([]);
  expect(await noticesAfter(2 * DAY, DAY)).toEqual(['silent-device']);
  await user.delete(`devices/${phone.id}`);
  expect((await user.get('notices')).items).toEqual([]);
});
