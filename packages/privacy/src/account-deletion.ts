import { signInMethods } from '@sojourn/accounts/sign-in/tables';
import { markUserChanged } from '@sojourn/accounts/users/changes';
import type { User } from '@sojourn/accounts/users/tables';
import { users } from '@sojourn/accounts/users/tables';
import { clearShownPlace } from '@sojourn/delivery/destinations/shown-places';
import { destinations } from '@sojourn/delivery/tables';
import { waitForCollectors } from '@sojourn/devices/phones/change-watcher';
import type { Platform } from '@sojourn/platform/platform';
import { tracks } from '@sojourn/tracking/tables';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';

/** One transaction closes the account, refuses all further writes for it, and drops the key of its replay log. */
export async function deleteAccount(platform: Platform, { id }: User): Promise<void> {
  const connected = await platform.store.all(destinations, id);
  await Promise.all(connected.map((destination) => clearShownPlace(platform, id, destination)));
  await platform.store.transaction(async (transaction) => {
    await transaction.removeOwner(id);
    await transaction.remove(users, id, id);
    await markUserChanged(transaction, id);
    await transaction.remove(tracks, id, id);
    // Frees the identity at the provider as soon as the address.
    await transaction.removeWhere(signInMethods, id);
    await scheduleCleanup(transaction, id, { kind: 'account' });
  });
  await waitForCollectors(platform);
  await finishCleanups(platform, id);
  platform.log.info({ userId: id }, 'Deleted an account');
}
