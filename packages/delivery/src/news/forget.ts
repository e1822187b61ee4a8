import { getUser } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import { groupCheckIns, groupCounters, groupEvents, groups, memberships } from '@sojourn/groups';
import { inTransaction, type Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { withCredentials } from '../destinations/connection.ts';
import { clearShownPlace, recheckShownPlaces } from '../destinations/shown-places.ts';
import { notifyUser } from '../notices.ts';
import { type Destination, deliveries, destinations } from '../tables.ts';

/** Makes a publisher that read the membership before it ended start over, so that it adds nothing after this. */
export function fencePublishers(platform: Platform, groupId: string): Promise<void> {
  return platform.store.transaction(async (store) => {
    if (!(await store.get(groups, groupId, groupId))) return;
    await store.update(groupCounters, groupId, groupId, (found) => found ?? { lastSequence: 0, lastNumber: 0 });
  });
}

/** Goes by whoever set the destination up, member or not, as it may be on one of their private hosts. */
async function clearRetained(platform: Platform, groupId: string, destination: Destination): Promise<void> {
  const user = destination.managerId === undefined ? undefined : await getUser(platform.store, destination.managerId);
  const manager = user && { ...user, joinedAt: 0 };
  await clearShownPlace(platform, { id: groupId, name: '', createdAt: 0, manager, emails: [] }, destination);
}

/** A leaver may still read what they set up, so it stays off until an owner has looked at it. */
async function switchOff(platform: Platform, groupId: string, { id, managerId }: Destination): Promise<void> {
  await inTransaction(platform, async (transaction) => {
    const found = await transaction.store.get(destinations, groupId, id);
    if (!found || found.managerId !== managerId) return;
    const { isServedBySojourn, newSecret } = KINDS[found.kind];
    const closed = isServedBySojourn ? withCredentials(platform, groupId, found, { secret: newSecret?.() }) : found;
    await transaction.store.put(destinations, groupId, id, { ...closed, enabled: false, managerId: undefined });
    const advice = isServedBySojourn ? 'Replace its address' : 'Check where it points';
    await notifyUser(transaction, groupId, {
      key: `unmanaged ${id} ${managerId} ${found.newsSince}`,
      kind: 'delivery-failed',
      text: `"${found.name}" was switched off, as whoever set it up has left. ${advice}, and switch it on again.`,
      destinationId: id,
    });
  });
}

/**
 * Call once the end of a membership has committed, outside any transaction. It removes what the group and `memberIds`
 * hold about the leaver, and what the leaver was sent about them. Safe to repeat.
 */
export async function forgetMember(
  platform: Platform,
  { groupId, userId, memberIds }: { groupId: string; userId: string; memberIds: string[] },
): Promise<void> {
  const { store } = platform;
  await fencePublishers(platform, groupId);
  // They may have joined again, and what has followed that stays.
  const before = { lt: (await store.get(memberships, groupId, userId))?.joinedAt };
  const sent = { groupId, createdAt: before };
  await allFinished([
    store.removeWhere(groupEvents, groupId, { userId, reportedAt: before }),
    store.removeWhere(groupCheckIns, groupId, { userId, beganAt: before }),
    ...[groupId, ...memberIds].map((owner) =>
      store.removeWhere(deliveries, owner, owner === userId ? sent : { ...sent, memberId: userId }),
    ),
  ]);
  const theirs = (await store.all(destinations, groupId)).filter(({ managerId }) => managerId === userId);
  await allFinished(theirs.map((destination) => clearRetained(platform, groupId, destination)));
  await allFinished(theirs.map((destination) => switchOff(platform, groupId, destination)));
  await recheckShownPlaces(platform, groupId);
}

/** For a deleted group, before its rows go: removes what its members were sent, and what its brokers retain. */
export async function forgetGroupNews(platform: Platform, groupId: string, memberIds: string[]): Promise<void> {
  const { store } = platform;
  await allFinished(memberIds.map((owner) => store.removeWhere(deliveries, owner, { groupId })));
  await allFinished((await store.all(destinations, groupId)).map((one) => clearRetained(platform, groupId, one)));
}
