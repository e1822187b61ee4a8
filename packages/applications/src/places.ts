import type { Place } from '@sojourn/core/geo';
import {
  type Actor,
  changeGroupAs,
  isSamePlace,
  type PlaceEdit,
  requireRoomForEdits,
  writeGroupPlaces,
} from '@sojourn/households';
import { countCorners, places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { mapInSlices, nextSlice } from '@sojourn/runtime/time-slices';
import { derivedId } from '@sojourn/runtime/tokens';
import type { Reader } from '@sojourn/store';

/** Few enough that other commits get in between. */
const WRITTEN_AT_ONCE = 250;

type Wanted = Omit<PlaceEdit, 'before'>;

/** It is derived, so a place that is sent again keeps it, and needs no index to be found. */
export function placeIdOf(groupId: string, externalId: string): string {
  return derivedId('place', groupId, externalId).slice(0, 20);
}

function asEdits(store: Reader, groupId: string, wanted: Wanted[]): Promise<PlaceEdit[]> {
  return Promise.all(
    wanted.map(async ({ id, after }) => ({ id, before: await store.get(places, groupId, id), after })),
  );
}

function cornersAdded({ before, after }: PlaceEdit): number {
  return countCorners([after ?? {}]) - countCorners([before ?? {}]);
}

/** Checks that there is room for all the changes, and then makes them a part at a time. Gives those that it made. */
async function changeMany(platform: Platform, actor: Actor, wanted: Wanted[]): Promise<PlaceEdit[]> {
  const { groupId, userId } = actor;
  const needed: PlaceEdit[] = [];
  for (const some of chunksOf(wanted, WRITTEN_AT_ONCE)) {
    const edits = await asEdits(platform.store, groupId, some);
    await mapInSlices(userId, edits, (edit) => isSamePlace(edit.before, edit.after) || needed.push(edit));
  }
  await changeGroupAs('owner', platform, actor, (transaction, group) =>
    requireRoomForEdits(transaction, group, needed),
  );
  // Those that free corners go first, so that no part passes a limit that the whole keeps to.
  const [freeing, others] = [
    needed.filter((edit) => cornersAdded(edit) < 0),
    needed.filter((edit) => cornersAdded(edit) >= 0),
  ];
  const made: PlaceEdit[] = [];
  for (const some of chunksOf([...freeing, ...others], WRITTEN_AT_ONCE)) {
    await nextSlice(userId);
    const written = await changeGroupAs('owner', platform, actor, async (transaction, group) =>
      writeGroupPlaces(transaction, group, userId, await asEdits(transaction.store, groupId, some)),
    );
    made.push(...written);
  }
  return made;
}

/** Adds each place, or replaces the one with its id. */
export async function putPlaces(
  platform: Platform,
  actor: Actor,
  items: Place[],
): Promise<Record<'added' | 'replaced' | 'unchanged', number>> {
  const made = await changeMany(
    platform,
    actor,
    items.map((after) => ({ id: after.id, after })),
  );
  const replaced = made.filter(({ before }) => before).length;
  return { added: made.length - replaced, replaced, unchanged: items.length - made.length };
}

/** Gives how many of them there were. */
export async function deletePlaces(platform: Platform, actor: Actor, externalIds: string[]): Promise<number> {
  const wanted = await mapInSlices(actor.userId, new Set(externalIds), (externalId) => ({
    id: placeIdOf(actor.groupId, externalId),
    after: undefined,
  }));
  return (await changeMany(platform, actor, wanted)).length;
}
