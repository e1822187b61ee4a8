import { changeUser, getUser, markUserChanged } from '@sojourn/accounts';
import { recheckShownPlaces, tellMembers } from '@sojourn/delivery';
import { waitForCollectors } from '@sojourn/devices';
import type { Follow, Group, Membership } from '@sojourn/groups';
import {
  groupInvitations,
  groupsOf,
  memberName,
  memberships,
  membersOf,
  removeExpectations,
  requireRoomToOwn,
} from '@sojourn/groups';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { type Actor, changeGroupAs } from './change-group.ts';
import { GROUP_LIMITS } from './limits.ts';
import { revokeKeysOf } from './owners-keys.ts';

/** A new member shares nothing, and follows nobody. */
export async function addMember(
  { store, clock }: InTransaction,
  groupId: string,
  userId: string,
  role: Membership['role'],
): Promise<Membership> {
  // Keeps this from overlapping another of the user's joins, or the deletion of their account.
  await changeUser(store, userId, (same) => same);
  if ((await groupsOf(store, userId)).length >= GROUP_LIMITS.groupsOfUser) {
    throw new ConflictError(`An account can be in ${GROUP_LIMITS.groupsOfUser} groups. Leave one first.`);
  }
  if ((await membersOf(store, groupId)).length >= GROUP_LIMITS.members) {
    throw new ConflictError(`A group can have ${GROUP_LIMITS.members} members, and this one is full.`);
  }
  const membership = { id: userId, role, joinedAt: clock.now(), follows: [], sharesSilence: false };
  await store.put(memberships, groupId, userId, membership);
  await recheckShownPlaces({ store, clock }, groupId);
  return membership;
}

/** Whether the group would have members, but no owner, without this one. */
export function isLastOwner(members: Membership[], userId: string): boolean {
  const others = members.filter(({ id }) => id !== userId);
  return others.length > 0 && others.every(({ role }) => role !== 'owner');
}

async function makeOwner(transaction: InTransaction, group: Group, member: Membership, by: string): Promise<void> {
  await transaction.store.put(memberships, group.id, member.id, { ...member, role: 'owner' as const });
  await markUserChanged(transaction.store, group.id);
  const text = `${await memberName(transaction.store, member.id)} is now an owner of "${group.name}".`;
  await tellMembers(transaction, group.id, { text, memberId: member.id, except: by });
}

export async function setMemberRole(
  platform: Platform,
  actor: Actor,
  memberId: string,
  role: Membership['role'],
): Promise<Membership> {
  const changed = await changeGroupAs('owner', platform, actor, async (transaction, group) => {
    const { store } = transaction;
    const member = await store.require(memberships, group.id, memberId, 'member');
    if (role === member.role) return member;
    if (role === 'owner') {
      await requireRoomToOwn(transaction, group, memberId);
      await makeOwner(transaction, group, member, actor.userId);
      return { ...member, role };
    }
    if (!(await membersOf(store, group.id)).some((other) => other.role === 'owner' && other.id !== memberId)) {
      throw new ConflictError('A group needs an owner. Make another member one first.');
    }
    await store.put(memberships, group.id, memberId, { ...member, role });
    await store.removeWhere(groupInvitations, group.id, { createdBy: memberId });
    await revokeKeysOf(transaction, group.id, memberId);
    return { ...member, role };
  });
  await waitForCollectors(platform);
  return changed;
}

/** For a last owner who is going. The member of longest standing who can sign in takes over. */
export async function handOver(transaction: InTransaction, group: Group, ownerId: string): Promise<void> {
  const others = (await membersOf(transaction.store, group.id)).filter(({ id }) => id !== ownerId);
  const accounts = await Promise.all(others.map(({ id }) => getUser(transaction.store, id)));
  const heir = others.find((_, i) => !accounts[i]?.suspended) ?? others[0];
  if (heir) await makeOwner(transaction, group, heir, ownerId);
}

export async function dropFollows(store: Store, groupId: string, isGone: (follow: Follow) => boolean): Promise<void> {
  for (const { id } of await membersOf(store, groupId)) {
    await store.update(memberships, groupId, id, (member) =>
      member?.follows.some(isGone) ? { ...member, follows: member.follows.filter((one) => !isGone(one)) } : undefined,
    );
  }
}

/** Takes a member out of a locked group. What the group was told of them is left for a cleanup. */
export async function endMembership(transaction: InTransaction, groupId: string, userId: string): Promise<void> {
  const { store } = transaction;
  await removeExpectations(store, groupId, userId);
  await store.remove(memberships, groupId, userId);
  await store.removeWhere(groupInvitations, groupId, { createdBy: userId });
  await revokeKeysOf(transaction, groupId, userId);
  await dropFollows(store, groupId, (follow) => follow.userId === userId);
}
