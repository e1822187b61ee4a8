import type { Place } from '@sojourn/core/geo';
import { changeDestination, destinations } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import { type OwnVenue, ownVenues } from '@sojourn/venues';
import { changePlaces, insertPlaces } from './place-edits.ts';
import { forgetVenues } from './unvisited-venues.ts';

/** Each destination takes the place for whichever of its own venues the user's venue was. It is opted in nowhere. */
async function passOnVenue(store: Store, userId: string, venue: OwnVenue, placeId: string): Promise<void> {
  for (const { id, kind, venues } of await store.all(destinations, userId)) {
    const knownId = KINDS[kind].venueIdOf?.(venue);
    const known = venues[venue.id] ?? (knownId ? { id: knownId, name: venue.name } : undefined);
    if (known)
      await changeDestination(store, userId, id, (found) => ({
        ...found,
        venues: { ...found.venues, [placeId]: known },
      }));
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
    await passOnVenue(store, userId, venue, place.id);
    await forgetVenues(store, userId, [venueId]);
    return { ...written, venueId };
  });
  return made as Place;
}
