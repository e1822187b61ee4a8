import type { User } from '@sojourn/accounts';
import { makeMemberRules, type Rules } from '@sojourn/core/detection';
import { cellsAround, metresOutside, type Place, type Position } from '@sojourn/core/geo';
import { ConflictError } from '@sojourn/runtime/errors';
import type { Reader, Store } from '@sojourn/store';
import { places } from './tables.ts';

/** A user's places are read whole for the processor. This many corners take about 100 ms. */
const MOST_ACCOUNT_CORNERS = 250_000;

export function requirePlace(store: Store, userId: string, placeId: string): Promise<Place> {
  return store.require(places, userId, placeId, 'place');
}

export async function loadRules(store: Reader, user: User): Promise<Rules> {
  const { id, pauses, historyDays, elsewhere = 'record' } = user;
  return makeMemberRules(await store.all(places, id), pauses, historyDays, elsewhere !== 'record');
}

/** The places of a user or group whose edge is at most `metres` from a position, or that hold it. */
export async function placesAround(
  store: Store,
  ownerId: string,
  position: Position,
  metres: number,
): Promise<Place[]> {
  const where = { cell: { in: cellsAround(position, metres) } };
  const near = await store.values(places, ownerId, { where, orderBy: 'cell' });
  return near.filter((place) => metresOutside(place, position) <= metres);
}

export async function requireRoomForCorners(store: Store, ownerId: string, adding: number): Promise<void> {
  if (adding <= 0) return;
  const [stored] = await store.totals(places, ownerId, { sum: 'corners' });
  if ((stored?.sum ?? 0) + adding <= MOST_ACCOUNT_CORNERS) return;
  const most = MOST_ACCOUNT_CORNERS.toLocaleString('en');
  throw new ConflictError(`An account’s polygons can have ${most} corners in all. Simplify or delete some.`);
}
