import type { Place } from '@sojourn/core/place';
import { makeRules, type Rules } from '@sojourn/core/rules';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store/store';
import { ONLY, type User, users } from '../users/tables.ts';
import { places } from './tables.ts';

export async function requirePlace(store: Store, userId: string, placeId: string): Promise<Place> {
  const place = await store.get(places, userId, placeId);
  if (!place) throw new NotFoundError('place');
  return place;
}

export async function loadRules(store: Store, user: User): Promise<Rules> {
  return makeRules(await store.all(places, user.id), user.pauses);
}

/**
 * Wraps every write to a user's places. Processors compare the user row's version with each batch, so rewriting that
 * row is what makes a change apply to the very next fix, in every process.
 */
export async function changingPlaces<Result>(
  store: Store,
  userId: string,
  write: () => Promise<Result>,
): Promise<Result> {
  try {
    return await write();
  } finally {
    // Losing this write to another is as good: that one, too, came after the read, and so after the places changed.
    const row = await store.row(users, userId, ONLY);
    if (row) await store.replace(users, row, row.value);
  }
}
