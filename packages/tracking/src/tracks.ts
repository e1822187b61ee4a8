import type { Edit, Rules } from '@sojourn/core/detection';
import { applyEdit, initialState } from '@sojourn/core/detection';
import type { InTransaction } from '@sojourn/platform';
import type { Reader } from '@sojourn/store';
import { catchUp } from './fix-journal/catch-up.ts';
import { entriesOfUser } from './fix-journal/entries.ts';
import { packFix } from './history/packed-fix.ts';
import { isLogged, keepForLog } from './log/records.ts';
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

/** It reads outside the transaction, so that the transaction's own changes to the rules do not reach back to these fixes. */
async function takeInJournal({ database, queue }: InTransaction, userId: string, track: Track): Promise<void> {
  const before = track.state;
  const added = await catchUp(database, track, await entriesOfUser(database, userId, track));
  if (!added?.fixes.length || !isLogged(queue.log, added.user)) return;
  track.logMark ??= { at: 0, writer: '', firstCheckpoint: before };
  for (const fix of added.fixes) keepForLog(track, packFix(fix));
}

/**
 * The user's track, to be changed in place. The transaction saves it, and starts over if the processor or another
 * request gets in between. Call it before any query whose answer must still hold at the commit.
 */
export async function trackForUpdate(transaction: InTransaction, userId: string): Promise<Track> {
  const { store, queue } = transaction;
  const stored = await storedTrack(store, userId);
  if (stored && store.unsaved(tracks, userId).length === 0) await takeInJournal(transaction, userId, stored);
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
  // Even with no device in the track, as a first fix may be on its way into the journal.
  track.rulesChangedAt ??= transaction.clock.now();
}

/** Applies a user's edit to the track in place, and keeps it for their next record in the replay log. */
export function editState(track: Track, rules: Rules, edit: Edit): void {
  track.state = applyEdit(track.state, rules, edit);
  keepForLog(track, edit);
}
