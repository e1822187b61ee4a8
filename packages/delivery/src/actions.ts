import type { Platform } from '@sojourn/platform/platform';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import { actionsOf, canBeTakenDown, type DeliveryAction } from './choices.ts';
import { wakeInjectors } from './enqueue.ts';
import { readVisitDeliveries } from './keys.ts';
import { type Delivery, deliveries } from './tables.ts';
import { closeTakeDown, undoing } from './take-downs.ts';

/** Changes a delivery that exists, and wakes an injector where it is then due. `change` is as for `Store.update`. */
export async function changeDelivery(
  platform: Platform,
  userId: string,
  key: string,
  change: (delivery: Delivery) => Delivery | null | undefined,
): Promise<Delivery | undefined> {
  const changed = await platform.store.update(deliveries, userId, key, (found) => found && change(found));
  if (typeof changed?.dueAt === 'number' && changed.dueAt <= Date.now()) wakeInjectors(platform, userId, key);
  return changed;
}

function waitingAgain(delivery: Delivery): Delivery {
  return { ...delivery, state: 'waiting', reason: null, dueAt: Date.now(), tries: 0 };
}

function dismissed(delivery: Delivery): Delivery {
  const reason =
    delivery.state === 'undoing' ? 'You dismissed the take-down, so it may still be there.' : 'You dismissed it.';
  return { ...delivery, state: 'dismissed', reason, dueAt: null };
}

function undone(delivery: Delivery): Delivery {
  if (canBeTakenDown(delivery)) return undoing(delivery);
  if (delivery.doubtSince === undefined)
    return { ...delivery, state: 'undone', reason: 'You cancelled it.', dueAt: null };
  return { ...delivery, state: 'dismissed', reason: 'You cancelled it, but it may have gone already.', dueAt: null };
}

const CHANGES: Record<DeliveryAction, (delivery: Delivery) => Delivery> = {
  approve: (delivery) => ({ ...waitingAgain(delivery), approvedAt: Date.now() }),
  // The user takes the risk of a second post, so the doubt is dropped.
  resend: (delivery) => ({ ...waitingAgain(delivery), resentAt: Date.now(), doubtSince: undefined, lease: undefined }),
  dismiss: dismissed,
  undo: undone,
};

/** The departure and corrections that were skipped for want of this arrival get their turn behind it. */
async function reopenFollowers(platform: Platform, userId: string, arrival: Delivery): Promise<void> {
  if (arrival.post.event !== 'arrival' || arrival.visitId === null) return;
  const reopen = (found: Delivery): Delivery | undefined =>
    found.state === 'skipped' ? CHANGES.resend(found) : undefined;
  for (const { id, destination, post } of await readVisitDeliveries(platform.store, userId, arrival.visitId)) {
    if (destination.id === arrival.destination.id && post.checkIn && id !== arrival.id) {
      await changeDelivery(platform, userId, id, reopen);
    }
  }
}

export async function actOnDelivery(
  platform: Platform,
  userId: string,
  key: string,
  action: DeliveryAction,
): Promise<Delivery> {
  const delivery = await changeDelivery(platform, userId, key, (found) => {
    if (actionsOf(found).includes(action)) return CHANGES[action](found);
    const isBeyondUndoing = action === 'undo' && found.state === 'sent';
    throw new ConflictError(
      isBeyondUndoing ? 'This cannot be taken back there.' : `You cannot ${action} a delivery that is ${found.state}.`,
    );
  });
  if (!delivery) throw new NotFoundError('delivery');
  if (action === 'resend') await reopenFollowers(platform, userId, delivery);
  if (action === 'dismiss') await closeTakeDown(platform, userId, delivery);
  return delivery;
}

/** Has the injector look again at what waited for a destination, now that it is reconnected, changed or gone. */
export async function releaseWaiting(platform: Platform, userId: string, destinationId: string): Promise<void> {
  const release = (found: Delivery): Delivery | undefined => {
    if (found.state === 'undoing') return undoing(found);
    return found.state === 'reconnect' ? waitingAgain(found) : undefined;
  };
  const where = { destinationId, state: { in: ['undoing', 'reconnect'] } };
  for await (const rows of platform.store.pages(deliveries, userId, { where, orderBy: 'attentionSince' })) {
    await Promise.all(rows.map(({ id }) => changeDelivery(platform, userId, id, release)));
  }
}
