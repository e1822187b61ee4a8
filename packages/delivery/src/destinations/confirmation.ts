import type { User } from '@sojourn/accounts';
import { HOUR } from '@sojourn/core/time';
import { KINDS } from '@sojourn/destinations/kinds';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { derivedId } from '@sojourn/runtime/tokens';
import { fitsDailyCap } from '../daily-cap.ts';
import { enqueue, newDelivery } from '../enqueue.ts';
import { deliveryKey } from '../keys.ts';
import type { PlanningContext } from '../notices.ts';
import type { Destination } from '../tables.ts';
import { openSecrets } from './connection.ts';

/** These go to people who have agreed to nothing yet. */
const CONFIRMATIONS_A_DAY = 20;

/** Names the address that a confirmation is good for, so that an old link cannot confirm a new one. */
export function addressStamp(platform: Pick<Platform, 'vault'>, userId: string, destination: Destination): string {
  const { settings } = openSecrets(platform, userId, destination);
  return derivedId(...(KINDS[destination.kind].addressFields ?? []).map((field) => String(settings[field])));
}

/** Asks the recipient to confirm where that is needed: once an hour at most. */
export async function requestConfirmation(
  transaction: InTransaction<PlanningContext>,
  user: User,
  destination: Destination,
): Promise<void> {
  if (destination.status !== 'confirming') return;
  const createdAt = transaction.clock.now();
  const variant = `${addressStamp(transaction, user.id, destination)} ${Math.floor(createdAt / HOUR)}`;
  const key = deliveryKey(user.id, '', 'confirmation', destination.id, variant);
  if (!(await fitsDailyCap(transaction, user.id, { counter: 'confirmations', key, cap: CONFIRMATIONS_A_DAY }))) {
    throw new ConflictError(`An account can ask for ${CONFIRMATIONS_A_DAY} confirmations a day. Try again tomorrow.`);
  }
  const text = `${user.email} would like Sojourn to send their check-ins to this address.`;
  await enqueue(transaction, user.id, newDelivery(key, destination, { event: 'confirmation', createdAt, text }));
}
