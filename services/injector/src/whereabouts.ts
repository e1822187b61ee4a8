import { currentPause } from '@sojourn/accounts';
import {
  audienceOf,
  checkInOf,
  type Delivery,
  type Destination,
  type DestinationOwner,
  deliveries,
  deliveryKey,
  isGroup,
  lacksYes,
  whyClosed,
  whyWithheld,
} from '@sojourn/delivery';
import type { GroupWhereabouts, Whereabouts } from '@sojourn/destinations/port';
import { type VisitRecord, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { PrivacyMask } from '@sojourn/tracking';
import { groupWhereabouts } from './group-whereabouts.ts';
import { FRESH_MS } from './skip-reasons.ts';

/** Enough to reach back past the stops inside one large place. */
const RECENT_VISITS = 20;

/** A check-in by hand has no departure, so it counts only while it is fresh and the latest. */
function isOpen({ leftAt, origin, arrivedAt }: VisitRecord, isLatest: boolean, now: number): boolean {
  return leftAt === null && (origin !== 'manual' || (isLatest && now - arrivedAt <= FRESH_MS));
}

/**
 * The newest open visit whose arrival went to `destination`, or is the delivery `sending`. It is read at each attempt,
 * so a late retry never sets an old place.
 */
export async function whereaboutsFor(
  platform: Pick<Platform, 'store' | 'clock' | 'vault'>,
  user: DestinationOwner,
  destination: Destination,
  sending?: Delivery,
): Promise<Whereabouts | GroupWhereabouts> {
  if (isGroup(user)) return groupWhereabouts(platform, user, destination);
  const { store } = platform;
  const now = platform.clock.now();
  if (user.suspended || currentPause(user, now) || !destination.enabled || !destination.sendsCheckins) return 'unknown';
  const { seenByOthers } = audienceOf(platform, user, destination);
  const recent = await store.values(visits, user.id, {
    where: { origin: { ne: 'trial' }, unannounced: null },
    orderBy: 'arrivedAt',
    descending: true,
    limit: RECENT_VISITS,
  });
  for (const [i, visit] of recent.entries()) {
    if (!isOpen(visit, i === 0, now) || visit.logOnly || whyWithheld(destination, seenByOthers, visit.place)) continue;
    const key = deliveryKey(user.id, visit.id, 'arrival', destination.id);
    const [arrival, place] = await Promise.all([
      store.get(deliveries, user.id, key),
      store.get(places, user.id, visit.place.id),
    ]);
    const hasGone = arrival?.state === 'sent' || arrival?.state === 'unknown';
    const isGoing = arrival?.state === 'waiting' && (key === sending?.id || arrival.lease !== undefined);
    if (!(hasGone || isGoing) || whyClosed(place) || (seenByOthers && lacksYes(visit, arrival))) continue;
    if (!visit.place.kind || !(await PrivacyMask.load(store, user)).hidesVisit(visit)) return checkInOf(user, visit);
  }
  return 'away';
}
