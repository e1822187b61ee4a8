import type { User } from '@sojourn/accounts';
import { END_OF_TIME, type TimeRange } from '@sojourn/core/time';
import { type VisitField, type VisitRecord, visitsFound, visitsTagged } from '@sojourn/journal';
import { tagName } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import type { Where } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import { id, label } from '../http/schemas.ts';
import { journalFilter, periodOf } from '../journal/filter.ts';

export const visitFilter = z.object({
  ...journalFilter.shape,
  placeId: id.optional().describe('Of a place or a venue.'),
  tag: tagName.optional().describe('Of the visit, or of its place or venue.'),
  category: label.optional(),
});

type Filter = z.infer<typeof visitFilter>;

export function visitsMatching(
  { from, to, placeId }: Partial<TimeRange> & { placeId?: string },
  now: number,
): Where<VisitField> {
  // A visit that is still going on has lasted until now, and no longer.
  const isAhead = from !== undefined && from > now;
  return { placeId, arrivedAt: { lt: to }, endsAt: { gte: from, lt: isAhead ? END_OF_TIME : undefined } };
}

function timeOf({ arrivedAt, leftAt, origin }: VisitRecord, now: number): TimeRange {
  return { from: arrivedAt, to: leftAt ?? (origin === 'detected' ? Math.max(now, arrivedAt) : arrivedAt) };
}

/** One query of the visits, and a test for what no query can tell: what is private, and each visit's own date. */
export async function visitSelection(
  { store, clock }: StoreAndClock,
  user: User,
  filter: Filter,
): Promise<{ where: Where<VisitField>; isShown: (visit: VisitRecord) => boolean }> {
  const { placeId, search, tag, town, country, category } = filter;
  const [now, { range, holds }] = [clock.now(), periodOf(filter)];
  const [mask, ...and] = await Promise.all([
    PrivacyMask.forQueries(store, user),
    visitsFound(store, user.id, search),
    visitsTagged(store, user.id, tag),
  ]);
  return {
    where: { ...visitsMatching({ ...range, placeId }, now), town, country, category, and },
    isShown: (visit) => !mask.hidesVisit(visit) && holds(timeOf(visit, now), visit.place.timeZone),
  };
}
