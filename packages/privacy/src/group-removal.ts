import { isWithin, type TimeRange } from '@sojourn/core/time';
import {
  type Delivery,
  deliveries,
  forgetGroupNews,
  forgetGroupNotices,
  forgetMember,
  recheckShownPlaces,
} from '@sojourn/delivery';
import { type GroupEvent, groupEvents, groupsOf, membersOf } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import type { AnyTable, Row } from '@sojourn/store';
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

type Moment = number | null | undefined;

function momentsOfEvent({ news }: GroupEvent): Moment[] {
  return news.type === 'missed' ? [news.by] : [news.checkIn.arrivedAt, news.checkIn.leftAt];
}

function momentsOfDelivery({ post }: Delivery): Moment[] {
  return [post.news?.missed?.by, post.checkIn?.arrivedAt, post.checkIn?.leftAt];
}

/** Removes the events that name a moment of an erased range, and their deliveries, whether or not those were sent. */
export async function eraseGroupNews(platform: Platform, userId: string, range: TimeRange): Promise<void> {
  const { store } = platform;
  async function erase<T>(
    table: AnyTable,
    pages: AsyncIterable<Row<T>[]>,
    momentsOf: (value: T) => Moment[],
  ): Promise<void> {
    const isErased = ({ value }: Row<T>): boolean => momentsOf(value).some((at) => at && isWithin(at, range));
    for await (const rows of pages) {
      await allFinished(rows.filter(isErased).map(({ owner, id }) => store.remove(table, owner, id)));
    }
  }
  for (const { group } of await groupsOf(store, userId)) {
    // Events go first, so that none is published after its deliveries were looked for.
    await erase(groupEvents, store.pages(groupEvents, group.id, { where: { userId } }), momentsOfEvent);
    const where = { groupId: group.id, memberId: userId };
    for (const { id } of [group, ...(await membersOf(store, group.id))]) {
      await erase(deliveries, store.pages(deliveries, id, { where }), momentsOfDelivery);
    }
    await recheckShownPlaces(platform, group.id);
  }
}
