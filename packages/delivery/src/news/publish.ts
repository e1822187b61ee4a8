import {
  type Group,
  type GroupEvent,
  groupCheckIns,
  groupCounters,
  groupEvents,
  groups,
  type Membership,
  memberName,
  membersOf,
  personOf,
  wasArrivalTold,
} from '@sojourn/groups';
import { type InTransaction, inTransaction } from '@sojourn/platform';
import { groupBy } from '@sojourn/runtime/collections';
import { rethrowOutage } from '@sojourn/runtime/errors';
import { allFinished } from '@sojourn/runtime/promises';
import { EVERYONE, type Store, type Transaction } from '@sojourn/store';
import { getOwner, isGroup } from '../destinations/owner.ts';
import { recheckShownPlaces } from '../destinations/shown-places.ts';
import { enqueue, newDelivery } from '../enqueue.ts';
import { newsKey } from '../keys.ts';
import { forEachDestination, type PlanningContext } from '../notices.ts';
import type { Destination } from '../tables.ts';
import { planForFollowers } from './followers.ts';
import { whyPassedOver, whyShutOut } from './group-destinations.ts';
import { newsPost } from './post.ts';
import { eventIdOf } from './report.ts';
import { consentTo, subjectOfEvent } from './standing.ts';

const EVENTS_A_COMMIT = 200;
/** The events of its check-in that go before each. */
const FOLLOWS = { arrival: [], departure: ['arrival'], correction: ['arrival', 'departure'] } as const;

type Publishing = InTransaction<PlanningContext>;

/** An event that may be told, with the group's number for its check-in. */
interface Numbered {
  event: GroupEvent;
  number?: number;
}

type Published = GroupEvent & Required<Pick<GroupEvent, 'published'>>;

/** All who could hear of a group's events. */
interface Listeners {
  group: Group;
  members: Membership[];
  destinations: Destination[];
}

/** The next unpublished events. Those of a check-in keep their order, even if a faster clock dated the first. */
async function takePending(store: Transaction, groupId: string): Promise<GroupEvent[]> {
  const rows = await store.list(groupEvents, groupId, { orderBy: 'turn', limit: EVENTS_A_COMMIT });
  for (const row of rows) store.assume(groupEvents, row);
  const inOrder = rows.map(async ({ value: event }) => {
    const { news } = event;
    const ids = news.type === 'missed' ? [] : FOLLOWS[news.type].map((type) => eventIdOf(type, news.checkIn.id));
    const earlier = await Promise.all(ids.map((id) => store.get(groupEvents, groupId, id)));
    return [...earlier.flatMap((one) => (one?.sequence === null ? one : [])), event];
  });
  return [...new Map((await Promise.all(inOrder)).flat().map((event) => [event.id, event])).values()];
}

/** The event as far as its member still allows it. One member's damaged row must not hold up the group. */
async function allowedPart({ store, log }: Publishing, event: GroupEvent): Promise<GroupEvent | undefined> {
  const { groupId, userId, news } = event;
  const membership = await consentTo(store, subjectOfEvent(event)).catch((err) => {
    rethrowOutage(err);
    log.error({ err, groupId, userId }, 'An event was not told, as its agreement cannot be read');
  });
  if (!membership) return undefined;
  if (news.type !== 'missed' || membership.sharesSilence) return event;
  return { ...event, news: { ...news, isPhoneSilent: false } };
}

/** Stores what an event adds to the group's check-ins. Undefined for a repeat, a departure with no arrival, or an alarm with one. */
async function recordCheckIn(
  store: Transaction,
  event: GroupEvent,
  nextNumber: () => number,
): Promise<Numbered | undefined> {
  const { groupId, news } = event;
  // The processor may have decided the arrival while the alarm was being raised.
  if (news.type === 'missed') return (await wasArrivalTold(store, subjectOfEvent(event))) ? undefined : { event };
  const { id, arrivedAt, leftAt, leftUncertain } = news.checkIn;
  const known = await store.get(groupCheckIns, groupId, id);
  const isNew = { arrival: !known, departure: known?.leftAt === null, correction: !!known }[news.type];
  if (!isNew) return undefined;
  const beganAt = Math.min(arrivedAt, event.reportedAt);
  const checkIn = known ? { ...known, leftAt, leftUncertain } : { ...news.checkIn, beganAt, number: nextNumber() };
  await store.put(groupCheckIns, groupId, id, checkIn);
  // A person's place may have changed or gone since they arrived. All events of a check-in say the same of it.
  const told = checkIn.person === undefined ? news.checkIn : { ...news.checkIn, place: checkIn.place };
  return { event: { ...event, news: { ...news, checkIn: told } }, number: checkIn.number };
}

/** Numbers the events that may be told, and removes the rest, which so leave no gap. */
async function numberEvents(
  transaction: Publishing,
  groupId: string,
): Promise<{ numbered: Numbered[]; hasMore: boolean }> {
  const { store } = transaction;
  // This is read before all else, so the commit fails if another publisher or `forgetMember` has come in between.
  const counter = { lastSequence: 0, lastNumber: 0, ...(await store.get(groupCounters, groupId, groupId)) };
  const pending = await takePending(store, groupId);
  const [allowed] = await Promise.all([
    Promise.all(pending.map((event) => allowedPart(transaction, event))),
    // In one round trip, for the loop below.
    Promise.all(
      pending.map(({ news }) => news.type !== 'missed' && store.get(groupCheckIns, groupId, news.checkIn.id)),
    ),
  ]);
  const numbered: Numbered[] = [];
  for (const [i, { id }] of pending.entries()) {
    const event = allowed[i];
    const recorded = event && (await recordCheckIn(store, event, () => ++counter.lastNumber));
    if (recorded) numbered.push({ ...recorded, event: { ...recorded.event, sequence: ++counter.lastSequence } });
    else await store.remove(groupEvents, groupId, id);
  }
  if (numbered.length > 0) await store.put(groupCounters, groupId, groupId, counter);
  return { numbered, hasMore: pending.length >= EVENTS_A_COMMIT };
}

async function openDestinations(transaction: Publishing, groupId: string): Promise<Destination[]> {
  const open: Destination[] = [];
  await forEachDestination(transaction, groupId, 'sendsCheckins', async (destination) => {
    const owner = await getOwner(transaction.store, groupId, destination);
    if (owner && isGroup(owner) && !whyShutOut(transaction, owner, destination)) open.push(destination);
  });
  return open;
}

async function planForGroup(transaction: Publishing, listeners: Listeners, event: Published): Promise<Destination[]> {
  const { group } = listeners;
  const subject = subjectOfEvent(event);
  const takers = listeners.destinations.filter((one) => !whyPassedOver(one, event.news.type, subject));
  if (takers.length === 0) return [];
  const post = newsPost(group, event, event.published, event.published.at);
  await allFinished(
    takers.map((destination) => {
      const key = newsKey(event, destination.id);
      return enqueue(transaction, group.id, { ...newDelivery(key, destination, post), visitId: null });
    }),
  );
  return takers;
}

/** One member's events go in order, as an arrival answers the alarm before it. */
async function tellFollowers(transaction: Publishing, listeners: Listeners, events: GroupEvent[]): Promise<string[][]> {
  const { group, members } = listeners;
  const userId = events[0]?.userId;
  const isFollowed = members.some(({ id, follows, alarms }) =>
    id === userId ? alarms?.length : follows.some((follow) => follow.userId === userId),
  );
  const told: string[][] = [];
  for (const event of isFollowed ? events : []) {
    const planning = planForFollowers(transaction, group, event).catch((err) => {
      rethrowOutage(err);
      transaction.log.error({ err, groupId: group.id, userId }, 'Followers could not all be told');
      return [];
    });
    told.push(await planning);
  }
  return told;
}

async function publishedAs({ store, clock }: Publishing, { event, number }: Numbered): Promise<Published> {
  const at = clock.now();
  const name = personOf(event.news) === undefined ? await memberName(store, event.userId) : '';
  return { ...event, published: { at, name, number } };
}

/** `own` are the events of one member or person. */
async function tellOfOne(transaction: Publishing, listeners: Listeners, own: Numbered[]): Promise<void> {
  const events = await Promise.all(own.map((numbered) => publishedAs(transaction, numbered)));
  const [followers, takers] = await Promise.all([
    tellFollowers(transaction, listeners, events),
    allFinished(events.map((event) => planForGroup(transaction, listeners, event))),
  ]);
  for (const [i, event] of events.entries()) {
    const destinations = takers[i]?.map(({ id, kind, name }) => ({ id, kind, name })) ?? [];
    const told = { followers: followers[i] ?? [], destinations };
    await transaction.store.put(groupEvents, event.groupId, event.id, { ...event, told });
  }
}

/**
 * Publishes a group's next events in one transaction, with their numbers, check-ins and deliveries. Any number of
 * processes may call it at once. It says whether more may be waiting.
 */
export function publishGroupEvents(context: PlanningContext, groupId: string): Promise<boolean> {
  return inTransaction(context, async (transaction) => {
    const { store } = transaction;
    const { numbered, hasMore } = await numberEvents(transaction, groupId);
    if (numbered.length === 0) return hasMore;
    const [group, members, destinations] = await Promise.all([
      store.require(groups, groupId, groupId, 'group'),
      membersOf(store, groupId),
      openDestinations(transaction, groupId),
    ]);
    const byUser = [...groupBy(numbered, ({ event }) => event.userId).values()];
    await allFinished(byUser.map((own) => tellOfOne(transaction, { group, members, destinations }, own)));
    if (numbered.some(({ event }) => personOf(event.news) === undefined))
      await recheckShownPlaces(transaction, groupId);
    return hasMore;
  });
}

/** The groups that have unpublished events, however many each has. */
export async function groupsWithPendingEvents(store: Store): Promise<string[]> {
  const totals = await store.totals(groupEvents, EVERYONE, { where: { dueAt: { gte: 0 } }, groupBy: 'groupId' });
  return totals.map(({ group }) => String(group));
}
