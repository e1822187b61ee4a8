import { isWithin, type TimeRange } from '@sojourn/core/time';
import { deliveries, forgetGroupNews, forgetGroupNotices, forgetMember } from '@sojourn/delivery';
import { groupEvents, groupsOf, membersOf } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { forgetPeople } from './people-removal.ts';
import type { GroupExit } from './tables.ts';

/** Removes what the group and its members hold about one who has left, and what that one holds about them. */
export async function forgetMembership(platform: Platform, userId: string, exit: GroupExit): Promise<void> {
  const { groupId, memberIds, until } = exit;
  await forgetMember(platform, { groupId, userId, memberIds });
  for (const id of memberIds) {
    await forgetGroupNotices(platform.store, id, { groupId, until, memberId: id === userId ? undefined : userId });
  }
}

export async function forgetGroup(platform: Platform, { groupId, memberIds, until }: GroupExit): Promise<void> {
  const { database } = platform;
  await forgetGroupNews(platform, groupId, memberIds);
  for (const id of memberIds) await forgetGroupNotices(database, id, { groupId, until });
  await forgetPeople(platform, groupId);
  await allFinished(database.tables.map((table) => database.removeWhere(table, groupId)));
}

/** Removes the alarms for arrivals missed in an erased range, and their deliveries. Check-ins go with `eraseVisits`. */
export async function eraseMissedArrivals({ store }: Platform, userId: string, range: TimeRange): Promise<void> {
  for (const { group } of await groupsOf(store, userId)) {
    // Events go first, so that none is published after its deliveries were looked for.
    for await (const rows of store.pages(groupEvents, group.id, { where: { userId } })) {
      const erased = rows.filter(({ value: { news } }) => news.type === 'missed' && isWithin(news.by, range));
      await allFinished(erased.map(({ id }) => store.remove(groupEvents, group.id, id)));
    }
    for (const { id: owner } of [group, ...(await membersOf(store, group.id))]) {
      for await (const rows of store.pages(deliveries, owner, { where: { groupId: group.id, memberId: userId } })) {
        const erased = rows.filter(({ value: { post } }) => post.news?.missed && isWithin(post.news.missed.by, range));
        await allFinished(erased.map(({ id }) => store.remove(deliveries, owner, id)));
      }
    }
  }
}
