import { markUserChanged } from '@sojourn/accounts';
import { tellMember } from '@sojourn/delivery';
import { groupKeys, membersOf } from '@sojourn/groups';
import type { InTransaction } from '@sojourn/platform';

/** For a locked group's owner who stops being one. They may still hold the keys that they made, so those go too. */
export async function revokeKeysOf(transaction: InTransaction, groupId: string, userId: string): Promise<void> {
  const { store } = transaction;
  // Collectors also cache who the owners are.
  await markUserChanged(store, groupId);
  const theirs = (await store.all(groupKeys, groupId)).filter(({ createdBy }) => createdBy === userId);
  if (theirs.length === 0) return;
  for (const { id } of theirs) await store.remove(groupKeys, groupId, id);
  const names = theirs.map(({ name }) => `"${name}"`).join(', ');
  const text = `These keys were revoked, as whoever made them is no longer an owner of the group: ${names}. Make new ones if an application needs them.`;
  for (const { id, role } of await membersOf(store, groupId)) {
    if (role === 'owner') await tellMember(transaction, id, { text, groupId });
  }
}
