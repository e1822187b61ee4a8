import { DAY, MINUTE } from '@sojourn/core/time';
import {
  closeTakeDown,
  type Delivery,
  type DestinationOwner,
  deliveries,
  destinations,
  isGroup,
  type NoticeDraft,
  notifyUser,
  reportStuckTakeDown,
  tellChannels,
  waitingAgain,
} from '@sojourn/delivery';
import { oneLine } from '@sojourn/destinations/template';
import type { InTransaction } from '@sojourn/platform';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { counter } from '@sojourn/runtime/metrics';

const settled = counter('deliveries_total', 'Deliveries that came to a state.', ['kind', 'state']);

/** Time for a few quick retries. */
const UNDO_STUCK_AFTER_MS = MINUTE;

/** A take-down has a reason only once something has delayed it. */
function isStuck({ reason, dueAt, undoAskedAt = 0 }: Delivery): boolean {
  return reason !== null && (dueAt === null || dueAt > undoAskedAt + UNDO_STUCK_AFTER_MS);
}

function faultOf({ state, destination: { name }, post }: Delivery): Omit<NoticeDraft, 'key'> | undefined {
  const what = post.news && post.news.person.externalId === undefined ? 'message about a member' : 'check-in';
  if (state === 'failed') return { kind: 'delivery-failed', text: `A ${what} could not be sent to "${name}".` };
  if (state !== 'unknown') return undefined;
  return { kind: 'delivery-unknown', text: `Sojourn cannot tell whether a ${what} reached "${name}".` };
}

async function tellOwner(transaction: InTransaction, owner: DestinationOwner, delivery: Delivery): Promise<void> {
  const { id, state, destination, receipt, post } = delivery;
  // A notice that fails must not cause another.
  if (!post.checkIn && !post.news) return;
  const fault = faultOf(delivery);
  if (fault) {
    // A dead destination is worth one notice a day, not one for each check-in.
    const key = `${fault.kind} ${destination.id} ${Math.floor(transaction.clock.now() / DAY)}`;
    await notifyUser(transaction, owner.id, { ...fault, key, destinationId: destination.id });
  }
  if (!post.checkIn || isGroup(owner)) return;
  const place = oneLine(post.checkIn.place.name);
  if (state === 'asking') {
    const ask =
      post.checkIn.place.kind === 'venue' ? `Open it to tell "${destination.name}".` : `Tell "${destination.name}"?`;
    await tellChannels(transaction, owner, {
      event: 'question',
      variant: id,
      text: `Are you at ${place}? Say yes to tell "${destination.name}".`,
      about: { checkIn: post.checkIn, placeless: `Sojourn is unsure of a check-in. ${ask}` },
      asksAbout: id,
    });
  } else if (state === 'offered') {
    await tellChannels(transaction, owner, {
      event: 'notice',
      variant: id,
      text: `Share that you are at ${place} on "${destination.name}".`,
      link: receipt?.url,
      about: { checkIn: post.checkIn },
    });
  }
}

/** `sent` has no follow-up, so no fault in a notice can keep a post from being recorded. */
async function followUp(
  transaction: InTransaction,
  owner: DestinationOwner,
  before: Delivery,
  after: Delivery,
): Promise<void> {
  if (before.state === 'undoing' && after.state === 'undoing') {
    if (isStuck(after)) await reportStuckTakeDown(transaction, owner.id, after);
  } else if (before.state === 'undoing') {
    await closeTakeDown(transaction.store, owner.id, after);
  } else if (before.state !== after.state) {
    await tellOwner(transaction, owner, after);
  }
}

/**
 * A delivery waits for a reconnection only while one is still to come. Rewriting the destination makes a reconnection
 * that is under way start over, so that its search for waiting deliveries finds this one.
 */
async function unlessReconnected(
  { store, clock }: InTransaction,
  ownerId: string,
  delivery: Delivery,
): Promise<Delivery> {
  const destination = await store.update(destinations, ownerId, delivery.destination.id, (found) => found);
  return !destination || destination.status === 'ready' ? waitingAgain(delivery, clock.now()) : delivery;
}

/** For `catch` on a notice. An error that a retry would only repeat must not block the change that it tells of. */
export function logUnlessOutage({ log }: InTransaction): (err: unknown) => void {
  return (err) => {
    rethrowOutage(err);
    log.error({ err }, 'A notice was not sent in full');
  };
}

/** Adds a delivery's change to the transaction, with the notices, prompts and clean-up that follow from it. */
export async function saveDelivery(
  transaction: InTransaction,
  owner: DestinationOwner,
  before: Delivery,
  changed: Delivery,
): Promise<void> {
  const { store } = transaction;
  const after = changed.state === 'reconnect' ? await unlessReconnected(transaction, owner.id, changed) : changed;
  await store.put(deliveries, owner.id, after.id, after);
  await followUp(transaction, owner, before, after).catch(logUnlessOutage(transaction));
  if (after.state !== before.state)
    store.afterCommit(() => settled.inc({ kind: after.destination.kind, state: after.state }));
}
