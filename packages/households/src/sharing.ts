import { writePlaces } from '@sojourn/checkins';
import type { Place } from '@sojourn/core/geo';
import { isoTime } from '@sojourn/core/time';
import { addNotice } from '@sojourn/delivery';
import { groups, memberships } from '@sojourn/groups';
import { countCorners, places, requirePlace, requireRoomForCorners } from '@sojourn/places';
import type { InTransaction, Platform, StoreAndClock } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { derivedId } from '@sojourn/runtime/tokens';
import { EVERYONE, type Store } from '@sojourn/store';
import { trackForUpdate } from '@sojourn/tracking';
import { type Actor, changeGroupAs } from './change-group.ts';
import { GROUP_LIMITS } from './limits.ts';

export interface SharingChoice {
  places: string[];
  /** By place id, the versions that the member was shown. */
  versions?: Record<string, string>;
  sharesSilence?: boolean;
  /** Lapsed agreements that they will not renew. */
  declined?: string[];
}

/** Covers all that decides what a place tells of a member. Its zone counts, as that moves its hours. */
export function versionOf({ lat, lon, radius, polygon, dwell, cooldown, hours, timeZone }: Place): string {
  const windows = hours?.map(({ days, from, to }) => [days.toSorted(), from, to]);
  return derivedId(JSON.stringify([lat, lon, radius, polygon, dwell, cooldown, windows, timeZone]));
}

/** The member's copies of the group's places, each of which is an agreement. */
export function sharedPlaces(store: Store, groupId: string, userId: string): Promise<Place[]> {
  return store.values(places, userId, { where: { groupId } });
}

/** Adds, rewrites and removes a member's copies, so that the change applies to their next fix. */
export async function writeCopies(
  transaction: InTransaction,
  userId: string,
  { put = [], remove = [] }: { put?: Place[]; remove?: Place[] },
): Promise<void> {
  if (put.length + remove.length === 0) return;
  await writePlaces(transaction, userId, async (store) => {
    for (const copy of put) await store.put(places, userId, copy.id, copy);
    for (const { id } of remove) await store.remove(places, userId, id);
    return { places: put, reshaped: [] };
  });
}

/** Ends all of a member's agreements with a locked group, and drops that group's decision from their track. */
export async function stopSharing(transaction: InTransaction, groupId: string, userId: string): Promise<void> {
  await writeCopies(transaction, userId, { remove: await sharedPlaces(transaction.store, groupId, userId) });
  delete (await trackForUpdate(transaction, userId)).groups?.[groupId];
}

/** Replaces the member's agreements. One that stands already keeps its `since`. */
export function setSharing(platform: Platform, actor: Actor, choice: SharingChoice): Promise<void> {
  const { groupId, userId } = actor;
  const { versions, declined = [] } = choice;
  const ids = new Set(choice.places);
  if (ids.size > GROUP_LIMITS.sharedPlaces) {
    throw new ConflictError(`You can share ${GROUP_LIMITS.sharedPlaces} places with one group.`, { field: 'places' });
  }
  return changeGroupAs('member', platform, actor, async (transaction) => {
    const { store, clock } = transaction;
    const chosen = await allFinished([...ids].map((id) => requirePlace(store, groupId, id)));
    const stale = versions && chosen.find((place) => versions[place.id] !== versionOf(place));
    if (stale) {
      const message = `"${stale.name}" has changed since you looked at it. Look again before you agree.`;
      throw new ConflictError(message, { field: 'versions' });
    }
    const before = await sharedPlaces(store, groupId, userId);
    const shared = { groupId, since: clock.now() };
    const put = chosen
      .filter((place) => !before.some(({ id }) => id === place.id))
      .map(({ tags, externalId, metadata, peopleTag, changedAt, ...place }) => ({ ...place, shared }));
    const remove = before.filter(({ id }) => !ids.has(id));
    await requireRoomForCorners(store, userId, countCorners(put) - countCorners(remove));
    await writeCopies(transaction, userId, { put, remove });
    await store.update(memberships, groupId, userId, (member) => {
      const lapsed = member?.lapsed?.filter((id) => !ids.has(id) && !declined.includes(id));
      return member && { ...member, lapsed, sharesSilence: choice.sharesSilence ?? member.sharesSilence };
    });
  });
}

/** A backup brings back agreements that have been ended since, so each member who shares anything is told. */
export async function noteRestoredSharing(platform: StoreAndClock, backedUpAt: number): Promise<void> {
  const { store, clock } = platform;
  const date = isoTime(backedUpAt).slice(0, 10);
  for await (const rows of store.pages(memberships, EVERYONE)) {
    await allFinished(
      rows.map(async ({ owner: groupId, id: userId }) => {
        const group = await store.get(groups, groupId, groupId);
        if (!group || (await sharedPlaces(store, groupId, userId)).length === 0) return;
        const text = `Sojourn was restored from a backup of ${date}. What you share with "${group.name}", and who is in it, are as they were then. Check that you still agree.`;
        await addNotice(platform, userId, { kind: 'group', key: `restored ${groupId} ${clock.now()}`, text, groupId });
      }),
    );
  }
}
