import { ONLY, type User } from '@sojourn/accounts/users/tables';
import type { KeptFix } from '@sojourn/core/detection/decision';
import { DAY, HOUR, isWithin, type TimeRange } from '@sojourn/core/time/time';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Change, Store } from '@sojourn/store/store';
import { sortableTime } from '@sojourn/store/table';
import { tracks } from '../tables.ts';
import { type FixRun, filterRuns, fixesOf, hourOf } from './fix-runs.ts';
import { type FixChunk, fixChunks, retained } from './tables.ts';

function chunksCovering({ from, to }: TimeRange): { from: string; to: string } {
  return { from: sortableTime(hourOf(from)), to: sortableTime(hourOf(to) + HOUR) };
}

/** The part of `range` that the user still keeps. Removal lags, so every reader narrows its range with this. */
export function keptPart({ from, to }: TimeRange, { historyDays }: User, now: number): TimeRange {
  return { from: historyDays === 0 ? to : Math.max(from, now - historyDays * DAY), to };
}

/** Safe to write twice: a chunk's id comes from what it holds. */
export function chunksOfRuns(user: User, runs: FixRun[]): Change<FixChunk>[] {
  return runs.map((run) => {
    const hour = hourOf(run[1]);
    const { keptFrom, expiresAt } = retained(hour + HOUR, user.historyDays);
    const id = `${sortableTime(hour)}.${derivedId(...run).slice(0, 12)}`;
    return { owner: user.id, id, expect: 'absent' as const, value: { keptFrom, expiresAt, run } };
  });
}

/**
 * The kept fixes of a range in order of time, each once, in batches of whole hours. `tail` is the newest ones, which
 * still lie in the user's track; it must have been read before this call, or a fix being moved could be missed.
 */
export async function* keptFixBatches(
  store: Store,
  user: User,
  wanted: TimeRange,
  tail?: FixRun[],
): AsyncGenerator<KeptFix[]> {
  const range = keptPart(wanted, user, Date.now());
  let waiting = (tail ?? (await store.get(tracks, user.id, ONLY))?.tail ?? []).flatMap(fixesOf);
  const takeBefore = (end: number): KeptFix[] => {
    const ready = waiting.filter(({ time }) => time < end && isWithin(time, range));
    waiting = waiting.filter(({ time }) => time >= end);
    const distinct = new Map(ready.map((fix) => [`${fix.time} ${fix.device}`, fix]));
    return [...distinct.values()].sort((a, b) => a.time - b.time || a.received - b.received);
  };
  for await (const chunks of store.pages(fixChunks, user.id, chunksCovering(range))) {
    waiting = waiting.concat(chunks.flatMap(({ value }) => fixesOf(value.run)));
    // The next page may hold more of this page's last hour.
    yield takeBefore(Number.parseInt(chunks.at(-1)?.id ?? '', 10));
  }
  yield takeBefore(Number.POSITIVE_INFINITY);
}

export async function readKeptFixes(store: Store, user: User, range: TimeRange, tail?: FixRun[]): Promise<KeptFix[]> {
  const batches: KeptFix[][] = [];
  for await (const batch of keptFixBatches(store, user, range, tail)) batches.push(batch);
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
