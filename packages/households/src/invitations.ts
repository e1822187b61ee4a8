import { getUser } from '@sojourn/accounts';
import { DAY } from '@sojourn/core/time';
import { tellMembers } from '@sojourn/delivery';
import type { Group, GroupInvitation, JoinedGroup } from '@sojourn/groups';
import { groupInvitations, groups, lockGroup, memberName, memberships } from '@sojourn/groups';
import { inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { ConflictError, ForbiddenError, InputError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { EVERYONE, type Store } from '@sojourn/store';
import { type Actor, changeGroupAs } from './change-group.ts';
import { hashCode, newCode } from './invitation-codes.ts';
import { GROUP_LIMITS } from './limits.ts';
import { addMember } from './members.ts';

async function isAdministrator(store: Store, userId: string): Promise<boolean> {
  const user = await getUser(store, userId);
  return user?.role === 'admin' && !user.suspended;
}

/** That lasts only while whoever made it is an administrator. */
export async function mayCreateAccount(store: Store, invitation: GroupInvitation): Promise<boolean> {
  return invitation.createsAccount && (await isAdministrator(store, invitation.createdBy));
}

/** Newest first. */
export async function openGroupInvitations(
  { store, clock }: StoreAndClock,
  groupId: string,
): Promise<GroupInvitation[]> {
  const where = { expiresAt: { gt: clock.now() } };
  return store.values(groupInvitations, groupId, { where, orderBy: 'createdAt', descending: true });
}

/** The code is in the link's fragment, which browsers send to no server. Neither can be shown again. */
export function inviteToGroup(
  platform: Platform,
  actor: Actor,
  { days, name, createsAccount }: { days: number; name?: string; createsAccount?: boolean },
): Promise<{ invitation: GroupInvitation; code: string; link: string }> {
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    const { store, clock, config } = transaction;
    const isAdmin = await isAdministrator(store, actor.userId);
    if (createsAccount && !isAdmin) {
      throw new ForbiddenError('Only an administrator’s invitation can create an account.', {
        field: 'createsAccount',
      });
    }
    if ((await openGroupInvitations(transaction, group.id)).length >= GROUP_LIMITS.openInvitations) {
      throw new ConflictError(`A group can have ${GROUP_LIMITS.openInvitations} open invitations. Withdraw some.`);
    }
    const code = newCode();
    const invitation = {
      id: newId(),
      name: name ?? null,
      codeHash: hashCode(code),
      createsAccount: createsAccount ?? isAdmin,
      createdBy: actor.userId,
      createdAt: clock.now(),
      expiresAt: clock.now() + days * DAY,
    };
    await store.put(groupInvitations, group.id, invitation.id, invitation);
    return { invitation, code, link: `${config.publicUrl}/groups/join#${code}` };
  });
}

export function revokeGroupInvitation(platform: Platform, actor: Actor, id: string): Promise<void> {
  return changeGroupAs('owner', platform, actor, async ({ store }, group) => {
    await store.require(groupInvitations, group.id, id, 'invitation');
    await store.remove(groupInvitations, group.id, id);
  });
}

/** `field` names the code in the request. */
export async function requireGroupInvitation(
  { store, clock }: StoreAndClock,
  code: string,
  field = 'code',
): Promise<{ group: Group; invitation: GroupInvitation }> {
  const where = { codeHash: hashCode(code) };
  const [row] = await store.list(groupInvitations, EVERYONE, { where, orderBy: 'codeHash' });
  // Read again by key, so that a transaction fails if another spends it first.
  const invitation = row && (await store.get(groupInvitations, row.owner, row.id));
  const group = row && (await store.get(groups, row.owner, row.owner));
  if (group && invitation && invitation.expiresAt > clock.now()) return { group, invitation };
  throw new InputError('This invitation is mistyped, has been used, or has expired. Ask for a new one.', { field });
}

/** Spends the invitation and adds the member, or does neither. */
export function joinGroup(platform: Platform, userId: string, code: string): Promise<JoinedGroup> {
  return inTransaction(platform, async (transaction) => {
    const { store } = transaction;
    const { group, invitation } = await requireGroupInvitation(transaction, code);
    await lockGroup(store, group.id);
    if (await store.get(memberships, group.id, userId)) {
      throw new ConflictError(`You are in "${group.name}" already. The invitation is still open for someone else.`);
    }
    await store.remove(groupInvitations, group.id, invitation.id);
    const membership = await addMember(transaction, group.id, userId, 'member');
    const text = `${await memberName(store, userId)} has joined "${group.name}", and can see what you share there from now on.`;
    await tellMembers(transaction, group.id, { text, memberId: userId, except: userId });
    return { group, membership };
  });
}
