import { users } from '@sojourn/accounts';
import { places } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import type { Config } from '@sojourn/runtime/config';
import { ConflictError } from '@sojourn/runtime/errors';
import { memoize } from '@sojourn/runtime/memoize';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import type { Reader, Store } from '@sojourn/store';
import { groupsOf, membersOf } from '../members.ts';
import { type Group, type GroupCaps, groups } from '../tables.ts';
import { countPeople } from './people.ts';

export const MOST_GROUP_CAP = 10_000_000;

const SETTINGS = {
  SOJOURN_GROUP_PEOPLE: wholeNumberSetting(0, MOST_GROUP_CAP).default(1000),
  SOJOURN_GROUP_PLACES: wholeNumberSetting(0, MOST_GROUP_CAP).default(10_000),
  SOJOURN_GROUP_RATE: wholeNumberSetting(1, MOST_GROUP_CAP).default(100),
};

type Held = 'people' | 'places';

type Capping = InTransaction<Pick<Platform, 'store' | 'config'>>;

const defaultGroupCaps = memoize(({ env }: Config): GroupCaps => {
  const settings = readSettings(SETTINGS, env);
  return {
    people: settings.SOJOURN_GROUP_PEOPLE,
    places: settings.SOJOURN_GROUP_PLACES,
    rate: settings.SOJOURN_GROUP_RATE,
  };
});

/** A cap that is not in `group.caps` is the default, which the group shares with its owners' other groups. */
export function groupCaps(config: Config, group: Group): GroupCaps {
  return { ...defaultGroupCaps(config), ...group.caps };
}

export function countHeld(store: Reader, groupId: string, what: Held): Promise<number> {
  return what === 'people' ? countPeople(store, groupId) : store.count(places, groupId);
}

/** What counts against a user's default: all that is in the groups that they own, but those with a cap of their own. */
async function heldBy(store: Store, userId: string, what: Held): Promise<number> {
  const counted = (await groupsOf(store, userId)).filter(
    ({ group, membership }) => membership.role === 'owner' && group.caps?.[what] === undefined,
  );
  const counts = await Promise.all(counted.map(({ group }) => countHeld(store, group.id, what)));
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Rewrites the rows of the group's owners, so that no two additions that count against one of them overlap. */
async function lockOwners(store: Store, groupId: string, newOwnerId?: string): Promise<string[]> {
  const members = await membersOf(store, groupId);
  const ids = members.filter(({ id, role }) => role === 'owner' || id === newOwnerId).map(({ id }) => id);
  await Promise.all(ids.map((id) => store.update(users, id, id, (same) => same)));
  return ids;
}

/** Call in the transaction that adds people or places to a group. Every one of its owners must have the room. */
export async function groupRoom(
  { store, config }: Capping,
  groupId: string,
  what: Held,
): Promise<{ left: number; limit: string }> {
  const group = await store.require(groups, groupId, groupId, 'group');
  if (what === 'people' && group.isRemovingPeople) {
    throw new ConflictError('The people of the group’s former owner are being removed. Try again shortly.');
  }
  const ownerIds = await lockOwners(store, groupId);
  const [cap, isOwnCap] = [groupCaps(config, group)[what], group.caps?.[what] !== undefined];
  const held = await Promise.all(
    isOwnCap ? [countHeld(store, groupId, what)] : ownerIds.map((id) => heldBy(store, id, what)),
  );
  const limit = isOwnCap ? `This group can hold ${cap} ${what}` : `An owner's groups can hold ${cap} ${what} in all`;
  return { left: Math.max(0, cap - Math.max(0, ...held)), limit };
}

export async function requireGroupRoom(capping: Capping, groupId: string, what: Held, adding: number): Promise<void> {
  if (adding <= 0) return;
  const { left, limit } = await groupRoom(capping, groupId, what);
  if (adding > left) throw new ConflictError(`${limit}. Delete some, or ask the operator for more.`);
}

/** Call in the transaction that makes a member an owner, as all that the group holds then counts against them. */
export async function requireRoomToOwn({ store, config }: Capping, group: Group, userId: string): Promise<void> {
  await lockOwners(store, group.id, userId);
  for (const what of ['people', 'places'] as const) {
    const adding = group.caps?.[what] === undefined ? await countHeld(store, group.id, what) : 0;
    const cap = defaultGroupCaps(config)[what];
    if (adding === 0 || (await heldBy(store, userId, what)) + adding <= cap) continue;
    throw new ConflictError(
      `An owner's groups can hold ${cap} ${what} in all, and this one would take theirs past that. Ask the operator for more.`,
    );
  }
}
