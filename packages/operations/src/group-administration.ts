import { getAccount, markUserChanged } from '@sojourn/accounts';
import { waitForCollectors } from '@sojourn/devices';
import { countHeld, type GroupCaps, groupCaps, groups, lockGroup, MOST_GROUP_CAP, membersOf } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { z } from 'zod';
import { cap, withCapChanges } from './cap-changes.ts';

/** Null goes back to the default. */
export const groupCapChanges = z.strictObject({
  people: cap(MOST_GROUP_CAP),
  places: cap(MOST_GROUP_CAP),
  rate: cap(MOST_GROUP_CAP, 1),
});

export interface GroupLimits {
  caps: GroupCaps;
  /** The caps that an operator has set. The others are shared with its owners' other groups. */
  ownCaps: Partial<GroupCaps>;
  stored: { people: number; places: number };
}

/** What an operator sees of a group: never a name, a person's id or a member who is no owner. */
export interface GroupDetails extends GroupLimits {
  id: string;
  owners: string[];
}

export async function limitsOfGroup({ store, config }: Platform, id: string): Promise<GroupLimits> {
  const group = await store.require(groups, id, id, 'group');
  const [people, places] = await Promise.all([countHeld(store, id, 'people'), countHeld(store, id, 'places')]);
  return { caps: groupCaps(config, group), ownCaps: group.caps ?? {}, stored: { people, places } };
}

export async function detailsOfGroup(platform: Platform, id: string): Promise<GroupDetails> {
  const [limits, members] = await Promise.all([limitsOfGroup(platform, id), membersOf(platform.store, id)]);
  const owners = members.filter(({ role }) => role === 'owner').map((owner) => getAccount(platform.store, owner.id));
  return { id, owners: (await Promise.all(owners)).flatMap((account) => account?.email ?? []), ...limits };
}

/** People and places over a new cap stay. */
export async function setGroupCaps(
  platform: Platform,
  id: string,
  changes: z.infer<typeof groupCapChanges>,
): Promise<void> {
  await platform.store.transaction(async (store) => {
    const group = await lockGroup(store, id);
    await store.put(groups, id, id, { ...group, caps: withCapChanges(group.caps, changes) });
    await markUserChanged(store, id);
  });
  await waitForCollectors(platform);
}
