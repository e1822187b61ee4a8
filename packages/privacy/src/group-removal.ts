import { forgetGroupNews, forgetGroupNotices, forgetMember } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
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
  await allFinished(database.tables.map((table) => database.removeWhere(table, groupId)));
}
