import type { TimeRange } from '../time/time.ts';

function lengthOf({ from, to }: TimeRange): number {
  return to - from;
}

/** Negative if they do not overlap. */
function sharedMs(a: TimeRange, b: TimeRange): number {
  return Math.min(a.to, b.to) - Math.max(a.from, b.from);
}

function sharesHalfOfEither(a: TimeRange, b: TimeRange): boolean {
  return 2 * sharedMs(a, b) >= Math.min(lengthOf(a), lengthOf(b));
}

function sharesHalfOfBoth(a: TimeRange, b: TimeRange): boolean {
  return 2 * sharedMs(a, b) >= Math.max(lengthOf(a), lengthOf(b));
}

/**
 * Whether `found` matches a visit that is known only by its time, such as a deleted one. Sharing half of the shorter is
 * enough, since another file or radius shifts the ends, and a manual check-in may cover only part. A much longer visit
 * does not match if one of the `others` matches better: deleting a lunch keeps the day on the campus around it.
 */
export function isVisitAtTime(found: TimeRange, known: TimeRange, others: readonly TimeRange[] = []): boolean {
  if (!sharesHalfOfEither(found, known)) return false;
  const surrounds = lengthOf(found) > 2 * lengthOf(known);
  return !(surrounds && others.some((other) => sharesHalfOfBoth(other, known)));
}
