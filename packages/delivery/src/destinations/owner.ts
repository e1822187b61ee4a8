import { getUser, type User } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import { type Group, groups, memberships, membersOf } from '@sojourn/groups';
import type { Store } from '@sojourn/store';
import type { Destination } from '../tables.ts';

export interface GroupOwner extends Group {
  /** The member who acts for it: the caller of a request, or else whoever set the destination up, while they stay. */
  manager: (User & { joinedAt: number }) | undefined;
  /** Its members' addresses, which are all that it may mail. */
  emails: string[];
}

/** Whose destinations and deliveries they are. */
export type DestinationOwner = User | GroupOwner;

export function isGroup(owner: DestinationOwner): owner is GroupOwner {
  return 'emails' in owner;
}

/** The account whose limits and private hosts apply, so that a group gives nobody more than they have alone. */
export function accountOf(owner: DestinationOwner): User | undefined {
  return isGroup(owner) ? owner.manager : owner;
}

async function memberEmails(store: Store, groupId: string): Promise<string[]> {
  const users = await Promise.all((await membersOf(store, groupId)).map(({ id }) => getUser(store, id)));
  return users.flatMap((user) => user?.email ?? []);
}

async function getManager(store: Store, groupId: string, userId: string): Promise<GroupOwner['manager']> {
  const [user, membership] = await Promise.all([getUser(store, userId), store.get(memberships, groupId, userId)]);
  return user && membership && { ...user, joinedAt: membership.joinedAt };
}

/** A group, as one of its members acts for it. */
export async function groupAsOwner(store: Store, group: Group, userId: string): Promise<GroupOwner> {
  const [manager, emails] = await Promise.all([getManager(store, group.id, userId), memberEmails(store, group.id)]);
  return { ...group, manager, emails };
}

/** The user or group that has a destination, with as much as reaching that one takes. Undefined once deleted. */
export async function getOwner(
  store: Store,
  ownerId: string,
  destination: Destination | undefined,
): Promise<DestinationOwner | undefined> {
  const managerId = destination?.managerId;
  const user = managerId === undefined ? await getUser(store, ownerId) : undefined;
  if (user) return user;
  const [group, manager, emails] = await Promise.all([
    store.get(groups, ownerId, ownerId),
    managerId === undefined ? undefined : getManager(store, ownerId, managerId),
    destination && KINDS[destination.kind].recipient ? memberEmails(store, ownerId) : [],
  ]);
  return group && { ...group, manager, emails };
}
