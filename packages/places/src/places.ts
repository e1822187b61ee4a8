import { ONLY, type User, users } from '@sojourn/accounts/users/tables';
import { makeRules, type Rules } from '@sojourn/core/detection/rules';
import type { Place } from '@sojourn/core/geo/place';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store/store';
import { places } from './tables.ts';

export async function requirePlace(store: Store, userId: string, placeId: string): Promise<Place> {
  const place = await store.get(places, userId, placeId);
  if (!place) throw new NotFoundError('place');
  return place;
}

export async function loadRules(store: Store, user: User): Promise<Rules> {
  return makeRules(await store.all(places, user.id), user.pauses, user.historyDays);
}

async function markChanged(store: Store, userId: string): Promise<void> {
  // Losing this write to another is as good: that one, too, came after the read.
  const row = await store.row(users, userId, ONLY);
  if (row) await store.replace(users, row, row.value);
}

/**
 * Wraps every write to a user's places. Processors compare the user row's version with each turn, so rewriting that
 * row is what makes a change apply to the very next fix, in every process. Doing it first as well covers a crash halfway.
 */
export async function changingPlaces<Result>(
  store: Store,
  userId: string,
  write: () => Promise<Result>,
): Promise<Result> {
  await markChanged(store, userId);
  try {
    return await write();
  } finally {
    await markChanged(store, userId);
  }
}
