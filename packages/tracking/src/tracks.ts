import type { Edit, Rules } from '@sojourn/core/detection';
import { applyEdit, initialState } from '@sojourn/core/detection';
import type { InTransaction } from '@sojourn/platform';
import type { Reader } from '@sojourn/store';
import { catchUp } from './fix-journal/catch-up.ts';
import { entriesOfUser } from './fix-journal/entries.ts';
import { keepForLog } from './log/records.ts';
import { partitionOf } from './partitions.ts';
import type { Track } from './tables.ts';
import { tracks } from './tables.ts';

export function newTrack(partition: number): Track {
  return { partition, state: initialState(), lastNumber: 0, tail: [], checkpointAt: 0 };
}

/** Without the fixes that wait in the journal, so its positions and its tail may lag. It saves a search. */
export function storedTrack(store: Reader, userId: string): Promise<Track | undefined> {
  return store.get(tracks, userId, userId);
}

/** The user's track, with every fix that has been processed. */
export async function getTrack(store: Reader, userId: string): Promise<Track | undefined> {
  const before = await storedTrack(store, userId);
  if (!before) return undefined;
  const entries = await entriesOfUser(store, userId, before);
  // Read again, as entries may have moved from the journal to the track in between.
  const track = structuredClone(await storedTrack(store, userId));
  if (track) await catchUp(store, track, entries);
  return track;
}

/**
 * The user's track, to be changed in place. The transaction saves it, and starts over if the processor or another
 * request gets in between. Call it before any query whose answer must still hold at the commit.
 */
export async function trackForUpdate({ store, database, queue }: InTransaction, userId: string): Promise<Track> {
  const stored = await storedTrack(store, userId);
  if (stored && store.unsaved(tracks, userId).length === 0) {
    // Outside the transaction, so that its own changes to the rules do not reach back to these fixes.
    await catchUp(database, stored, await entriesOfUser(database, userId, stored));
  }
  const track = stored ?? newTrack(partitionOf(userId, queue.partitions));
  await store.put(tracks, userId, userId, track);
  return track;
}

/**
 * Call with any change to what the processor caches of a user. It also has the processor look at them within a second,
 * as the change can move a running dwell's timer.
 */
export async function noteChangedRules(transaction: InTransaction, userId: string): Promise<void> {
  const track = await trackForUpdate(transaction, userId);
  if (track.state.devices.length > 0) track.rulesChangedAt ??= transaction.clock.now();
}

/** Applies a user's edit to the track in place, and keeps it for their next record in the replay log. */
export function editState(track: Track, rules: Rules, edit: Edit): void {
  track.state = applyEdit(track.state, rules, edit);
  keepForLog(track, edit);
}
