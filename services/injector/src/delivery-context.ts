import { getUser, sessions, type User } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import {
  accountStamp,
  audienceOf,
  type Controls,
  type Delivery,
  type Destination,
  deliveries,
  deliveryKey,
  destinations,
  readControls,
  venueNamedBy,
} from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Kind } from '@sojourn/destinations/port';
import { getVisit, type VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { PrivacyMask } from '@sojourn/tracking';

/** All that decides what happens to a delivery next. */
export interface DeliveryContext {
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
  /** Loaded only where a venue is involved. */
  mask: PrivacyMask | undefined;
  /** The destination is a browser whose session has ended. */
  isSignedOut: boolean;
  seenByOthers: boolean;
  /** The arrival that a departure or correction follows, or the delivery that a question is about. */
  parent: Delivery | undefined;
  controls: Controls;
}

export function followsArrival({ post }: Delivery): boolean {
  return post.event === 'departure' || post.event === 'correction';
}

export function arrivalKeyOf(userId: string, delivery: Delivery): string {
  const { id, visitId, destination } = delivery;
  return followsArrival(delivery) && visitId ? deliveryKey(userId, visitId, 'arrival', destination.id) : id;
}

/** The venue that a post's own words or data give away. */
/** Undefined where the user has been deleted. Every read is by key, so a burst shares its round trips. */
export async function readDeliveryContext(
  platform: Pick<Platform, 'store' | 'vault' | 'config' | 'clock' | 'guard'>,
  owner: string,
  delivery: Delivery,
): Promise<DeliveryContext | undefined> {
  const { store } = platform;
  const parentKey = followsArrival(delivery) ? arrivalKeyOf(owner, delivery) : delivery.asksAbout;
  const placeId = delivery.post.checkIn?.place.id ?? delivery.namedPlaceId;
  const [user, destination, visit, parent, controls, place] = await Promise.all([
    getUser(store, owner),
    store.get(destinations, owner, delivery.destination.id),
    delivery.visitId === null ? undefined : getVisit(store, owner, delivery.visitId),
    parentKey === undefined ? undefined : store.get(deliveries, owner, parentKey),
    readControls(store),
    placeId === undefined ? undefined : store.get(places, owner, placeId),
  ]);
  if (!user) return undefined;
  const seenByOthers = !destination || audienceOf(platform, user, destination).seenByOthers;
  const movedTo =
    visit && placeId && visit.place.id !== placeId ? await store.get(places, owner, visit.place.id) : undefined;
  const mask = visit?.place.kind || venueNamedBy(delivery) ? await PrivacyMask.load(store, user) : undefined;
  const sessionId = destination?.sessionId;
  const isSignedOut =
    !!sessionId && ((await store.get(sessions, owner, sessionId))?.expiresAt ?? 0) <= platform.clock.now();
  const kind = KINDS[delivery.destination.kind];
  const account = destination && accountStamp(platform, user, destination);
  return {
    delivery,
    kind,
    user,
    destination,
    account,
    visit,
    places: [place, movedTo],
    mask,
    isSignedOut,
    seenByOthers,
    parent,
    controls,
  };
}
