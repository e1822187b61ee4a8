import type { Place } from '@sojourn/core/geo';
import { changeDestination, destinations } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { type OwnVenue, ownVenues } from '@sojourn/venues';
import { changePlaces, insertPlaces } from './place-edits.ts';

/** It opts the place in nowhere. */
async function confirmSwarmVenue(store: Store, userId: string, placeId: string, venue: OwnVenue): Promise<void> {
  if (venue.swarmId === undefined) return;
  const confirmed = { [placeId]: { id: venue.swarmId, name: venue.name } };
  for (const { id, kind } of await store.all(destinations, userId)) {
    if (kind !== 'swarm') continue;
    await changeDestination(store, userId, id, (found) => ({ ...found, venues: { ...found.venues, ...confirmed } }));
  }
}

/** The place replaces the venue, and takes over its visits. A private one only hides them. */
export async function makePlaceOfVenue(
  platform: Platform,
  userId: string,
  venueId: string,
  build: (venue: OwnVenue) => Place,
): Promise<Place> {
  const [made] = await changePlaces(platform, userId, async (store, user) => {
    const venue = await store.require(ownVenues, userId, venueId, 'venue');
    if ((await PrivacyMask.load(store, user)).hidesStay(venue)) throw new NotFoundError('venue');
    const place = build(venue);
    const written = await insertPlaces(store, user, [place]);
    if (place.mode === 'private') return written;
    await store.remove(ownVenues, userId, venueId);
    await confirmSwarmVenue(store, userId, place.id, venue);
    return { ...written, venueId };
  });
  return made as Place;
}
