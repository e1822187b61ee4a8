import { changeUser, requireRoom } from '@sojourn/accounts';
import type { Transaction } from '@sojourn/store';
import { polledSources } from '../polling/tables.ts';
import { devices } from './tables.ts';

/** Call in the transaction that adds a device or a polled source. The two share one cap. */
export async function requireRoomForDevice(transaction: Transaction, userId: string): Promise<void> {
  // Counts are not checked at the commit, so rewriting the user's row is what makes additions take turns.
  const user = await changeUser(transaction, userId, (same) => same);
  const adding = 1 + (await transaction.count(polledSources, userId));
  await requireRoom(transaction, user, { what: 'devices', table: devices, adding });
}
