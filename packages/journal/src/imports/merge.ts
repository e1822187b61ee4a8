import type { Rules } from '@sojourn/core/detection';
import { distanceMetres, type Position } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import type { VisitRecord } from '../tables.ts';
import { type Entry, isNear, sharesHalfOfBoth } from './entries.ts';
import type { JournalWindow } from './journal-window.ts';
import type { Write } from './writes.ts';

export const DELETED = 'deleted earlier';
const SAME_SPOT_METRES = 25;

/** What it takes to merge entries into the user's journal. */
export interface Merge extends Write {
  rules: Rules;
  journal: JournalWindow;
  /** Those of this transaction. */
  entries: Entry[];
}

/**
 * Whether the entry and `other` cannot both stand. A file may state visits inside one another, such as a shop in a
 * centre, so what it gave itself competes only where it tells of the same stay.
 */
export function competes(
  { importId }: Merge,
  entry: Entry,
  other: TimeRange & Position & { importId?: string },
): boolean {
  if (entry.source === 'detected' || other.importId !== importId) return true;
  return distanceMetres(entry, other) <= SAME_SPOT_METRES || (isNear(entry, other) && sharesHalfOfBoth(entry, other));
}

/** An imported check-in that nothing has given an end. */
export function lacksTimes({ origin, leftAt, corrected = [] }: VisitRecord): boolean {
  return origin === 'imported' && leftAt === null && corrected.every((field) => field === 'place');
}

/** Its `dwellEndedAt` remains the moment of the check-in. */
export function withTimes(visit: VisitRecord, { from, to }: TimeRange): VisitRecord {
  return { ...visit, arrivedAt: Math.min(from, visit.arrivedAt), leftAt: Math.max(to, visit.arrivedAt) };
}

/** Stores a change to a visit that was there, and notes it for undoing if the visit is not this import's own. */
export function amend(merge: Merge, visit: VisitRecord, what: { note?: string; gaveTimes?: boolean }): Promise<void> {
  const { importId, journal } = merge;
  if (visit.importId === importId) return journal.putVisit(visit);
  merge.count('amended');
  return journal.putVisit({ ...visit, amendments: [...(visit.amendments ?? []), { importId, ...what }] });
}
