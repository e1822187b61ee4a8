import { getUser, sessions } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import {
  accountStamp,
  audienceOf,
  type Controls,
  type Delivery,
  type Destination,
  type DestinationOwner,
  deliveries,
  deliveryKey,
  destinations,
  getOwner,
  isGroup,
  readControls,
  venueNamedBy,
} from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Kind } from '@sojourn/destinations/port';
import { getVisit, type VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { PrivacyMask } from '@sojourn/tracking';
import { type NewsStanding, readNewsStanding } from './news.ts';

/** All that decides what happens to a delivery next. */
export interface DeliveryContext {
  delivery: Delivery;
  kind: Kind;
  owner: DestinationOwner;
  /** Set where the post is about a member of a group. It then has no visit, places or mask. */
  news: NewsStanding | undefined;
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
  /** What a departure or correction follows, or the delivery that a question is about. */
  parent: Delivery | undefined;
  controls: Controls;
}

export function followsArrival({ post }: Delivery): boolean {
  return post.event === 'departure' || post.event === 'correction';
}

export function arrivalKeyOf(ownerId: string, delivery: Delivery): string {
  const { id, destination, post } = delivery;
  const visitId = delivery.visitId ?? post.checkIn?.id;
  return followsArrival(delivery) && visitId ? deliveryKey(ownerId, visitId, 'arrival', destination.id) : id;
}

/** The delivery that must have its turn first. A person's correction moves their departure, so it follows that. */
export function earlierKeyOf(ownerId: string, delivery: Delivery): string | undefined {
  const { event, checkIn, news } = delivery.post;
  const isOfDeparture = news && checkIn && event === 'correction';
  if (isOfDeparture) return deliveryKey(ownerId, checkIn.id, 'departure', delivery.destination.id);
  const key = followsArrival(delivery) ? arrivalKeyOf(ownerId, delivery) : undefined;
  return key === delivery.id ? undefined : key;
}

/** Undefined where the owner has been deleted. Every read is by key, so a burst shares its round trips. */
export async function readDeliveryContext(
  platform: Pick<Platform, 'store' | 'vault' | 'config' | 'clock' | 'guard'>,
  ownerId: string,
  delivery: Delivery,
): Promise<DeliveryContext | undefined> {
  const { store } = platform;
  const parentKey = earlierKeyOf(ownerId, delivery) ?? delivery.asksAbout;
  const placeId = delivery.post.news ? undefined : (delivery.post.checkIn?.place.id ?? delivery.namedPlaceId);
  const [user, destination, visit, parent, controls, place] = await Promise.all([
    getUser(store, ownerId),
    store.get(destinations, ownerId, delivery.destination.id),
    delivery.visitId === null ? undefined : getVisit(store, ownerId, delivery.visitId),
    parentKey === undefined ? undefined : store.get(deliveries, ownerId, parentKey),
    readControls(store),
    placeId === undefined ? undefined : store.get(places, ownerId, placeId),
  ]);
  const owner = user ?? (await getOwner(store, ownerId, destination));
  if (!owner) return undefined;
  const seenByOthers = !destination || audienceOf(platform, owner, destination).seenByOthers;
  const movedTo =
    visit && placeId && visit.place.id !== placeId ? await store.get(places, ownerId, visit.place.id) : undefined;
  const news = await readNewsStanding(platform, owner, destination, delivery);
  const mask =
    !isGroup(owner) && (visit?.place.kind || venueNamedBy(delivery)) ? await PrivacyMask.load(store, owner) : undefined;
  const sessionId = destination?.sessionId;
  const isSignedOut =
    !!sessionId && ((await store.get(sessions, ownerId, sessionId))?.expiresAt ?? 0) <= platform.clock.now();
  const kind = KINDS[delivery.destination.kind];
  const account = destination && accountStamp(platform, owner, destination);
  return {
    delivery: news?.delivery ?? delivery,
    kind,
    owner,
    news,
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
