import { groupCheckIns, groupEvents } from '@sojourn/groups';
import type { InTransaction, StoreAndClock } from '@sojourn/platform';
import { recheckShownPlaces } from '../destinations/shown-places.ts';
import { deliveryKey } from '../keys.ts';
import { deliveries, destinations } from '../tables.ts';
import { eventIdOf } from './report.ts';

/** Removes one event of a group's check-in, published or not, with its deliveries. What has been sent stays sent. */
export async function withdrawEvent(
  { store }: InTransaction<StoreAndClock>,
  groupId: string,
  checkInId: string,
  type: 'arrival' | 'departure',
): Promise<void> {
  const event = await store.get(groupEvents, groupId, eventIdOf(type, checkInId));
  if (!event) return;
  await store.remove(groupEvents, groupId, event.id);
  const forget = async (ownerId: string, told: { id: string }[]): Promise<void> => {
    for (const { id } of told) await store.remove(deliveries, ownerId, deliveryKey(ownerId, checkInId, type, id));
  };
  await forget(groupId, event.told?.destinations ?? []);
  for (const userId of event.told?.followers ?? []) await forget(userId, await store.all(destinations, userId));
}

/** Takes a check-in out of all that the group and its followers hold. */
export async function withdrawCheckIn(
  transaction: InTransaction<StoreAndClock>,
  groupId: string,
  { id }: { id: string },
): Promise<void> {
  await withdrawEvent(transaction, groupId, id, 'arrival');
  await withdrawEvent(transaction, groupId, id, 'departure');
  await transaction.store.remove(groupCheckIns, groupId, id);
  await recheckShownPlaces(transaction, groupId);
}
