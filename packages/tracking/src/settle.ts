import type { User } from '@sojourn/accounts/users/tables';
import { applyEntry } from '@sojourn/checkins/record-events';
import type { Platform } from '@sojourn/operations/open';
import type { Change } from '@sojourn/store/store';
import type { Row } from '@sojourn/store/table';
import { chunksOfRuns } from './history/fixes.ts';
import type { FixChunk } from './history/tables.ts';
import { isTailDue, type Track, tracks } from './tables.ts';

/** Empties the tail in place, where it is due, and gives the chunks that must be stored before the track is. */
export function takeDueTail(track: Track, user: User, now: number): Change<FixChunk>[] | undefined {
  if (!isTailDue(track, now)) return undefined;
  const runs = track.tail.splice(0);
  return user.historyDays > 0 ? chunksOfRuns(user, runs) : [];
}

/**
 * Moves a committed track's outbox to its own tables, and only then clears it. After a crash, or a lost race for the
 * row, it is still there and whoever comes next does it again.
 */
export async function settleTrack(platform: Platform, user: User, row: Row<Track>): Promise<void> {
  const { outbox, ...track } = row.value;
  for (const entry of outbox?.entries ?? []) await applyEntry(platform, user, entry);
  await platform.store.replace(tracks, row, track);
}
