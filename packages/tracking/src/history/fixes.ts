import type { User } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import { DAY, HOUR, isWithin, SECOND, type TimeRange } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Query, Store, Transaction } from '@sojourn/store';
import { sortableTime } from '@sojourn/store';
import type { Track } from '../tables.ts';
import { getTrack } from '../tracks.ts';
import { type FixRun, filterRuns, fixesOf, hourOf } from './fix-runs.ts';
import { fixChunks, retained } from './tables.ts';

function chunksCovering({ from, to }: TimeRange): Query<'id'> {
  return { where: { id: { gte: sortableTime(hourOf(from)), lt: sortableTime(hourOf(to) + HOUR) } } };
}

/** The part of `range` that the user still keeps. Removal lags, so every reader narrows its range with this. */
export function keptPart({ from, to }: TimeRange, { historyDays }: User, now: number): TimeRange {
  return { from: historyDays === 0 ? to : Math.max(from, now - historyDays * DAY), to };
}

/** A chunk's id starts with its hour, and ends in a hash of what it holds. */
export function storeRun(transaction: Transaction, user: User, run: FixRun, importId?: string): Promise<void> {
  const hour = hourOf(run[1]);
  const id = `${sortableTime(hour)}.${derivedId(...run).slice(0, 12)}`;
  return transaction.put(fixChunks, user.id, id, { run, importId, ...retained(hour + HOUR, user.historyDays) });
}

/** Moves the track's newest fixes to chunks. */
export async function flushTail(transaction: Transaction, user: User, track: Track): Promise<void> {
  for (const run of track.tail.splice(0)) await storeRun(transaction, user, run);
}

/** Files round their times and name no phone, so an imported fix repeats any other of its second. */
export function secondOf({ time }: KeptFix): number {
  return Math.floor(time / SECOND);
}

interface Selection {
  /**
   * The newest fixes, which still lie in the user's track. It must have been read before the call, or a fix being moved
   * could be missed.
   */
  tail?: FixRun[];
  /** Leaves out imported fixes, which must never lead to a check-in. */
  liveOnly?: boolean;
}

/** The kept fixes of a range in order of time, each once, in batches of whole hours. */
export async function* keptFixBatches(
  { store, clock }: StoreAndClock,
  user: User,
  wanted: TimeRange,
  { tail, liveOnly }: Selection = {},
): AsyncGenerator<KeptFix[]> {
  const range = keptPart(wanted, user, clock.now());
  let live = (tail ?? (await getTrack(store, user.id))?.tail ?? []).flatMap(fixesOf);
  let imported: KeptFix[] = [];
  const takeBefore = (end: number): KeptFix[] => {
    const liveSeconds = new Set(imported.length > 0 ? live.map(secondOf) : []);
    const waiting = live.concat(imported.filter((fix) => !liveSeconds.has(secondOf(fix))));
    const ready = waiting.filter(({ time }) => time < end && isWithin(time, range));
    live = live.filter(({ time }) => time >= end);
    imported = imported.filter(({ time }) => time >= end);
    const distinct = new Map(ready.map((fix) => [`${fix.time} ${fix.device}`, fix]));
    return [...distinct.values()].sort((a, b) => a.time - b.time || a.received - b.received);
  };
  for await (const chunks of store.pages(fixChunks, user.id, chunksCovering(range))) {
    live = live.concat(chunks.flatMap(({ value }) => (value.importId ? [] : fixesOf(value.run))));
    if (!liveOnly)
      imported = imported.concat(chunks.flatMap(({ value }) => (value.importId ? fixesOf(value.run) : [])));
    // The next page may hold more of this page's last hour.
    yield takeBefore(Number.parseInt(chunks.at(-1)?.id ?? '', 10));
  }
  yield takeBefore(Number.POSITIVE_INFINITY);
}

export async function readKeptFixes(
  context: StoreAndClock,
  user: User,
  range: TimeRange,
  selection?: Selection,
): Promise<KeptFix[]> {
  const batches: KeptFix[][] = [];
  for await (const batch of keptFixBatches(context, user, range, selection)) batches.push(batch);
  return batches.flat();
}

/** Removes from the stored chunks every fix of the range. */
export async function eraseFixChunks(store: Store, userId: string, range: TimeRange): Promise<void> {
  for await (const chunks of store.pages(fixChunks, userId, chunksCovering(range))) {
    const erase = (id: string): Promise<unknown> =>
      store.update(fixChunks, userId, id, (chunk) => {
        const [run] = filterRuns(chunk ? [chunk.run] : [], ({ time }) => !isWithin(time, range));
        return chunk && run ? { ...chunk, run } : null;
      });
    await Promise.all(chunks.map(({ id }) => erase(id)));
  }
}

/** Takes the fixes of a range out of the track's tail, in place. */
export function eraseFromTail(track: Track, range: TimeRange): void {
  track.tail = filterRuns(track.tail, ({ time }) => !isWithin(time, range));
}
