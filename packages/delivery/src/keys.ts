import type { DeliveryEvent } from '@sojourn/destinations/port';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import { type Delivery, deliveries } from './tables.ts';

const HALF_KEY = 16;

function prefixOf(userId: string, subject: string): string {
  return derivedId(userId, subject).slice(0, HALF_KEY);
}

/**
 * The idempotency key. `subject` is the visit's id where there is one, and gives the first half, so that a visit's
 * deliveries lie together. `variant` tells apart events that can happen more than once.
 */
export function deliveryKey(
  userId: string,
  subject: string,
  event: DeliveryEvent,
  destinationId: string,
  variant: string | number = '',
): string {
  return prefixOf(userId, subject) + derivedId(event, destinationId, variant).slice(0, HALF_KEY);
}

/** Oldest first. */
export async function readVisitDeliveries(store: Store, userId: string, visitId: string): Promise<Delivery[]> {
  const from = prefixOf(userId, visitId);
  const found: Delivery[] = [];
  for await (const rows of store.pages(deliveries, userId, { from, to: `${from}g` })) {
    found.push(...rows.map(({ value }) => value));
  }
  return found.sort((a, b) => a.post.createdAt - b.post.createdAt || a.post.event.localeCompare(b.post.event));
}
