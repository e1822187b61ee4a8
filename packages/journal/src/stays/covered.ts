import { isVisitAtTime, REPORTED_WITHIN_MS, type Stay } from '@sojourn/core/detection';
import { distanceMetres } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import type { Transaction } from '@sojourn/store';
import { deletedDuring } from '../deleted-visits.ts';
import { foundDuring } from '../found-times.ts';
import { type VisitRecord, visits } from '../tables.ts';
import { isInGap } from '../time-spent.ts';

/** A file's check-in from further off than this was made elsewhere, whatever its time. */
const SAME_VENUE_METRES = 250;

/** As far as a stay reaches from its centre. */
export const SAME_SPOT_METRES = 100;

/** Whether the visit or question was made of this stay, or is a check-in with no end that was made during it. */
export function isVisitOfStay(visit: VisitRecord, stay: Stay): boolean {
  const { origin, place, spot, arrivedAt, dwellEndedAt, leftAt } = visit;
  const isNear = spot
    ? Math.min(distanceMetres(spot, stay), distanceMetres(place, stay)) <= SAME_SPOT_METRES
    : place.kind === 'venue' &&
      origin === 'imported' &&
      leftAt === null &&
      distanceMetres(place, stay) <= SAME_VENUE_METRES;
  // An open visit claims only its start, or a later stay at that spot would pass for the same one.
  const until = leftAt ?? (origin === 'detected' ? dwellEndedAt : arrivedAt + REPORTED_WITHIN_MS);
  return isNear && stay.from <= until && stay.to >= Math.min(arrivedAt, dwellEndedAt);
}

function covers(visit: VisitRecord, stay: Stay): boolean {
  const { status, origin, place, spot, arrivedAt, leftAt } = visit;
  if (status !== 'checked-in' || origin === 'trial') return false;
  if (isInGap(visit, stay)) return false;
  if (spot && (leftAt === null || isVisitOfStay(visit, stay))) return isVisitOfStay(visit, stay);
  const time: TimeRange = { from: arrivedAt, to: leftAt ?? arrivedAt + REPORTED_WITHIN_MS };
  const namesIt = place.kind === 'venue' && (origin !== 'imported' || distanceMetres(place, stay) <= SAME_VENUE_METRES);
  if (namesIt) return isVisitAtTime(stay, time);
  return 2 * (Math.min(stay.to, time.to) - Math.max(stay.from, time.from)) >= stay.to - stay.from;
}

/** Whether the stay's time is that of a standing visit, or of a visit or stay that the user deleted or trimmed. */
export async function isCovered(transaction: Transaction, userId: string, stay: Stay): Promise<boolean> {
  const where = { arrivedAt: { lt: stay.to }, endsAt: { gte: stay.from - REPORTED_WITHIN_MS } };
  const [standing, deleted, found] = await Promise.all([
    transaction.valuesWithUnsaved(visits, userId, { where, orderBy: 'arrivedAt' }),
    deletedDuring(transaction, userId, stay),
    foundDuring(transaction, userId, stay),
  ]);
  const trimmed = found.filter(({ visit: { place, spot = place } }) => distanceMetres(spot, stay) <= SAME_VENUE_METRES);
  return (
    standing.some((visit) => covers(visit, stay)) || [...deleted, ...trimmed].some((time) => isVisitAtTime(stay, time))
  );
}
