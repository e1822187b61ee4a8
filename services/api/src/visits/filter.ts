import type { User } from '@sojourn/accounts';
import { DAY, END_OF_TIME, localDate, WIDEST_OFFSET_MS } from '@sojourn/core/time';
import type { VisitField, VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { type Store, searchText, type Where } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { z } from 'zod';
import { id, timeIn } from '../http/schemas.ts';

export const visitFilter = z.object({
  from: timeIn.optional().describe('Only visits that last to this time or later.'),
  to: timeIn.optional().describe('Only visits that began before this time.'),
  day: z.iso
    .date({ error: 'must be a date such as 2026-03-04' })
    .optional()
    .describe('Only visits that touch this date, each in its own place’s zone.'),
  placeId: id.optional().describe('Of a place or a venue.'),
  search: z.string().max(200).optional().describe('Part of the note, or of the name then or now, in any letter case.'),
});

type Filter = z.infer<typeof visitFilter>;

export function visitsMatching(
  { from, to, placeId }: Pick<Filter, 'from' | 'to' | 'placeId'>,
  now: number,
): Where<VisitField> {
  // A visit that is still going on has lasted until now, and no longer.
  const isAhead = from !== undefined && from > now;
  return { placeId, arrivedAt: { lt: to }, endsAt: { gte: from, lt: isAhead ? END_OF_TIME : undefined } };
}

/** A visit holds the name that its place had at the time, so today's names are looked up among the places. */
async function visitsNamed(store: Store, userId: string, search = ''): Promise<Where<VisitField>> {
  const contains = searchText(search);
  if (!contains) return {};
  const named = (await store.all(places, userId)).filter(({ name }) => searchText(name).includes(contains));
  const byOldName = { searchText: { contains } };
  return named.length === 0 ? byOldName : { or: [byOldName, { placeId: { in: named.map((place) => place.id) } }] };
}

/** Narrows the range to the time in which it is `day` somewhere. */
function rangeOf({ from, to, day }: Filter): Pick<Filter, 'from' | 'to'> {
  if (day === undefined) return { from, to };
  const [first, last] = [Date.parse(day) - WIDEST_OFFSET_MS, Date.parse(day) + DAY + WIDEST_OFFSET_MS];
  return { from: Math.max(from ?? first, first), to: Math.min(to ?? last, last) };
}

function touchesDay({ arrivedAt, leftAt, origin, place }: VisitRecord, day: string, now: number): boolean {
  const endedAt = leftAt ?? (origin === 'detected' ? Math.max(now, arrivedAt) : arrivedAt);
  return localDate(arrivedAt, place.timeZone) <= day && day <= localDate(endedAt, place.timeZone);
}

/** One query of the visits, and a test for what no query can tell: what is private, and each visit's own date. */
export async function visitSelection(
  { store, clock }: StoreAndClock,
  user: User,
  filter: Filter,
): Promise<{ where: Where<VisitField>; isShown: (visit: VisitRecord) => boolean }> {
  const { day, placeId, search } = filter;
  const now = clock.now();
  const [named, mask] = await Promise.all([visitsNamed(store, user.id, search), PrivacyMask.load(store, user)]);
  return {
    where: { ...visitsMatching({ ...rangeOf(filter), placeId }, now), ...named },
    isShown: (visit) => !mask.hidesVisit(visit) && (day === undefined || touchesDay(visit, day, now)),
  };
}
