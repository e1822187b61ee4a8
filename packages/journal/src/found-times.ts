import { mergeRanges, type TimeRange } from '@sojourn/core/time';
import type { Query, Store } from '@sojourn/store';
import { type VisitField, type VisitRecord, visits } from './tables.ts';
import { timeOfVisit } from './visits.ts';

/** A time that an edited visit still stands for, though the user may have cut it away. */
export interface FoundTime extends TimeRange {
  visit: VisitRecord;
}

/** What to keep as `foundTimes` when the visit's times change. Typed times are left out, as they may be a slip. */
export function foundTimesOf(visit: VisitRecord, now: number): TimeRange[] {
  const { foundTimes, origin, late, corrected } = visit;
  const time = timeOfVisit(visit, now);
  if (origin === 'manual' && late) return foundTimes ?? [];
  // Where only the arrival was changed, the visit may have gone on since.
  const longer = corrected?.includes('leftAt') ? undefined : withFoundEnd(visit, time.to);
  return longer?.foundTimes ?? foundTimes ?? [time];
}

/** For a visit whose times the user has changed, when the fixes show that it went on until `leftAt`. */
export function withFoundEnd(visit: VisitRecord, leftAt: number): VisitRecord | undefined {
  const { foundTimes = [] } = visit;
  const from = foundTimes.at(-1)?.to ?? Infinity;
  return leftAt > from ? { ...visit, foundTimes: mergeRanges([...foundTimes, { from, to: leftAt }]) } : undefined;
}

export function editedAround({ from, to }: TimeRange): Query<VisitField> {
  return { where: { foundTo: { gte: from }, foundFrom: { lte: to } }, orderBy: 'foundTo' };
}

export function foundWithin(edited: VisitRecord[], range: TimeRange): FoundTime[] {
  return edited
    .flatMap((visit) => visit.foundTimes?.map((time) => ({ ...time, visit })) ?? [])
    .filter(({ from, to }) => from <= range.to && to >= range.from);
}

/** Whatever adds a visit or a stay asks this first, so as not to bring back what was merged or trimmed away. */
export async function foundDuring(store: Store, userId: string, range: TimeRange): Promise<FoundTime[]> {
  return foundWithin(await store.values(visits, userId, editedAround(range)), range);
}
