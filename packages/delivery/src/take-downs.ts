import type { Transaction } from '@sojourn/store';
import { dismissNotice, noticeId, notifyUser, type PlanningContext } from './notices.ts';
import { type Delivery, deliveries } from './tables.ts';

/** Begins a take-down, or hurries one. An attempt in flight keeps its lease: what it posts is taken down once it ends. */
export function undoing(delivery: Delivery, now: number): Delivery {
  const undoAskedAt = delivery.state === 'undoing' ? delivery.undoAskedAt : now;
  const leaseEnd = delivery.lease ? delivery.dueAt : null;
  return { ...delivery, state: 'undoing', reason: null, dueAt: leaseEnd ?? now, tries: 0, undoAskedAt };
}

function noticeKey({ id, undoAskedAt }: Delivery): string {
  return `undo-failed ${id} ${undoAskedAt}`;
}

/** Tells the user once for each take-down, however often it is called. */
export function reportStuckTakeDown(context: PlanningContext, ownerId: string, delivery: Delivery): Promise<void> {
  const { destination, post } = delivery;
  const what = post.checkIn?.number ? `Check-in ${post.checkIn.number}` : 'A post';
  return notifyUser(context, ownerId, {
    key: noticeKey(delivery),
    kind: 'undo-failed',
    text: `${what} could not be taken down from "${destination.name}". See Destinations for why.`,
    destinationId: destination.id,
  });
}

/** Once a take-down has succeeded or been dismissed, its notice goes, and so does a deleted check-in's delivery. */
export async function closeTakeDown(store: Transaction, ownerId: string, delivery: Delivery): Promise<void> {
  await dismissNotice(store, ownerId, noticeId(noticeKey(delivery)));
  if (delivery.withdrawn) await store.remove(deliveries, ownerId, delivery.id);
}
