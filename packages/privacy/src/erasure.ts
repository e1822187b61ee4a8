import { forgetRange } from '@sojourn/core/detection/erasure';
import { isWithin, type TimeRange } from '@sojourn/core/time/time';
import { deadLetters } from '@sojourn/operations/tables';
import type { Store } from '@sojourn/store/store';
import { sortableTime } from '@sojourn/store/table';
import { filterRuns } from '@sojourn/tracking/history/fix-runs';
import { eraseFixChunks } from '@sojourn/tracking/history/fixes';
import { nearMisses, stays } from '@sojourn/tracking/history/tables';
import { forgetLog } from '@sojourn/tracking/log/sealing';
import type { OutboxEntry, Track } from '@sojourn/tracking/tables';

function overlaps(span: TimeRange, range: TimeRange): boolean {
  return span.from < range.to && span.to >= range.from;
}

function tellsOf(entry: OutboxEntry, range: TimeRange): boolean {
  if (entry.kind === 'near-miss') return overlaps(entry.nearMiss, range);
  return entry.kind === 'stay' && overlaps(entry.stay, range);
}

/** Takes out of the track, in place, the history of a range that is still on its way to the other tables. */
export function dropHistory(track: Track, range: TimeRange): void {
  track.tail = filterRuns(track.tail, ({ time }) => !isWithin(time, range));
  if (track.outbox) track.outbox.entries = track.outbox.entries.filter((entry) => !tellsOf(entry, range));
}

/** Changes the track in place. The decision remembers the range, so that a late upload cannot bring it back. */
export function eraseFromTrack(track: Track, range: TimeRange): void {
  track.state = forgetRange(track.state, range);
  forgetLog(track);
  track.vicinity = undefined;
  dropHistory(track, range);
}

/** Removes the fixes, near misses and stays of a range, and any dead letter that could hold one of its fixes. */
export async function eraseStored(store: Store, userId: string, range: TimeRange): Promise<void> {
  await eraseFixChunks(store, userId, range);
  for await (const rows of store.pages(nearMisses, userId, { order: 'start', to: range.to })) {
    const erased = rows.filter(({ value }) => overlaps(value, range));
    await Promise.all(erased.map(({ id }) => store.remove(nearMisses, userId, id)));
  }
  for await (const rows of store.pages(stays, userId, { to: sortableTime(range.to) })) {
    const erased = rows.filter(({ value }) => overlaps(value, range));
    await Promise.all(erased.map(({ id }) => store.remove(stays, userId, id)));
  }
  for await (const rows of store.pages(deadLetters, userId)) {
    const erased = rows.filter(({ value }) => value.keptFrom >= range.from);
    await Promise.all(erased.map(({ id }) => store.remove(deadLetters, userId, id)));
  }
}
