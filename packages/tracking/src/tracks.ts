import type { Edit, Rules } from '@sojourn/core/detection';
import { applyEdit, initialState } from '@sojourn/core/detection';
import type { InTransaction } from '@sojourn/platform';
import type { Reader } from '@sojourn/store';
import { breakLogChain } from './log/records.ts';
import { partitionOf } from './partitions.ts';
import type { Track } from './tables.ts';
import { tracks } from './tables.ts';

/** Past this many edits between two fixes, as in a bulk deletion, a checkpoint is smaller than the list of edits. */
const MOST_UNLOGGED_EDITS = 50;

export function newTrack(partition: number): Track {
  return { partition, state: initialState(), lastNumber: 0, tail: [], checkpointAt: 0 };
}

export function getTrack(store: Reader, userId: string): Promise<Track | undefined> {
  return store.get(tracks, userId, userId);
}

/**
 * The user's track, to be changed in place. The transaction saves it, and starts over if the processor or another
 * request gets in between. Call it before any query whose answer must still hold at the commit.
 */
export async function trackForUpdate({ store, queue }: InTransaction, userId: string): Promise<Track> {
  const track = (await getTrack(store, userId)) ?? newTrack(partitionOf(userId, queue.partitions));
  await store.put(tracks, userId, userId, track);
  return track;
}

/** Has the processor look at the user within a second, as a change to their rules can move a running dwell's timer. */
export async function noteChangedRules(transaction: InTransaction, userId: string): Promise<void> {
  const track = await trackForUpdate(transaction, userId);
  if (track.state.devices.length > 0) track.rulesChangedAt ??= transaction.clock.now();
}

/** Applies a user's edit to the track in place, and keeps it for their next record in the replay log. */
export function editState(track: Track, rules: Rules, edit: Edit): void {
  track.state = applyEdit(track.state, rules, edit);
  if (!track.logMark) return;
  track.logMark.edits = [...(track.logMark.edits ?? []), edit];
  if (track.logMark.edits.length > MOST_UNLOGGED_EDITS) breakLogChain(track);
}
