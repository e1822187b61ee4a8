import { nightsOf, SECOND, splitByLocalDay } from '@sojourn/core/time';
import { type Span, tagKeys } from '@sojourn/store';
import { nightSpan } from '@sojourn/tracking';
import type { VisitRecord } from '../tables.ts';
import { timeSpent } from '../time-spent.ts';

/** A visit's time by local day. It is in whole seconds, so that days add up to their month exactly. */
export function timeSpans(visit: VisitRecord, now: number): Span[] {
  return timeSpent(visit, now).flatMap((spent) =>
    splitByLocalDay(spent, visit.place.timeZone).map(
      ({ day, from, to }): Span => [day, Math.round(from / SECOND), Math.round(to / SECOND), spent.estimated ? 1 : 0],
    ),
  );
}

export function nightSpans(visit: VisitRecord, now: number): Span[] {
  return timeSpent(visit, now).flatMap((spent) => nightsOf(spent, visit.place.timeZone).map(nightSpan));
}

/** Visits that agree in this have the same tags, whatever their place's are at present. */
export function taggingOf(placeId: string, ownTags?: string[]): string {
  return `${placeId}${tagKeys(ownTags) ?? ''}`;
}
