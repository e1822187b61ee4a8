import { placesNear, type Rules } from '@sojourn/core/detection';
import { metresOutside, type Place, type Position, reachMetres } from '@sojourn/core/geo';
import { DAY, type TimeRange } from '@sojourn/core/time';
import { type VisitRecord, visits } from '@sojourn/journal';
import type { Transaction } from '@sojourn/store';

/** A larger place, such as a campus, holds venues rather than being one, and so checks in apart from them. */
const WIDEST_VENUE_METRES = 250;
/** Keeps each search to the newest part of the index. */
const LONGEST_STAY_MS = 60 * DAY;

/** The check-ins, other standing visits and questions that may touch the range, earliest first. */
export async function visitsAround(store: Transaction, userId: string, range: TimeRange): Promise<VisitRecord[]> {
  const where = { arrivedAt: { gte: range.from - LONGEST_STAY_MS, lte: range.to }, endsAt: { gte: range.from } };
  const found = await store.valuesWithUnsaved(visits, userId, { where, orderBy: 'arrivedAt' });
  return found
    .filter(({ status, origin }) => origin !== 'trial' && (status === 'checked-in' || status === 'asking'))
    .sort((a, b) => a.arrivedAt - b.arrivedAt);
}

/** Whether a check-in at the place and one at a venue, made from `spot`, would be of the same stay. */
export function isSameGround(place: Place, spot: Position): boolean {
  return place.mode !== 'private' && reachMetres(place) <= WIDEST_VENUE_METRES && metresOutside(place, spot) <= 0;
}

export function placesOnGround(rules: Rules, spot: Position): Place[] {
  return placesNear(rules, spot).filter((place) => isSameGround(place, spot));
}

/** Whether a visit that no place's dwell made stands where the place is. */
export function isStayAt({ place: visited, spot }: VisitRecord, place: Place): boolean {
  if (spot) return visited.id === place.id || isSameGround(place, spot);
  return visited.kind === 'venue' && isSameGround(place, visited);
}

/** Whether the visit is at a venue and never was a place's, so that it tells nothing about places. */
export function isElsewhere({ place, spot, corrected }: VisitRecord): boolean {
  return place.kind === 'venue' && (spot !== undefined || !corrected?.includes('place'));
}
