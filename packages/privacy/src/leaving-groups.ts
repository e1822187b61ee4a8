import { changeUser } from '@sojourn/accounts';
import { tellMember } from '@sojourn/delivery';
import { waitForCollectors } from '@sojourn/devices';
import { countHeld, type Group, groups, groupsOf, lockGroup, memberships, membersOf } from '@sojourn/groups';
import type { Actor } from '@sojourn/households';
import { changeGroupAs, closeGroup, endMembership, handOver, isLastOwner, stopSharing } from '@sojourn/households';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';

/** The group goes with its last member. */
async function takeOut(transaction: InTransaction, groupId: string, userId: string): Promise<void> {
  const memberIds = (await membersOf(transaction.store, groupId)).map(({ id }) => id);
  const isLast = memberIds.length === 1;
  await (isLast ? closeGroup(transaction, groupId) : endMembership(transaction, groupId, userId));
  const task = { groupId, memberIds, until: transaction.clock.now() };
  await scheduleCleanup(transaction, userId, { kind: isLast ? 'group' : 'membership', ...task });
}

/** An heir may not be handed an application's people, and leaving must not delete them by surprise. */
async function requireNoPeople({ store }: InTransaction, group: Group, ownerId: string): Promise<void> {
  // Adding a person rewrites this row too, so none can be missed.
  await changeUser(store, ownerId, (same) => same);
  if (group.isRemovingPeople || (await countHeld(store, group.id, 'people')) === 0) return;
  throw new ConflictError(
    'You are the only owner of a group that holds an application’s people. Make another member an owner first, or delete the people or the group.',
  );
}

/** Anyone can leave, and an owner can remove anyone. All that the group was told of them goes too. */
export async function removeMember(platform: Platform, actor: Actor, userId: string): Promise<void> {
  const isLeaving = userId === actor.userId;
  await changeGroupAs(isLeaving ? 'member' : 'owner', platform, actor, async (transaction, group) => {
    await transaction.store.require(memberships, group.id, userId, 'member');
    if (isLastOwner(await membersOf(transaction.store, group.id), userId)) {
      await requireNoPeople(transaction, group, userId);
      await handOver(transaction, group, userId);
    }
    await stopSharing(transaction, group.id, userId);
    await takeOut(transaction, group.id, userId);
    const text = `You were removed from "${group.name}". You share nothing with it any more.`;
    if (!isLeaving) await tellMember(transaction, userId, { text });
  });
  await allFinished<unknown>([waitForCollectors(platform), finishCleanups(platform, userId)]);
}

export async function deleteGroup(platform: Platform, actor: Actor): Promise<void> {
  await changeGroupAs('owner', platform, actor, async (transaction, { id: groupId, name }) => {
    const memberIds = (await membersOf(transaction.store, groupId)).map(({ id }) => id);
    const text = `The group "${name}" was deleted. You share nothing with it any more.`;
    await allFinished(
      memberIds.map(async (userId) => {
        await stopSharing(transaction, groupId, userId);
        if (userId !== actor.userId) await tellMember(transaction, userId, { text });
      }),
    );
    await closeGroup(transaction, groupId);
    const until = transaction.clock.now();
    await scheduleCleanup(transaction, actor.userId, { kind: 'group', groupId, memberIds, until });
  });
  await allFinished<unknown>([waitForCollectors(platform), finishCleanups(platform, actor.userId)]);
}

/** The heir was never shown the group's people, and has not agreed to answer for them, so they go. */
async function passOn(transaction: InTransaction, group: Group, ownerId: string): Promise<void> {
  await handOver(transaction, group, ownerId);
  await transaction.store.put(groups, group.id, group.id, { ...group, isRemovingPeople: true });
  await scheduleCleanup(transaction, ownerId, { kind: 'people', groupId: group.id });
}

/** For the transaction that deletes an account, whose copies of places go with its other rows. */
export async function leaveAllGroups(transaction: InTransaction, userId: string): Promise<void> {
  for (const { group } of await groupsOf(transaction.store, userId)) {
    const locked = await lockGroup(transaction.store, group.id);
    if (!(await transaction.store.get(memberships, group.id, userId))) continue;
    if (isLastOwner(await membersOf(transaction.store, group.id), userId)) await passOn(transaction, locked, userId);
    await takeOut(transaction, group.id, userId);
  }
}
