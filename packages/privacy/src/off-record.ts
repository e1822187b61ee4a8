import type { User } from '@sojourn/accounts';
import { changeUser } from '@sojourn/accounts';
import type { Pause } from '@sojourn/core/detection';
import { forgetRange, isErased, withoutErasure } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import { deletedVisits } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { inTransaction } from '@sojourn/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { breakLogChain, changeStates, eraseFromTail, forgetLog, storedTrack, trackForUpdate } from '@sojourn/tracking';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';
import { recordPause } from './pauses.ts';

/** Erased ranges are part of detection's state, which must fit in one message of the replay log. */
const MOST_ERASURES = 5000;

/** A past time of which nothing may be recorded, however it reaches Sojourn. */
export interface OffRecordTime extends TimeRange {
  id: string;
  kind: 'erasure' | 'pause';
}

/** Removes all that is kept of a past range, and refuses it from now on. Gives the number of visits that went. */
export async function eraseRange(
  platform: Platform,
  user: User,
  range: TimeRange,
  options: { undo: boolean },
): Promise<number> {
  await inTransaction(platform, async (transaction) => {
    const track = await trackForUpdate(transaction, user.id);
    if ((track.state.erased?.length ?? 0) >= MOST_ERASURES && !isErased(track.state, range)) {
      throw new ConflictError(`An account remembers ${MOST_ERASURES} erasures. Lift some that you no longer need.`);
    }
    // Detection remembers the range, so that a late upload cannot bring it back.
    changeStates(track, (state) => forgetRange(state, range));
    eraseFromTail(track, range);
    forgetLog(track);
    // An import that is under way rewrites this row too, so it starts its batch again and sees the erasure.
    await changeUser(transaction.store, user.id, (unchanged) => unchanged);
    await scheduleCleanup(transaction, user.id, { kind: 'erasure', range, undo: options.undo });
  });
  return finishCleanups(platform, user.id);
}

/** The latest first. A pause that is still running is not yet among them. */
export async function listOffRecord(store: Store, user: User, now: number): Promise<OffRecordTime[]> {
  const erased = (await storedTrack(store, user.id))?.state.erased ?? [];
  const paused = user.pauses.filter(
    (pause): pause is Pause & TimeRange => !pause.record && (pause.to ?? Infinity) <= now,
  );
  const timesOf = (kind: OffRecordTime['kind'], ranges: TimeRange[]): OffRecordTime[] =>
    ranges.map(({ from, to }) => ({ id: `${kind}_${from}_${to}`, kind, from, to }));
  const distinct = new Map([...timesOf('erasure', erased), ...timesOf('pause', paused)].map((time) => [time.id, time]));
  return [...distinct.values()].sort((a, b) => b.from - a.from || b.to - a.to);
}

async function liftErasure(platform: Platform, user: User, range: TimeRange): Promise<void> {
  await finishCleanups(platform, user.id);
  await inTransaction(platform, async (transaction) => {
    const track = await trackForUpdate(transaction, user.id);
    changeStates(track, (state) => withoutErasure(state, range));
    breakLogChain(track);
    // The visits that it deleted are remembered as starting at its end.
    await transaction.store.removeWhere(deletedVisits, user.id, { from: range.to });
  });
}

/** Lets a later upload or import record that time. Nothing comes back by itself. */
export async function liftOffRecord(platform: Platform, user: User, id: string): Promise<void> {
  const found = (await listOffRecord(platform.store, user, platform.clock.now())).find((time) => time.id === id);
  if (!found) throw new NotFoundError('erasure or pause');
  const range = { from: found.from, to: found.to };
  await (found.kind === 'pause' ? recordPause(platform, user.id, range) : liftErasure(platform, user, range));
}
