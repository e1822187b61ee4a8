import type { Place } from '@sojourn/core/geo';
import { groups } from '@sojourn/groups';
import type { Store } from '@sojourn/store';
import type { z } from 'zod';
import type { placeSchema } from './schemas.ts';

type ShownPlace = z.infer<typeof placeSchema>;

/** A place that the user shares names its group. */
export async function shownPlace(store: Store, place: Place): Promise<ShownPlace> {
  const groupId = place.shared?.groupId;
  return groupId === undefined ? place : { ...place, group: await store.get(groups, groupId, groupId) };
}

export function shownPlaces(store: Store, some: Place[]): Promise<ShownPlace[]> {
  return Promise.all(some.map((place) => shownPlace(store, place)));
}
