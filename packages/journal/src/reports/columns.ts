import { localDay } from '@sojourn/core/time';
import { localityKey } from '@sojourn/venues/towns';
import type { VisitRecord } from '../tables.ts';
import { nightSpans, taggingOf, timeSpans } from './spans.ts';

/**
 * The derived columns of visits that reports add up. Every write computes them, so they cannot fall out of step. A change
 * to one, or to `timeSpent`, needs a migration.
 */
export const REPORT_COLUMNS = {
  // With no departure, a visit has no time to store.
  time: (visit: VisitRecord) => timeSpans(visit, visit.arrivedAt),
  nights: (visit: VisitRecord) => nightSpans(visit, visit.arrivedAt),
  firstDay: ({ arrivedAt, place }: VisitRecord) => localDay(arrivedAt, place.timeZone),
  lastDay: ({ arrivedAt, leftAt, place }: VisitRecord) => localDay(leftAt ?? arrivedAt, place.timeZone),
  tagging: ({ place, tags }: VisitRecord) => taggingOf(place.id, tags),
  locality: ({ place }: VisitRecord) => localityKey(place),
  placeKind: ({ place }: VisitRecord) => place.kind ?? null,
  lat: ({ place }: VisitRecord) => place.lat,
  lon: ({ place }: VisitRecord) => place.lon,
  spotLat: ({ spot }: VisitRecord) => spot?.lat ?? null,
};
