import type { Place } from '@sojourn/core/place';
import type { Platform } from '../platform.ts';
import { wakeAfterChange } from '../tracking/wake.ts';
import { requireRoom } from '../users/caps.ts';
import type { User } from '../users/tables.ts';
import { changingPlaces, requirePlace } from './places.ts';
import { places } from './tables.ts';

export async function addPlaces(platform: Platform, user: User, added: Place[]): Promise<void> {
  const { store } = platform;
  await requireRoom(store, user, { what: 'places', table: places, adding: added.length });
  await changingPlaces(store, user.id, () =>
    Promise.all(added.map((place) => store.insert(places, user.id, place.id, place))),
  );
  await wakeAfterChange(platform, user.id);
}

/** The same name within about a metre. */
function identityOf({ name, lat, lon }: Place): string {
  return `${lat.toFixed(5)} ${lon.toFixed(5)} ${name.toLowerCase()}`;
}

/** Adds, and gives, those that the user does not have yet. */
export async function addNewPlaces(platform: Platform, user: User, offered: Place[]): Promise<Place[]> {
  const known = new Set((await platform.store.all(places, user.id)).map(identityOf));
  const added = offered.filter((place) => known.size < known.add(identityOf(place)).size);
  await addPlaces(platform, user, added);
  return added;
}

/** Changes places, or deletes those for which `change` gives null. Where one is missing or refused, none changes. */
export async function editPlaces(
  platform: Platform,
  userId: string,
  ids: string[],
  change: (place: Place) => Place | null,
): Promise<Place[]> {
  const { store } = platform;
  const found = await Promise.all(ids.map((id) => requirePlace(store, userId, id)));
  for (const place of found) change(place);
  const edited = await changingPlaces(store, userId, () =>
    Promise.all([...new Set(ids)].map((id) => store.update(places, userId, id, (place) => place && change(place)))),
  );
  await wakeAfterChange(platform, userId, { timer: true });
  return edited.filter((place) => place !== undefined);
}
