import { KINDS } from '@sojourn/destinations/kinds';
import { oneLine } from '@sojourn/destinations/template';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { derivedId, newId } from '@sojourn/runtime/tokens';
import { changeDelivery, waitingAgain } from '../actions.ts';
import { fitsDailyCap } from '../daily-cap.ts';
import { enqueue, newDelivery } from '../enqueue.ts';
import { deliveryKey } from '../keys.ts';
import type { PlanningContext } from '../notices.ts';
import { type Delivery, type Destination, deliveries } from '../tables.ts';
import { openSecrets } from './connection.ts';
import { accountOf, type DestinationOwner, isGroup } from './owner.ts';

/** These go to people who have agreed to nothing yet. */
const CONFIRMATIONS_A_DAY = { inAll: 20, toOneAddress: 4 };

/** Names the address that a confirmation is good for, so that an old link cannot confirm a new one. */
export function addressStamp(platform: Pick<Platform, 'vault'>, ownerId: string, destination: Destination): string {
  const { settings } = openSecrets(platform, ownerId, destination);
  return derivedId(...(KINDS[destination.kind].addressFields ?? []).map((field) => String(settings[field])));
}

/** Asks the recipient to confirm where that is needed. A mail that has not left yet is tried now, in place of a second. */
export async function requestConfirmation(
  transaction: InTransaction<PlanningContext>,
  owner: DestinationOwner,
  destination: Destination,
): Promise<void> {
  if (destination.status !== 'confirming') return;
  const now = transaction.clock.now();
  const where = { destinationId: destination.id, state: { in: ['waiting', 'reconnect'] } };
  const pending = await transaction.store.values(deliveries, owner.id, { where, orderBy: 'createdAt' });
  const unsent = pending.find(({ post, lease }) => post.event === 'confirmation' && !lease);
  const id = unsent?.id ?? deliveryKey(owner.id, '', 'confirmation', destination.id, newId());
  const address = addressStamp(transaction, owner.id, destination);
  const fits = (counter: string, cap: number): Promise<boolean> =>
    fitsDailyCap(transaction, (accountOf(owner) ?? owner).id, { counter, key: derivedId(id, address), cap });
  const { inAll, toOneAddress } = CONFIRMATIONS_A_DAY;
  if (!(await fits('confirmations', inAll))) {
    throw new ConflictError(`An account can ask for ${inAll} confirmations a day. Try again tomorrow.`);
  }
  if (!(await fits(`confirmations ${address}`, toOneAddress))) {
    throw new ConflictError(`One address can be asked to confirm ${toOneAddress} times a day. Try again tomorrow.`);
  }
  if (unsent) {
    // Its attempt may have begun since the search.
    const hurry = (found: Delivery): Delivery | undefined =>
      found.state === unsent.state && !found.lease ? waitingAgain(found, now) : undefined;
    return void (await changeDelivery(transaction, owner.id, id, hurry));
  }
  const text = isGroup(owner)
    ? `Your group "${oneLine(owner.name)}" would like Sojourn to send its members' arrivals to this address.`
    : `${owner.email ?? owner.name} would like Sojourn to send their check-ins to this address.`;
  await enqueue(transaction, owner.id, newDelivery(id, destination, { event: 'confirmation', createdAt: now, text }));
}
