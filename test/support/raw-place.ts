import { places } from '@sojourn/places';
import { tracks } from '@sojourn/tracking';

/** Stores a place that the API would refuse. Rewriting the track makes the processor read the places again. */
export async function storeRawPlace(store, userId, place, table = places) {
  await store.put(table, userId, place.id, place);
  await store.update(tracks, userId, userId, (track) => track);
}

/** Every fix of the user then fails, until the place `damaged` is removed. */
export const storeDamagedPlace = (store, userId) =>
  storeRawPlace(store, userId, { id: 'damaged', polygon: 7 }, { ...places, derived: {} });
