import { getUser } from '@sojourn/accounts';
import { DAY, localDate } from '@sojourn/core/time';
import type { Post } from '@sojourn/destinations/port';
import {
  type Alarm,
  beginningOf,
  type Group,
  type GroupEvent,
  type Membership,
  memberName,
  memberships,
  membersOf,
} from '@sojourn/groups';
import type { InTransaction } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import type { Store } from '@sojourn/store';
import { enqueue, newDelivery } from '../enqueue.ts';
import { deliveryKey } from '../keys.ts';
import { forEachDestination, type PlanningContext } from '../notices.ts';
import { isChosenChannel, whyNoNews } from './channels.ts';
import { newsPost } from './post.ts';

type Event = Pick<GroupEvent, 'id' | 'userId' | 'news'>;

/** Whoever follows a person at a place in any way hears that they are overdue there. */
function follows(member: Membership, { userId, news }: Event): boolean {
  const { id: placeId } = news.type === 'missed' ? news.place : news.checkIn.place;
  const follow = member.follows.find((each) => each.userId === userId && each.placeId === placeId);
  return (
    !!follow && { arrival: follow.arrivals, departure: follow.departures, correction: false, missed: true }[news.type]
  );
}

/** Removes and gives the alarms that an arrival answers: those of its own day, or of the 24 hours before it. */
async function takeAlarms(store: Store, groupId: string, { userId, news }: Event): Promise<Alarm[]> {
  if (news.type !== 'arrival') return [];
  const person = await store.get(memberships, groupId, userId);
  if (!person?.alarms) return [];
  const { place, arrivedAt } = news.checkIn;
  const isOver = ({ placeId, by }: Alarm): boolean =>
    placeId === place.id && localDate(by, place.timeZone) <= localDate(arrivedAt, place.timeZone);
  const over = person.alarms.filter(isOver);
  const alarms = person.alarms.filter((alarm) => !isOver(alarm));
  if (over.length > 0) await store.put(memberships, groupId, userId, { ...person, alarms });
  return over.filter(({ by }) => arrivedAt < by + DAY);
}

async function keepAlarm(store: Store, groupId: string, userId: string, alarm: Alarm): Promise<void> {
  await store.update(memberships, groupId, userId, (person) => {
    const recent = person?.alarms?.filter(({ by }) => by > alarm.by - 2 * DAY) ?? [];
    return person && { ...person, alarms: [...recent, alarm] };
  });
}

/** Whether any of the follower's channels took it. */
async function planForOne(
  transaction: PlanningContext,
  follower: Membership,
  subject: string,
  post: Post,
): Promise<boolean> {
  const user = await getUser(transaction.store, follower.id);
  if (!user) return false;
  let isTold = false;
  await forEachDestination(transaction, user.id, 'news', async (channel) => {
    if (!isChosenChannel(follower, channel) || whyNoNews(transaction, user, channel)) return;
    const key = deliveryKey(user.id, subject, post.event, channel.id);
    await enqueue(transaction, user.id, { ...newDelivery(key, channel, post), visitId: null });
    isTold = true;
  });
  return isTold;
}

/**
 * Stores and queues what an event owes to its followers' channels, and gives the ids of those who will be told. Call it
 * for a group's events in their order, once each, in the transaction that publishes them.
 */
export async function planForFollowers(
  transaction: InTransaction<PlanningContext>,
  group: Pick<Group, 'id' | 'name'>,
  event: Event,
): Promise<string[]> {
  const { store, clock } = transaction;
  const { userId, news } = event;
  const [members, name, alarms] = await Promise.all([
    membersOf(store, group.id),
    memberName(store, userId),
    takeAlarms(store, group.id, event),
  ]);
  const told: string[] = [];
  await allFinished(
    members.map(async (member) => {
      const alarm = alarms.findLast(({ toldTo }) => toldTo.includes(member.id));
      if (member.id === userId || beginningOf(news) < member.joinedAt || !(alarm || follows(member, event))) return;
      const post = newsPost(group, event, { name, expectedBy: alarm?.by }, clock.now());
      if (await planForOne(transaction, member, post.checkIn?.id ?? event.id, post)) told.push(member.id);
    }),
  );
  if (news.type === 'missed' && told.length > 0) {
    await keepAlarm(store, group.id, userId, { placeId: news.place.id, by: news.by, toldTo: told });
  }
  return told;
}
