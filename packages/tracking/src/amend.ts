import { ONLY, type User } from '@sojourn/accounts/users/tables';
import { newTrack } from '@sojourn/checkins/absorb';
import type { Platform } from '@sojourn/operations/open';
import { UnavailableError } from '@sojourn/runtime/errors';
import { partitionOf } from './partitions.ts';
import { settleTrack } from './settle.ts';
import { type Track, tracks } from './tables.ts';

const MOST_TRIES = 50;

/**
 * Changes a user's track from outside the processor, under the same version check, and settles it. `amend` changes
 * the track in place, and runs again if the processor gets in between.
 */
export async function amendTrack<Result>(
  platform: Platform,
  user: User,
  amend: (track: Track) => Result | Promise<Result>,
): Promise<Result> {
  const { store, queue } = platform;
  const key = { owner: user.id, id: ONLY };
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const row = await store.row(tracks, user.id, ONLY);
    const value = row?.value ?? newTrack(partitionOf(user.id, queue.partitions));
    const result = await amend(value);
    const [version] = await store.write(tracks, [{ ...key, expect: row?.version ?? 'absent', value }]);
    if (typeof version !== 'number') continue;
    if (value.outbox) await settleTrack(platform, user, { ...key, version, value });
    return result;
  }
  throw new UnavailableError('The processor kept changing this user’s state.');
}
