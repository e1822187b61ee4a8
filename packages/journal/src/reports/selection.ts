import type { User } from '@sojourn/accounts';
import type { Position } from '@sojourn/core/geo';
import { DAY, dayOfDate, END_OF_TIME, localDay, type TimeRange, WIDEST_OFFSET_MS } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import type { Coverage, CoverageQuery, Store, Where } from '@sojourn/store';
import { PrivacyMask, type StayField, stays } from '@sojourn/tracking';
import { type VisitField, type VisitRecord, visits } from '../tables.ts';
import { nightSpans, timeSpans } from './spans.ts';

/** Days since 1970, both included, on each place's own calendar. */
export interface DayRange {
  firstDay: number;
  lastDay: number;
}

export const ALL_DAYS: DayRange = { firstDay: dayOfDate('0000-01-01'), lastDay: dayOfDate('9999-12-31') };

/** The visits that a report is about. */
export interface Selection {
  store: Store;
  mask: PrivacyMask;
  now: number;
  range: DayRange;
  /** The standing visits that no private place hides, of any time. */
  ever: Where<VisitField>;
  /** Those of them at a time when it is one of the range's days somewhere. */
  around: Where<VisitField>;
  /** Those of them that touch the range in their own zone. */
  within: Where<VisitField>;
  /** Those around the range that are under way. Their time grows, so their rows hold none. */
  underWay: VisitRecord[];
}

/** The time in which it is one of the days somewhere. */
export function timesAround({ firstDay, lastDay }: DayRange): TimeRange {
  return { from: firstDay * DAY - WIDEST_OFFSET_MS, to: (lastDay + 1) * DAY + WIDEST_OFFSET_MS };
}

async function hiddenVisits(store: Store, mask: PrivacyMask): Promise<string[]> {
  const band = mask.latitudes();
  if (!band) return [];
  const where = { placeKind: 'venue', or: [{ lat: band }, { spotLat: band }] };
  const near = await store.groups(visits, mask.user.id, { where, by: ['lat', 'lon', 'spot', 'id'] });
  return near
    .filter(({ spot, ...at }) =>
      mask.hidesVisit({ place: { ...(at as Position), kind: 'venue' }, spot: spot ?? undefined }),
    )
    .map(({ id }) => id);
}

export async function selectVisits(
  { store, clock }: StoreAndClock,
  user: User,
  range: DayRange,
  filters: Where<VisitField>[] = [],
): Promise<Selection> {
  const [now, mask, { from, to }] = [clock.now(), await PrivacyMask.forQueries(store, user), timesAround(range)];
  const shown = { nin: await hiddenVisits(store, mask) };
  const ever = {
    status: 'checked-in',
    origin: { ne: 'trial' },
    id: shown.nin.length > 0 ? shown : undefined,
    and: filters,
  };
  const around = { ...ever, arrivedAt: { lt: to }, endsAt: { gte: from } };
  const underWay = await store.values(visits, user.id, {
    where: { ...around, endsAt: END_OF_TIME },
    orderBy: 'arrivedAt',
  });
  const reaching = underWay.filter(({ place }) => localDay(now, place.timeZone) >= range.firstDay);
  const or = [{ lastDay: { gte: range.firstDay } }, { id: { in: reaching.map(({ id }) => id) } }];
  const within = { ...around, firstDay: { lte: range.lastDay }, or };
  return { store, mask, now, range, ever, around, within, underWay };
}

/** The stays that are kept and that no private place hides: of any time, and those that touch the range. */
export async function selectStays({
  store,
  mask,
  now,
  range,
}: Selection): Promise<Record<'ever' | 'within', Where<StayField>>> {
  const [band, { from, to }] = [mask.latitudes(), timesAround(range)];
  const near = band ? await store.groups(stays, mask.user.id, { where: { lat: band }, by: ['lat', 'id', 'lon'] }) : [];
  const ever = { expiresAt: { gt: now }, id: { nin: near.filter((stay) => mask.hidesStay(stay)).map(({ id }) => id) } };
  const days = { firstDay: { lte: range.lastDay }, lastDay: { gte: range.firstDay } };
  return { ever, within: { ...ever, ...days, from: { lt: to }, to: { gte: from } } };
}

type Column = 'placeId' | 'tagging' | 'category' | 'locality';

/** What a visit's row holds in that column. */
export function cellOf(visit: VisitRecord, column: Column): string | null {
  return visits.derived?.[column](visit) as string | null;
}

/** The seconds or nights that the visits cover, with those under way counted up to now. */
export function measure(
  { store, mask, now, range, around, underWay }: Selection,
  spans: 'time' | 'nights',
  query: Pick<CoverageQuery, 'per' | 'regroup'> & { groupBy?: Column },
): Promise<Coverage[]> {
  const also = underWay.map((visit) => ({
    group: query.groupBy ? cellOf(visit, query.groupBy) : null,
    spans: (spans === 'time' ? timeSpans : nightSpans)(visit, now),
  }));
  return store.coverage(visits, mask.user.id, { ...query, ...range, where: around, spans, also });
}

export interface Time {
  seconds: number;
  estimated: number;
}

export function timeOf({ length, certain }: Pick<Coverage, 'length' | 'certain'> = { length: 0, certain: 0 }): Time {
  // Where visits in two zones overlap, certain time can lie on another day than the one on which it is counted.
  return { seconds: length, estimated: Math.max(0, length - certain) };
}
