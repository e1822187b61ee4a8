import type { Silence, Visit } from '@sojourn/core/detection';
import { distanceMetres, type Position } from '@sojourn/core/geo';
import { MINUTE, type TimeRange } from '@sojourn/core/time';
import type { VenueDraft } from '@sojourn/venues';

/** How much two records of the same stay may differ at either end. */
export const SLACK_MS = 5 * MINUTE;
/** How far apart two phones can put the start of one stay. */
export const ARRIVALS_DIFFER_MS = 20 * MINUTE;
/** How far apart two sources can put one stay, or a stay and its venue. */
const NEAR_METRES = 150;

/** Time at one spot that an import has found. Its place or venue, if it has one, makes it a visit. */
export interface Entry extends TimeRange, Position {
  /** A check-in is a moment: its `to` is its `from`. */
  source: 'detected' | 'stated' | 'check-in';
  venue?: VenueDraft;
  note?: string;
  /** As the file gives it. It counts only where there is no position to take one from. */
  timeZone?: string;
  /** What the decision said of a visit to a place. */
  decided?: Visit & { uncertain: boolean; silences?: Silence[] };
}

export function isNear(a: Position, b: Position): boolean {
  return distanceMetres(a, b) <= NEAR_METRES;
}

export function lengthOf({ from, to }: TimeRange): number {
  return to - from;
}

/** Ranges that only meet do not overlap, but a moment overlaps any range that holds it. */
export function overlaps(a: TimeRange, b: TimeRange): boolean {
  const sharedMs = Math.min(a.to, b.to) - Math.max(a.from, b.from);
  return sharedMs > 0 || (sharedMs === 0 && Math.min(lengthOf(a), lengthOf(b)) === 0);
}

export function sharesHalfOfBoth(a: TimeRange, b: TimeRange): boolean {
  return 2 * (Math.min(a.to, b.to) - Math.max(a.from, b.from)) >= Math.max(lengthOf(a), lengthOf(b));
}

/**
 * What is left of `range` outside the others. A short piece of a range that is mostly covered is no stay of its own, but
 * two records that disagree about an end.
 */
export function remainder(range: TimeRange, others: readonly TimeRange[]): TimeRange[] {
  const covering = others.filter((other) => overlaps(other, range)).sort((a, b) => a.from - b.from);
  if (covering.length === 0) return [{ from: range.from, to: range.to }];
  const pieces: TimeRange[] = [];
  let from = range.from;
  for (const other of covering) {
    pieces.push({ from, to: other.from });
    from = Math.max(from, other.to);
  }
  pieces.push({ from, to: range.to });
  return pieces.filter((piece) => lengthOf(piece) > Math.min(ARRIVALS_DIFFER_MS, lengthOf(range) / 2));
}
