import type { User } from '@sojourn/accounts';
import { changeUser, requireRoom } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { countCorners, places, requirePlace, requireRoomForCorners } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { inTransaction } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import type { Store } from '@sojourn/store';
import { noteChangedRules } from '@sojourn/tracking';
import { closePrivateQuestions } from './questions.ts';

/**
 * Wraps every write to a user's places. It rewrites the user's row, which serialises such writes, and their track,
 * which invalidates each processor's cache, so the change applies to the very next fix.
 */
function changePlaces<Result>(
  platform: Platform,
  userId: string,
  write: (store: Store, user: User) => Promise<Result>,
): Promise<Result> {
  return inTransaction(platform, async (transaction) => {
    const user = await changeUser(transaction.store, userId, (same) => same);
    const result = await write(transaction.store, user);
    await noteChangedRules(transaction, userId);
    await closePrivateQuestions(transaction, user);
    return result;
  });
}

async function insertPlaces(store: Store, user: User, added: Place[]): Promise<Place[]> {
  await requireRoom(store, user, { what: 'places', table: places, adding: added.length });
  await requireRoomForCorners(store, user.id, countCorners(added));
  for (const place of added) await store.put(places, user.id, place.id, place);
  return added;
}

export async function addPlaces(platform: Platform, { id }: User, added: Place[]): Promise<void> {
  await changePlaces(platform, id, (store, user) => insertPlaces(store, user, added));
}

/** Places count as duplicates if they have the same name and lie within about a metre. */
function identityOf({ name, lat, lon }: Place): string {
  return `${lat.toFixed(5)} ${lon.toFixed(5)} ${name.toLowerCase()}`;
}

/** Adds the places that the user does not have yet, and returns them. */
export function addNewPlaces(platform: Platform, { id }: User, offered: Place[]): Promise<Place[]> {
  return changePlaces(platform, id, async (store, user) => {
    const known = new Set((await store.all(places, id)).map(identityOf));
    return insertPlaces(
      store,
      user,
      offered.filter((place) => known.size < known.add(identityOf(place)).size),
    );
  });
}

/** Changes places, or deletes those for which `change` gives null. Where one is missing or refused, none changes. */
export async function editPlaces(
  platform: Platform,
  userId: string,
  ids: string[],
  change: (place: Place) => Place | null,
): Promise<Place[]> {
  const distinct = [...new Set(ids)];
  return changePlaces(platform, userId, async (store) => {
    const found = await allFinished(distinct.map((id) => requirePlace(store, userId, id)));
    const changed = await mapInSlices(userId, found, change);
    const kept = changed.filter((place) => place !== null);
    await requireRoomForCorners(store, userId, countCorners(kept) - countCorners(found));
    for (const [i, { id }] of found.entries())
      await store.write(places, { owner: userId, id, expect: 'any', value: changed[i] ?? null });
    return kept;
  });
}
