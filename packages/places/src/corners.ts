import type { Place } from '@sojourn/core/geo/place';
import { ConflictError } from '@sojourn/runtime/errors';
import { oneAtATime } from '@sojourn/runtime/one-at-a-time';
import type { Store } from '@sojourn/store/store';
import { places } from './tables.ts';

/** A user's places are read whole, while the rest of a batch of fixes waits. This many corners take about 100 ms. */
const MOST_ACCOUNT_CORNERS = 250_000;

export function countCorners(some: readonly Pick<Place, 'polygon'>[]): number {
  return some.flatMap(({ polygon = [] }) => polygon).reduce((sum, ring) => sum + ring.length, 0);
}

/** Runs a write that adds this many corners, if the account has room for them. */
export function withRoomForCorners<Result>(
  store: Store,
  userId: string,
  adding: number,
  write: () => Promise<Result>,
): Promise<Result> {
  if (adding <= 0) return write();
  return oneAtATime(`${userId} corners`, async () => {
    if (countCorners(await store.all(places, userId)) + adding <= MOST_ACCOUNT_CORNERS) return write();
    const most = MOST_ACCOUNT_CORNERS.toLocaleString('en');
    throw new ConflictError(`An account’s polygons can have ${most} corners in all. Simplify or delete some.`);
  });
}
