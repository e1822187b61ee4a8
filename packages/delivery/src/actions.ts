import { type InTransaction, inTransaction } from '@sojourn/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { actionsOf, canBeTakenDown, type DeliveryAction } from './choices.ts';
import { type EnqueueContext, wakeInjectors } from './enqueue.ts';
import { deliveryKey, readVisitDeliveries } from './keys.ts';
import { type Delivery, deliveries } from './tables.ts';
import { closeTakeDown, undoing } from './take-downs.ts';

/** Any beyond these keep to their own schedule. */
const MOST_RETRIED = 500;

/** Changes a delivery that exists, and wakes an injector where it is then due. `change` is as for `Store.update`. */
export async function changeDelivery(
  context: EnqueueContext,
  ownerId: string,
  key: string,
  change: (delivery: Delivery) => Delivery | null | undefined,
): Promise<Delivery | undefined> {
  const changed = await context.store.update(deliveries, ownerId, key, (found) => found && change(found));
  if (typeof changed?.dueAt === 'number' && changed.dueAt <= context.clock.now()) wakeInjectors(context, ownerId, key);
  return changed;
}

export function waitingAgain(delivery: Delivery, now: number): Delivery {
  return { ...delivery, state: 'waiting', reason: null, dueAt: now, tries: 0 };
}

function dismissed(delivery: Delivery): Delivery {
  const reason =
    delivery.state === 'undoing' ? 'You dismissed the take-down, so it may still be there.' : 'You dismissed it.';
  return { ...delivery, state: 'dismissed', reason, dueAt: null };
}

function undone(delivery: Delivery, now: number): Delivery {
  if (canBeTakenDown(delivery)) return undoing(delivery, now);
  if (delivery.doubtSince === undefined)
    return { ...delivery, state: 'undone', reason: 'You cancelled it.', dueAt: null };
  return { ...delivery, state: 'dismissed', reason: 'You cancelled it, but it may have gone already.', dueAt: null };
}

const CHANGES: Record<DeliveryAction, (delivery: Delivery, now: number) => Delivery> = {
  approve: (delivery, now) => ({ ...waitingAgain(delivery, now), approvedAt: now }),
  // The user takes the risk of a second post, so the doubt is dropped.
  resend: (delivery, now) => ({
    ...waitingAgain(delivery, now),
    resentAt: now,
    doubtSince: undefined,
    lease: undefined,
  }),
  dismiss: dismissed,
  undo: undone,
};

/** The departure and corrections that were skipped for want of this arrival get their turn behind it. */
async function reopenFollowers(
  transaction: InTransaction<EnqueueContext>,
  ownerId: string,
  arrival: Delivery,
): Promise<void> {
  if (arrival.post.event !== 'arrival' || arrival.visitId === null) return;
  const reopen = (found: Delivery): Delivery | undefined =>
    found.state === 'skipped' ? CHANGES.resend(found, transaction.clock.now()) : undefined;
  for (const { id, destination, post } of await readVisitDeliveries(transaction.store, ownerId, arrival.visitId)) {
    if (destination.id === arrival.destination.id && post.checkIn)
      await changeDelivery(transaction, ownerId, id, reopen);
  }
}

/** A departure waits for its arrival's next try, so call this when that has been brought forward or called off. */
async function releaseDeparture(
  context: EnqueueContext,
  ownerId: string,
  { post, destination }: Delivery,
): Promise<void> {
  if (post.event !== 'arrival' || !post.checkIn) return;
  await changeDelivery(context, ownerId, deliveryKey(ownerId, post.checkIn.id, 'departure', destination.id), (found) =>
    found.state === 'waiting' && found.attempts.length === 0 ? { ...found, dueAt: context.clock.now() } : undefined,
  );
}

export function actOnDelivery(
  context: EnqueueContext,
  ownerId: string,
  key: string,
  action: DeliveryAction,
): Promise<Delivery> {
  return inTransaction(context, async (transaction) => {
    const delivery = await changeDelivery(transaction, ownerId, key, (found) => {
      if (actionsOf(found).includes(action)) return CHANGES[action](found, context.clock.now());
      const isBeyondUndoing = action === 'undo' && found.state === 'sent';
      throw new ConflictError(
        isBeyondUndoing
          ? 'This cannot be taken back there.'
          : `You cannot ${action} a delivery that is ${found.state}.`,
      );
    });
    if (!delivery) throw new NotFoundError('delivery');
    await releaseDeparture(transaction, ownerId, delivery);
    if (action === 'resend') await reopenFollowers(transaction, ownerId, delivery);
    if (action === 'dismiss') await closeTakeDown(transaction.store, ownerId, delivery);
    return delivery;
  });
}

/** Makes due what waited for a destination. Call it in the transaction that reconnects, changes or deletes that. */
export async function releaseWaiting(
  transaction: InTransaction<EnqueueContext>,
  ownerId: string,
  destinationId: string,
): Promise<void> {
  const now = transaction.clock.now();
  const release = (found: Delivery): Delivery | undefined => {
    if (found.state === 'undoing') return undoing(found, now);
    return found.state === 'reconnect' ? waitingAgain(found, now) : undefined;
  };
  const where = { destinationId, state: { in: ['undoing', 'reconnect'] } };
  const rows = await transaction.store.list(deliveries, ownerId, { where, orderBy: 'attentionSince' });
  await Promise.all(rows.map(({ id }) => changeDelivery(transaction, ownerId, id, release)));
}

/** Makes due now what waits for its next try at a destination, and gives how many were waiting. */
export async function retryWaiting(context: EnqueueContext, ownerId: string, destinationId: string): Promise<number> {
  const now = context.clock.now();
  // Read-backs after the first keep their spacing, which gives a slow post the time to appear.
  const retry = (found: Delivery): Delivery | undefined =>
    found.state === 'waiting' && !found.lease && !found.readBacks ? waitingAgain(found, now) : undefined;
  const where = { destinationId, state: 'waiting', tries: { gt: 0 } };
  const rows = await context.store.list(deliveries, ownerId, { where, orderBy: 'failingSince', limit: MOST_RETRIED });
  await Promise.all(rows.map(({ id }) => changeDelivery(context, ownerId, id, retry)));
  await Promise.all(rows.map(({ value }) => releaseDeparture(context, ownerId, value)));
  return rows.length;
}
