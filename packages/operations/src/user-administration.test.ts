import { createUser } from '@sojourn/accounts';
import { DAY } from '@sojourn/core/time';
import { setHistoryDays } from '@sojourn/privacy';
import { UnavailableError } from '@sojourn/runtime/errors';
import { retained, stays, tracks } from '@sojourn/tracking';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createEmbedded } from '../../../test/support/backends.ts';
import { withPlatform } from './open.ts';
import { setCaps } from './user-administration.ts';

const stayAt = (time, historyDays) => ({ from: time, to: time, lat: 48, lon: 2, ...retained(time, historyDays) });

it('finishes lowering a history cap when that is tried again after a failure', async () => {
  const { env, dispose } = await createEmbedded();
  onTestFinished(dispose);
  await withPlatform(env, async (platform) => {
    const { store } = platform;
    const user = await setHistoryDays(platform, await createUser(platform, { email: 'user@example.org' }), 3650);
    await store.put(stays, user.id, 'old', stayAt(Date.now() - 30 * DAY, 3650));
    vi.spyOn(store, 'pages').mockImplementationOnce(() => {
      throw new UnavailableError('Down.');
    });
    await expect(setCaps(platform, user.id, { historyDays: 1 })).rejects.toThrow(UnavailableError);
    await setCaps(platform, user.id, { historyDays: 1 });
    expect(await store.all(stays, user.id)).toEqual([]);
  });
});

it('leaves history and the log key alone where the history cap stays the same', async () => {
  const { env, dispose } = await createEmbedded();
  onTestFinished(dispose);
  await withPlatform(env, async (platform) => {
    const { store } = platform;
    const { id } = await createUser(platform, { email: 'user@example.org' });
    await setCaps(platform, id, { historyDays: 7 });
    await store.put(stays, id, 'recent', stayAt(Date.now() - DAY, 7));
    const read = async () => [...(await store.list(tracks, id)), ...(await store.list(stays, id))];
    const before = await read();
    expect(before).toHaveLength(2);
    await setCaps(platform, id, { historyDays: 7, places: 5 });
    expect(await read()).toEqual(before);
  });
});
