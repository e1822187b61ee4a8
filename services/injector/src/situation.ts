import type { User } from '@sojourn/accounts/users/tables';
import { getUser } from '@sojourn/accounts/users/users';
import type { Place } from '@sojourn/core/geo/place';
import { readControls } from '@sojourn/delivery/controls';
import { audienceOf } from '@sojourn/delivery/destinations/audience';
import { accountStamp } from '@sojourn/delivery/destinations/connection';
import { deliveryKey } from '@sojourn/delivery/keys';
import { type Controls, type Delivery, type Destination, deliveries, destinations } from '@sojourn/delivery/tables';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Kind } from '@sojourn/destinations/port';
import type { VisitRecord } from '@sojourn/journal/tables';
import { getVisit } from '@sojourn/journal/visits';
import { places } from '@sojourn/places/tables';
import type { Platform } from '@sojourn/platform/platform';
import type { Row } from '@sojourn/store/table';

/** All that decides what happens to a delivery next. */
export interface Situation {
  delivery: Delivery;
  kind: Kind;
  user: User;
  /** Undefined once deleted, like the visit. */
  destination: Destination | undefined;
  /** To compare with the delivery's `sentTo`. */
  account: string | undefined;
  visit: VisitRecord | undefined;
  /** The places that the post could give away, as they are now: its own, and the visit's after a correction. */
  places: (Place | undefined)[];
  seenByOthers: boolean;
  /** The arrival that a departure or correction follows, or the delivery that a question is about. */
  leader: Delivery | undefined;
  controls: Controls;
}

export function isFollower({ post }: Delivery): boolean {
  return post.event === 'departure' || post.event === 'correction';
}

export function arrivalKeyOf(userId: string, delivery: Delivery): string {
  const { id, visitId, destination } = delivery;
  return isFollower(delivery) && visitId ? deliveryKey(userId, visitId, 'arrival', destination.id) : id;
}

/** Undefined where the user has been deleted. Every read is keyed, so a burst of deliveries shares its round trips. */
export async function readSituation(platform: Platform, row: Row<Delivery>): Promise<Situation | undefined> {
  const { store } = platform;
  const { owner, value: delivery } = row;
  const leaderKey = isFollower(delivery) ? arrivalKeyOf(owner, delivery) : delivery.asksAbout;
  const placeId = delivery.post.checkIn?.place.id ?? delivery.namedPlaceId;
  const [user, destination, visit, leader, controls, place] = await Promise.all([
    getUser(store, owner),
    store.get(destinations, owner, delivery.destination.id),
    delivery.visitId === null ? undefined : getVisit(store, owner, delivery.visitId),
    leaderKey === undefined ? undefined : store.get(deliveries, owner, leaderKey),
    readControls(store),
    placeId === undefined ? undefined : store.get(places, owner, placeId),
  ]);
  if (!user) return undefined;
  const seenByOthers = !destination || audienceOf(platform, user, destination).seenByOthers;
  const movedTo =
    visit && placeId && visit.place.id !== placeId ? await store.get(places, owner, visit.place.id) : undefined;
  const kind = KINDS[delivery.destination.kind];
  const account = destination && accountStamp(platform, owner, destination);
  return {
    delivery,
    kind,
    user,
    destination,
    account,
    visit,
    places: [place, movedTo],
    seenByOthers,
    leader,
    controls,
  };
}
