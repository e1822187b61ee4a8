import { getUser } from '@sojourn/accounts';
import type { CalendarEntry } from '@sojourn/destinations/calendar';
import { groupCheckIns, memberships } from '@sojourn/groups';
import type { Store } from '@sojourn/store';
import { deliveryKey } from '../keys.ts';
import { type Destination, deliveries } from '../tables.ts';

/** Those of a group's newest check-ins that were delivered to its feed, as they stand now. */
export async function groupFeedEntries(
  store: Store,
  groupId: string,
  feed: Destination,
  limit: number,
): Promise<CalendarEntry[]> {
  const newest = await store.values(groupCheckIns, groupId, { orderBy: 'memberNumber', descending: true, limit });
  const shown = newest.filter(
    ({ place, beganAt }) => beganAt >= (feed.newsSince ?? feed.createdAt) && !feed.excludedPlaces.includes(place.id),
  );
  const entries = shown.map(async (checkIn): Promise<CalendarEntry[]> => {
    const [arrival, user, membership] = await Promise.all([
      store.get(deliveries, groupId, deliveryKey(groupId, checkIn.id, 'arrival', feed.id)),
      getUser(store, checkIn.userId),
      store.get(memberships, groupId, checkIn.userId),
    ]);
    if (arrival?.state !== 'sent' || !user || user.suspended || !membership) return [];
    return [{ ...checkIn, person: user.name, sequence: checkIn.leftAt === null ? 0 : 1 }];
  });
  return (await Promise.all(entries)).flat();
}
