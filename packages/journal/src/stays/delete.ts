import { changeUser, type User } from '@sojourn/accounts';
import { inTransaction, type Platform } from '@sojourn/platform';
import { stays, trackForUpdate } from '@sojourn/tracking';
import { forgetLookUps } from '@sojourn/venues';
import { deletedVisits, visitIdOf } from '../tables.ts';
import { requireStay } from './read.ts';

/** Leaves the stay's times as a deleted visit does, so that neither its own end, a rerun nor an import brings it back. */
export function deleteStay(platform: Platform, user: User, stayId: string): Promise<void> {
  return inTransaction(platform, async (transaction) => {
    const { store } = transaction;
    const id = visitIdOf(user.id, `stay/${stayId}`);
    if (await store.get(deletedVisits, user.id, id)) return;
    // The processor rewrites the track and an import the user's row, so either starts over and sees the deletion.
    await trackForUpdate(transaction, user.id);
    await changeUser(store, user.id, (unchanged) => unchanged);
    const stay = await requireStay(transaction, user, stayId);
    await store.remove(stays, user.id, stay.id);
    await forgetLookUps(store, user.id);
    await store.put(deletedVisits, user.id, id, { id, from: stay.from, to: stay.to });
  });
}
