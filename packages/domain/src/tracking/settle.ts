import type { Row } from '@sojourn/store/table';
import { writeFixChunks } from '../history/fixes.ts';
import type { Platform } from '../platform.ts';
import type { User } from '../users/tables.ts';
import { applyEntry } from './outbox.ts';
import { isTailDue, type Track, tracks } from './tables.ts';

export function needsSettling(track: Track, now: number): boolean {
  return track.outbox !== undefined || isTailDue(track, now);
}

/**
 * Moves a committed track's outbox and tail to their own tables, and only then clears them. After a crash, or a lost
 * race for the row, they are still there and whoever comes next does it again.
 */
export async function settleTrack(platform: Platform, user: User, row: Row<Track>): Promise<void> {
  const { outbox, ...track } = row.value;
  for (const entry of outbox?.entries ?? []) await applyEntry(platform, user, entry);
  if (isTailDue(track, Date.now())) {
    if (user.historyDays > 0) await writeFixChunks(platform.store, user, track.tail);
    track.tail = [];
  }
  await platform.store.replace(tracks, row, track);
}
