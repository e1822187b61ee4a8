import type { User } from '@sojourn/accounts';
import type { Position } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { type VisibleStay, type VisitRecord, visibleStays, visits } from '@sojourn/journal';
import { timeZoneOf } from '@sojourn/places/build-place';
import type { StoreAndClock } from '@sojourn/platform';
import type { PrivacyMask } from '@sojourn/tracking';
import { visitsMatching } from '../visits/filter.ts';

const VISITS_AT_ONCE = 200;

/** A visit or a stay. A check-in whose end is unknown takes no time. */
export type Entry = TimeRange &
  Position & { timeZone: string } & ({ kind: 'visit'; visit: VisitRecord } | { kind: 'stay'; stay: VisibleStay });

function visitEntry(visit: VisitRecord, now: number): Entry {
  const { arrivedAt: from, leftAt, origin, place, spot = place } = visit;
  const to = leftAt ?? (origin === 'detected' ? Math.max(from, now) : from);
  return { kind: 'visit', visit, from, to, lat: spot.lat, lon: spot.lon, timeZone: place.timeZone };
}

function stayEntry(stay: VisibleStay): Entry {
  const { from, to, lat, lon } = stay;
  return { kind: 'stay', stay, from, to, lat, lon, timeZone: timeZoneOf(stay) };
}

/** A question about a stay is no visit: the stay stands for that time. */
function isShown(mask: PrivacyMask, visit: VisitRecord): boolean {
  return !mask.hidesVisit(visit) && (visit.place.kind !== 'venue' || visit.status === 'checked-in');
}

/** The visits and stays that began before `to` and last to `from` or later, by their starts. */
export async function readEntries(
  context: StoreAndClock,
  user: User,
  mask: PrivacyMask,
  range: Partial<TimeRange>,
  { limit = Infinity, earliestFirst = true } = {},
): Promise<Entry[]> {
  const now = context.clock.now();
  const entries = (await visibleStays(context, user, range, { limit, earliestFirst })).map(stayEntry);
  const wanted = entries.length + limit;
  for await (const rows of context.store.pages(visits, user.id, {
    where: visitsMatching(range, now),
    orderBy: 'arrivedAt',
    descending: !earliestFirst,
    limit: Math.min(limit + 20, VISITS_AT_ONCE),
  })) {
    entries.push(...rows.flatMap(({ value }) => (isShown(mask, value) ? visitEntry(value, now) : [])));
    if (entries.length >= wanted) break;
  }
  return entries.sort((a, b) => (earliestFirst ? a.from - b.from : b.from - a.from)).slice(0, limit);
}
