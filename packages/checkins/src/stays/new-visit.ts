import type { User } from '@sojourn/accounts';
import type { Stay } from '@sojourn/core/detection';
import type { Position } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import { planDeliveries } from '@sojourn/delivery';
import {
  chooseVenue,
  isVisitOfStay,
  sharesHalfOfBoth,
  storedDuring,
  timeOfVisit,
  type VenueChoice,
  type VisitRecord,
  venueSummary,
  visits,
} from '@sojourn/journal';
import type { InTransaction, Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { type Store, sortableTime } from '@sojourn/store';
import { PrivacyMask, stays, trackForUpdate } from '@sojourn/tracking';
import { keepVenue, type OwnVenue, ownVenues, type VenueDraft } from '@sojourn/venues';

/** Time at a spot is a stay from then on. */
const STAY_DWELL_MS = 5 * MINUTE;

/** A venue that is not yet stored has a `key`. */
export type ChosenVenue = VenueDraft | OwnVenue;

/** Call it before the transaction, which must not wait for a look-up. */
export async function resolveVenue(
  platform: Platform,
  user: User,
  position: Position,
  choice: VenueChoice,
): Promise<ChosenVenue> {
  const venue = await chooseVenue(platform, user, position, choice);
  if ((await PrivacyMask.load(platform.store, user)).hidesStay(venue)) throw new NotFoundError('venue');
  return venue;
}

/** Adds the venue to the user's own. */
export async function keptPlace(store: Store, userId: string, venue: ChosenVenue): Promise<VisitRecord['place']> {
  // One that is the user's already is read again, as it goes with its last visit.
  return venueSummary(
    await ('key' in venue ? keepVenue(store, userId, venue) : store.require(ownVenues, userId, venue.id, 'venue')),
  );
}

/** A name typed twice is one venue, though the stay's centre has drifted in between. */
export function isAtVenue({ place }: VisitRecord, venue: ChosenVenue): boolean {
  return 'key' in venue ? venue.name.toLowerCase() === place.name.toLowerCase() : venue.id === place.id;
}

export function visitOfStay(
  id: string,
  { from, to, lat, lon, isUnderWay }: Stay & { isUnderWay: boolean },
  place: VisitRecord['place'],
  now: number,
): VisitRecord {
  return {
    id,
    status: 'checked-in',
    origin: 'detected',
    number: null,
    place,
    spot: { lat, lon },
    arrivedAt: from,
    dwellEndedAt: Math.min(to, from + STAY_DWELL_MS),
    decidedAt: now,
    recordedAt: now,
    leftAt: isUnderWay ? null : to,
    leftUncertain: false,
    device: null,
    weak: false,
    late: false,
    logOnly: false,
  };
}

/** Stores the visit with the next number and its deliveries, in place of its stay. */
export async function checkIn(transaction: InTransaction, user: User, draft: VisitRecord): Promise<VisitRecord> {
  const { store, clock } = transaction;
  const track = await trackForUpdate(transaction, user.id);
  const late = draft.leftAt !== null;
  const visit: VisitRecord = { ...draft, status: 'checked-in', number: ++track.lastNumber, guesses: undefined, late };
  await store.put(visits, user.id, visit.id, visit);
  const time = timeOfVisit(visit, clock.now());
  for (const stay of await storedDuring(store, user.id, time)) {
    // A file's stays can touch, or lie inside one another.
    if (stay.importId && late && !sharesHalfOfBoth(stay, time)) continue;
    // Reading it by key makes this start over if a place or another name takes the stay meanwhile.
    if (isVisitOfStay(visit, stay)) await store.update(stays, user.id, sortableTime(stay.from), () => null);
  }
  await planDeliveries(transaction, user, visit, 'arrival');
  return visit;
}
