import type { TimeRange } from '../time/time.ts';

function lengthOf({ from, to }: TimeRange): number {
  return to - from;
}

/** Negative where they do not meet. */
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
 * Whether `found` is a visit known only by its time, as a deleted one is. Another file or radius shifts the ends, and
 * a check-in by hand may cover only part, so sharing half of the shorter is enough. A long visit is spared where one
 * of the `others` found with it is the match, as a day on a campus is when the lunch inside it was deleted.
 */
export function isVisitAtTime(found: TimeRange, known: TimeRange, others: readonly TimeRange[] = []): boolean {
  if (!sharesHalfOfEither(found, known)) return false;
  const surrounds = lengthOf(found) > 2 * lengthOf(known);
  return !(surrounds && others.some((other) => sharesHalfOfBoth(other, known)));
}
