import { getUser } from '@sojourn/accounts';
import { ForbiddenError, NotFoundError } from '@sojourn/runtime/errors';
import { EVERYONE, type Store } from '@sojourn/store';
import { type Group, groups, type Membership, memberships } from './tables.ts';

/** A group, and one user's part in it. */
export interface JoinedGroup {
  group: Group;
  membership: Membership;
}

/** An outsider cannot tell the group from one that does not exist. */
export async function requireMember(store: Store, groupId: string, userId: string): Promise<JoinedGroup> {
  const [group, membership] = await Promise.all([
    store.get(groups, groupId, groupId),
    store.get(memberships, groupId, userId),
  ]);
  if (!group || !membership) throw new NotFoundError('group');
  return { group, membership };
}

export async function requireOwner(store: Store, groupId: string, userId: string): Promise<JoinedGroup> {
  const joined = await requireMember(store, groupId, userId);
  if (joined.membership.role !== 'owner') throw new ForbiddenError('Only an owner of the group may do that.');
  return joined;
}

/** In the order in which they joined. */
export async function membersOf(store: Store, groupId: string): Promise<Membership[]> {
  return (await store.all(memberships, groupId)).sort((a, b) => a.joinedAt - b.joinedAt);
}

/** In the order in which the user joined them. */
export async function groupsOf(store: Store, userId: string): Promise<JoinedGroup[]> {
  const rows = await store.list(memberships, EVERYONE, { where: { userId }, orderBy: 'userId' });
  const joined = await Promise.all(
    rows.map(async ({ owner, value: membership }) => {
      const group = await store.get(groups, owner, owner);
      return group ? [{ group, membership }] : [];
    }),
  );
  return joined.flat().sort((a, b) => a.membership.joinedAt - b.membership.joinedAt);
}

/** All that members learn of one another's accounts. */
export async function memberName(store: Store, userId: string): Promise<string> {
  return (await getUser(store, userId))?.name ?? 'A former member';
}

/**
 * Rewrites the group's row. A transaction that changes its members, places or agreements starts with this, so that no
 * two of them overlap, and what each finds by a query still holds at its commit.
 */
export async function lockGroup(transaction: Store, groupId: string): Promise<Group> {
  const group = await transaction.update(groups, groupId, groupId, (same) => same);
  if (!group) throw new NotFoundError('group');
  return group;
}
