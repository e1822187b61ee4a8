import { markUserChanged } from '@sojourn/accounts';
import { tellMembers } from '@sojourn/delivery';
import {
  type Group,
  groupInvitations,
  groups,
  type JoinedGroup,
  memberships,
  membersOf,
  removeExpectations,
} from '@sojourn/groups';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { newId } from '@sojourn/runtime/tokens';
import { type Actor, changeGroupAs } from './change-group.ts';
import { addMember } from './members.ts';

export function createGroup(platform: Platform, userId: string, name: string): Promise<JoinedGroup> {
  return inTransaction(platform, async (transaction) => {
    const group = { id: newId(), name, createdAt: transaction.clock.now() };
    await transaction.store.addOwner(group.id, 'group');
    await transaction.store.put(groups, group.id, group.id, group);
    return { group, membership: await addMember(transaction, group.id, userId, 'owner') };
  });
}

export function renameGroup(platform: Platform, actor: Actor, name: string): Promise<Group> {
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    if (name === group.name) return group;
    await transaction.store.put(groups, group.id, group.id, { ...group, name });
    const text = `The group "${group.name}" is now called "${name}".`;
    await tellMembers(transaction, group.id, { text, except: actor.userId });
    return { ...group, name };
  });
}

/** Shuts everyone out of a locked group, and refuses all new rows for it. Its other rows are left for a cleanup. */
export async function closeGroup({ store }: InTransaction, groupId: string): Promise<void> {
  await removeExpectations(store, groupId);
  for (const { id } of await membersOf(store, groupId)) await store.remove(memberships, groupId, id);
  await store.removeWhere(groupInvitations, groupId);
  await store.remove(groups, groupId, groupId);
  await store.removeOwner(groupId);
  await markUserChanged(store, groupId);
}
