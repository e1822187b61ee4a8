import type { User } from '@sojourn/accounts';
import { markUserChanged, revokeInvitationsBy, signInMethods, users } from '@sojourn/accounts';
import { clearShownPlace, destinations } from '@sojourn/delivery';
import { waitForCollectors } from '@sojourn/devices';
import { inTransaction, type Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { SYSTEM, type Transaction } from '@sojourn/store';
import { tracks } from '@sojourn/tracking';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';
import { leaveAllGroups } from './leaving-groups.ts';
import { cleanups } from './tables.ts';

/** Refuses all further writes for an account or a person, and drops the key of their replay log. */
export async function closeUser(store: Transaction, id: string): Promise<void> {
  await store.removeOwner(id);
  await store.remove(users, id, id);
  await markUserChanged(store, id);
  await store.remove(tracks, id, id);
}

/** One transaction closes the account, and a cleanup removes its rows. */
export async function deleteAccount(platform: Platform, user: User): Promise<void> {
  const { id } = user;
  const connected = await platform.store.all(destinations, id);
  await Promise.all(connected.map((destination) => clearShownPlace(platform, user, destination)));
  await inTransaction(platform, async (transaction) => {
    const { store } = transaction;
    // Joining a group rewrites this row, so none can be missed.
    await store.get(users, id, id);
    await leaveAllGroups(transaction, id);
    await closeUser(store, id);
    // Frees their identity at the provider together with their address.
    await store.removeWhere(signInMethods, id);
    await revokeInvitationsBy(store, id);
    // Those of groups reach rows that the account does not own.
    for (const pending of await store.values(cleanups, SYSTEM, { where: { userId: id } })) {
      if (!('groupId' in pending.task)) await store.remove(cleanups, SYSTEM, pending.id);
    }
    await scheduleCleanup(transaction, id, { kind: 'account' });
  });
  await allFinished<unknown>([waitForCollectors(platform), finishCleanups(platform, id)]);
  platform.log.info({ userId: id }, 'Deleted an account');
}
