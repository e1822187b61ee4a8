import type { DeliveryEvent } from '@sojourn/destinations/port';
import type { GroupEvent } from '@sojourn/groups';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store';
import { type Delivery, deliveries } from './tables.ts';

const HALF_KEY = 16;

/** The idempotency key. `subject` is the visit's id, if any. `variant` tells apart events that can happen again. */
export function deliveryKey(
  ownerId: string,
  subject: string,
  event: DeliveryEvent,
  destinationId: string,
  variant: string | number = '',
): string {
  return derivedId(ownerId, subject).slice(0, HALF_KEY) + derivedId(event, destinationId, variant).slice(0, HALF_KEY);
}

/** The key of a group's event for one of the group's destinations. */
export function newsKey({ id, groupId, news }: GroupEvent, destinationId: string): string {
  const subject = news.type === 'missed' ? id : news.checkIn.id;
  return deliveryKey(groupId, subject, news.type, destinationId, news.type === 'correction' ? id : '');
}

/** Oldest first. */
export async function readVisitDeliveries(store: Store, ownerId: string, ...visitIds: string[]): Promise<Delivery[]> {
  const found = await store.values(deliveries, ownerId, { where: { visitId: { in: visitIds } }, orderBy: 'visitId' });
  return found.sort((a, b) => a.post.createdAt - b.post.createdAt || a.post.event.localeCompare(b.post.event));
}
