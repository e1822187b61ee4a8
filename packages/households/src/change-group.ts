import { type Group, lockGroup, requireMember, requireOwner } from '@sojourn/groups';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';

/** Who is acting on which group. */
export interface Actor {
  groupId: string;
  userId: string;
}

/** Runs a change with the group locked, provided that the actor still has the role when it commits. */
export function changeGroupAs<Result>(
  role: 'member' | 'owner',
  platform: Platform,
  { groupId, userId }: Actor,
  change: (transaction: InTransaction, group: Group) => Promise<Result>,
): Promise<Result> {
  return inTransaction(platform, async (transaction) => {
    const group = await lockGroup(transaction.store, groupId);
    await (role === 'owner' ? requireOwner : requireMember)(transaction.store, groupId, userId);
    return change(transaction, group);
  });
}
