import { requireRoom } from '@sojourn/accounts/users/caps';
import type { User } from '@sojourn/accounts/users/tables';
import type { Place } from '@sojourn/core/geo/place';
import type { Platform } from '@sojourn/operations/open';
import { countCorners, withRoomForCorners } from '@sojourn/places/corners';
import { changingPlaces, requirePlace } from '@sojourn/places/places';
import { places } from '@sojourn/places/tables';
import { chunksOf } from '@sojourn/runtime/collections';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { wakeAfterChange } from '@sojourn/tracking/wake';
import { closePrivateQuestions } from './questions.ts';

const PLACES_A_ROUND_TRIP = 200;

/** Thousands of calls at once would share one round trip, and be worked through with no break. */
async function inGroups<Item, Result>(items: Item[], call: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const group of chunksOf(items, PLACES_A_ROUND_TRIP)) results.push(...(await Promise.all(group.map(call))));
  return results;
}

async function applyChange(platform: Platform, userId: string): Promise<void> {
  await wakeAfterChange(platform, userId);
  await closePrivateQuestions(platform, userId);
}

export async function addPlaces(platform: Platform, user: User, added: Place[]): Promise<void> {
  const { store } = platform;
  await requireRoom(store, user, { what: 'places', table: places, adding: added.length });
  await withRoomForCorners(store, user.id, countCorners(added), () =>
    changingPlaces(store, user.id, () => inGroups(added, (place) => store.insert(places, user.id, place.id, place))),
  );
  await applyChange(platform, user.id);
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
  const distinct = [...new Set(ids)];
  const found = await inGroups(distinct, (id) => requirePlace(store, userId, id));
  const changed = (await mapInSlices(userId, found, change)).filter((place) => place !== null);
  const edited = await withRoomForCorners(store, userId, countCorners(changed) - countCorners(found), () =>
    changingPlaces(store, userId, () =>
      inGroups(distinct, (id) => store.update(places, userId, id, (place) => place && change(place))),
    ),
  );
  await applyChange(platform, userId);
  return edited.filter((place) => place !== undefined);
}
