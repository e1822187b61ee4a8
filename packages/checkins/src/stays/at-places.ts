import type { User } from '@sojourn/accounts';
import { REPORTED_WITHIN_MS, type Rules, type TrackState } from '@sojourn/core/detection';
import type { Place, Position } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { timeOfVisit, type VisitRecord } from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import { isStayAt, placesOnGround, visitsAround } from './same-stay.ts';
import { endVisit } from './times.ts';

/** The standing visit at a venue that a check-in at the place, for that time, would double. */
export async function venueVisitAt(
  { store, clock }: InTransaction,
  userId: string,
  place: Place,
  { from, to }: TimeRange,
): Promise<VisitRecord | undefined> {
  const around = await visitsAround(store, userId, { from: from - REPORTED_WITHIN_MS, to });
  return around.findLast(
    (visit) =>
      visit.status === 'checked-in' &&
      isStayAt(visit, place) &&
      visit.arrivedAt <= to &&
      (visit.leftAt ?? timeOfVisit(visit, clock.now()).to + 1) > from,
  );
}

/** Whether a visit is open at a place on that ground, so that a stay there has not ended but run into it. */
export function isVisitingGround({ visits }: TrackState, rules: Rules, spot: Position): boolean {
  return placesOnGround(rules, spot).some(({ id }) => visits.some(({ placeId }) => placeId === id));
}

/** Leaving a place ends the visit that took the place of its check-in. */
export async function leavePlace(
  transaction: InTransaction,
  user: User,
  place: Place,
  { leftAt, uncertain }: { leftAt: number; uncertain: boolean },
): Promise<void> {
  const visit = await venueVisitAt(transaction, user.id, place, { from: leftAt, to: leftAt });
  if (visit?.leftAt === null) await endVisit(transaction, user, visit, leftAt, uncertain);
}
