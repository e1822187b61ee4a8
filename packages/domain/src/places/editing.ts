import type { Place } from '@sojourn/core/place';
import type { Store } from '@sojourn/store/store';
import type { Platform } from '../platform.ts';
import { publishInputs } from '../tracking/inputs.ts';
import { requireRoom } from '../users/caps.ts';
import type { User } from '../users/tables.ts';
import { changingPlaces, requirePlace } from './places.ts';
import { places } from './tables.ts';

export async function addPlaces(store: Store, user: User, added: Place[]): Promise<void> {
  await requireRoom(store, user, { what: 'places', table: places, adding: added.length });
  await changingPlaces(store, user.id, () =>
    Promise.all(added.map((place) => store.insert(places, user.id, place.id, place))),
  );
}

/** The same name within about a metre. */
function identityOf({ name, lat, lon }: Place): string {
  return `${lat.toFixed(5)} ${lon.toFixed(5)} ${name.toLowerCase()}`;
}

/** Adds, and gives, those that the user does not have yet. */
export async function addNewPlaces(store: Store, user: User, offered: Place[]): Promise<Place[]> {
  const known = new Set((await store.all(places, user.id)).map(identityOf));
  const added = offered.filter((place) => known.size < known.add(identityOf(place)).size);
  await addPlaces(store, user, added);
  return added;
}

/** Changes places, or deletes those for which `change` gives null. Where one is missing or refused, none changes. */
export async function editPlaces(
  platform: Platform,
  userId: string,
  ids: string[],
  change: (place: Place) => Place | null,
): Promise<Place[]> {
  const { store, log } = platform;
  const found = await Promise.all(ids.map((id) => requirePlace(store, userId, id)));
  for (const place of found) change(place);
  const edited = await changingPlaces(store, userId, () =>
    Promise.all([...new Set(ids)].map((id) => store.update(places, userId, id, (place) => place && change(place)))),
  );
  // The phone may be silent, and a running dwell should still feel the change. Failing that, the next fix brings it.
  await publishInputs(platform, [[userId, { kind: 'wake', at: Date.now(), timer: true }]]).catch((err) =>
    log.debug({ err }, 'A changed place will apply from the next fix'),
  );
  return edited.filter((place) => place !== undefined);
}
