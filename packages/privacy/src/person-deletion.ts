import { waitForCollectors } from '@sojourn/devices';
import { groupPeople, personId, requirePerson } from '@sojourn/groups';
import { inTransaction, type Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { closeUser } from './account-deletion.ts';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';

/** Deletes one of an application's people, with all that their group was told. The id can be used again at once. */
export async function deletePerson(platform: Platform, groupId: string, externalId: string): Promise<void> {
  const id = personId(groupId, externalId);
  await inTransaction(platform, async (transaction) => {
    const { store, clock } = transaction;
    await requirePerson(store, groupId, externalId);
    await closeUser(store, id);
    await store.put(groupPeople, groupId, id, { id, deletedAt: clock.now() });
    await scheduleCleanup(transaction, id, { kind: 'person', groupId });
  });
  await allFinished<unknown>([waitForCollectors(platform), finishCleanups(platform, id)]);
}
