import { isDeepStrictEqual } from 'node:util';
import type { Place } from '@sojourn/core/geo';
import { destinations, recheckShownPlaces, tellMember } from '@sojourn/delivery';
import { alignExpectations, type Group, groupCaps, memberships, membersOf, requireGroupRoom } from '@sojourn/groups';
import { countCorners, noteChangedPlaces, places, requirePlace, requireRoomForCorners } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { type Actor, changeGroupAs } from './change-group.ts';
import { dropFollows } from './members.ts';
import { sharedPlaces, versionOf, writeCopies } from './sharing.ts';

/** A place that is added has no `before`, and one that is deleted no `after`. */
export interface PlaceEdit {
  id: string;
  before: Place | undefined;
  after: Place | undefined;
}

export function isSamePlace(a: Place | undefined, b: Place | undefined): boolean {
  const asStored = (place: Place): unknown => JSON.parse(JSON.stringify({ ...place, changedAt: undefined }));
  return a && b ? isDeepStrictEqual(asStored(a), asStored(b)) : a === b;
}

export async function requireRoomForEdits(transaction: InTransaction, group: Group, edits: PlaceEdit[]): Promise<void> {
  const [before, after] = [edits.flatMap((edit) => edit.before ?? []), edits.flatMap((edit) => edit.after ?? [])];
  await requireGroupRoom(transaction, group.id, 'places', after.length - before.length);
  const corners = countCorners(after) - countCorners(before);
  await requireRoomForCorners(transaction.store, group.id, corners, groupCaps(transaction.config, group).places);
}

/** Takes a place out of a user's opt-ins to destinations that other people see. Says whether it was in any. */
async function endOptIns(transaction: InTransaction, userId: string, placeId: string): Promise<boolean> {
  const { store } = transaction;
  const optedIn = (await store.all(destinations, userId)).filter(({ optedInPlaces }) =>
    optedInPlaces.includes(placeId),
  );
  for (const { id } of optedIn) {
    await store.update(
      destinations,
      userId,
      id,
      (found) => found && { ...found, optedInPlaces: found.optedInPlaces.filter((other) => other !== placeId) },
    );
  }
  if (optedIn.length > 0) await recheckShownPlaces(transaction, userId);
  return optedIn.length > 0;
}

/** Nobody else may choose a member's public words, so they opt in again under the new name. */
async function renameCopy(
  transaction: InTransaction,
  { group, userId }: { group: Group; userId: string },
  copy: Place,
  name: string,
): Promise<void> {
  await writeCopies(transaction, userId, { put: [{ ...copy, name }] });
  if (!(await endOptIns(transaction, userId, copy.id))) return;
  const text = `"${copy.name}" in "${group.name}" is now called "${name}", so it no longer goes to your destinations that other people see. Switch it on there again if you want to.`;
  await tellMember(transaction, userId, { text, groupId: group.id });
}

/** A new version ends the member's agreement, even the editor's own. A new name does not. */
async function updateCopy(
  transaction: InTransaction,
  { group, editorId, userId }: { group: Group; editorId: string; userId: string },
  copy: Place,
  { id, before = copy, after }: PlaceEdit,
): Promise<void> {
  if (after && versionOf(after) === versionOf(before)) {
    if (after.name !== before.name) await renameCopy(transaction, { group, userId }, copy, after.name);
    return;
  }
  await writeCopies(transaction, userId, { remove: [copy] });
  if (after?.name !== copy.name) await endOptIns(transaction, userId, id);
  if (after) {
    await transaction.store.update(
      memberships,
      group.id,
      userId,
      (member) => member && { ...member, lapsed: [...(member.lapsed ?? []), id] },
    );
  }
  const text = after
    ? `"${before.name}" in "${group.name}" has changed, so you no longer share it. Agree to it again if you want to.`
    : `"${before.name}" was deleted from "${group.name}", so you no longer share it.`;
  if (after || userId !== editorId) await tellMember(transaction, userId, { text, groupId: group.id });
}

function stamped(after: Place, before: Place | undefined, now: number): Place {
  const isAlike = before && versionOf(before) === versionOf(after) && before.peopleTag === after.peopleTag;
  return { ...after, changedAt: isAlike ? before.changedAt : now };
}

/** Every change to a locked group's places goes through here. It writes only those that differ, and gives those. */
export async function writeGroupPlaces(
  transaction: InTransaction,
  group: Group,
  editorId: string,
  offered: PlaceEdit[],
): Promise<PlaceEdit[]> {
  const { store, clock } = transaction;
  const edits = offered.filter(({ before, after }) => !isSamePlace(before, after));
  await requireRoomForEdits(transaction, group, edits);
  for (const { id, before, after } of edits) {
    const value = after ? stamped(after, before, clock.now()) : null;
    await store.write(places, { owner: group.id, id, expect: 'any', value });
  }
  await noteChangedPlaces(
    store,
    group.id,
    edits.map(({ id }) => id),
  );
  const altered = new Map(edits.filter(({ before }) => before).map((edit) => [edit.id, edit]));
  if (altered.size === 0) return edits;
  await alignExpectations(transaction, { groupId: group.id });
  const deleted = new Set(edits.filter(({ after }) => !after).map(({ id }) => id));
  if (deleted.size > 0) await dropFollows(store, group.id, ({ placeId }) => deleted.has(placeId));
  await allFinished(
    (await membersOf(store, group.id)).map(async ({ id: userId }) => {
      for (const { id } of await sharedPlaces(store, group.id, userId)) {
        const edit = altered.get(id);
        // Read by key, so that the member's own edit of their copy cannot be lost.
        const copy = edit && (await store.get(places, userId, id));
        if (edit && copy) await updateCopy(transaction, { group, editorId, userId }, copy, edit);
      }
    }),
  );
  return edits;
}

export function addGroupPlace(platform: Platform, actor: Actor, place: Place): Promise<void> {
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    if (await transaction.store.get(places, group.id, place.id)) {
      throw new ConflictError('The group has a place with this externalId already.', { field: 'externalId' });
    }
    await writeGroupPlaces(transaction, group, actor.userId, [{ id: place.id, before: undefined, after: place }]);
  });
}

export function editGroupPlace<After extends Place | undefined>(
  platform: Platform,
  actor: Actor,
  id: string,
  change: (place: Place) => After,
): Promise<After> {
  return changeGroupAs('owner', platform, actor, async (transaction, group) => {
    const before = await requirePlace(transaction.store, group.id, id);
    const after = change(before);
    await writeGroupPlaces(transaction, group, actor.userId, [{ id, before, after }]);
    return after;
  });
}

export function deleteGroupPlace(platform: Platform, actor: Actor, placeId: string): Promise<void> {
  return editGroupPlace(platform, actor, placeId, () => undefined);
}
