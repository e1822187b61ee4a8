import type { Place } from '@sojourn/core/geo';
import { tellMember } from '@sojourn/delivery';
import { alignExpectations, memberships, membersOf } from '@sojourn/groups';
import { countCorners, places, requirePlace, requireRoomForCorners } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { type Actor, changeGroupAs } from './change-group.ts';
import { GROUP_LIMITS } from './limits.ts';
import { dropFollows } from './members.ts';
import { versionOf, writeCopies } from './sharing.ts';

async function forEachCopy(
  { store }: InTransaction,
  groupId: string,
  placeId: string,
  work: (userId: string, copy: Place) => Promise<void>,
): Promise<void> {
  await allFinished(
    (await membersOf(store, groupId)).map(async ({ id }) => {
      const copy = await store.get(places, id, placeId);
      if (copy) await work(id, copy);
    }),
  );
}

export function addGroupPlace(platform: Platform, actor: Actor, place: Place): Promise<void> {
  return changeGroupAs('owner', platform, actor, async ({ store }, group) => {
    if ((await store.count(places, group.id)) >= GROUP_LIMITS.places) {
      throw new ConflictError(`A group can hold ${GROUP_LIMITS.places} places. Delete some first.`);
    }
    await requireRoomForCorners(store, group.id, countCorners([place]));
    await store.put(places, group.id, place.id, place);
  });
}

/** A new version ends every agreement to the place, the editor's own too. */
export function editGroupPlace(
  platform: Platform,
  actor: Actor,
  placeId: string,
  change: (place: Place) => Place,
): Promise<Place> {
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    const { store } = transaction;
    const before = await requirePlace(store, group.id, placeId);
    const after = change(before);
    await requireRoomForCorners(store, group.id, countCorners([after]) - countCorners([before]));
    await store.put(places, group.id, placeId, after);
    await alignExpectations(transaction, { groupId: group.id });
    if (versionOf(after) !== versionOf(before)) {
      const text = `"${before.name}" in "${group.name}" has changed, so you no longer share it. Agree to it again if you want to.`;
      await forEachCopy(transaction, group.id, placeId, async (userId, copy) => {
        await writeCopies(transaction, userId, { remove: [copy] });
        await store.update(
          memberships,
          group.id,
          userId,
          (member) => member && { ...member, lapsed: [...(member.lapsed ?? []), placeId] },
        );
        await tellMember(transaction, userId, { text, groupId: group.id });
      });
    } else if (after.name !== before.name) {
      await forEachCopy(transaction, group.id, placeId, (userId, copy) =>
        writeCopies(transaction, userId, { put: [{ ...copy, name: after.name }] }),
      );
    }
    return after;
  });
}

export function deleteGroupPlace(platform: Platform, actor: Actor, placeId: string): Promise<void> {
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    const { store } = transaction;
    const { name } = await requirePlace(store, group.id, placeId);
    await store.remove(places, group.id, placeId);
    await alignExpectations(transaction, { groupId: group.id });
    await dropFollows(store, group.id, (follow) => follow.placeId === placeId);
    const text = `"${name}" was deleted from "${group.name}", so you no longer share it.`;
    await forEachCopy(transaction, group.id, placeId, async (userId, copy) => {
      await writeCopies(transaction, userId, { remove: [copy] });
      if (userId !== actor.userId) await tellMember(transaction, userId, { text, groupId: group.id });
    });
  });
}
