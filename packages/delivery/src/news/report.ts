import { type GroupCheckIn, type GroupEvent, type GroupNews, groupEvents } from '@sojourn/groups';
import type { InTransaction } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { type EnqueueContext, wakeInjectors } from '../enqueue.ts';

/** In place of a delivery's key, it tells an injector that the owner has events to publish. */
export const PENDING_EVENTS = 'events';

export function eventIdOf(type: 'arrival' | 'departure', checkInId: string): string {
  return derivedId(type, checkInId);
}

export function correctionIdOf(checkInId: string, count: number): string {
  return derivedId('correction', checkInId, count);
}

function placeOf({ id, name, lat, lon, timeZone }: GroupCheckIn['place']): GroupCheckIn['place'] {
  return { id, name, lat, lon, timeZone };
}

/** Copies only the fields that a group may learn. */
function forGroup(userId: string, news: GroupNews): Pick<GroupEvent, 'id' | 'news'> {
  if (news.type === 'missed') {
    return { id: derivedId(news.type, news.expectationId, news.by), news: { ...news, place: placeOf(news.place) } };
  }
  const { id, person, arrivedAt, leftAt, leftUncertain, weak, late, place } = news.checkIn;
  const end = news.type === 'arrival' ? { leftAt: null, leftUncertain: false } : { leftAt, leftUncertain };
  const about = person === undefined ? { userId, place: placeOf(place) } : { userId, person, place };
  const eventId = news.type === 'correction' ? correctionIdOf(id, news.count) : eventIdOf(news.type, id);
  return { id: eventId, news: { ...news, checkIn: { id, ...about, arrivedAt, ...end, weak, late } } };
}

/**
 * Call in the transaction that decides the event. An injector publishes it after the commit. Safe to repeat. A check-in
 * keeps its id, so a member's must match nothing of their own.
 */
export async function reportGroupEvent(
  transaction: InTransaction<EnqueueContext>,
  groupId: string,
  userId: string,
  news: GroupNews,
): Promise<void> {
  const { store, clock } = transaction;
  const event = { ...forGroup(userId, news), groupId, userId, reportedAt: clock.now(), sequence: null };
  if (await store.insert(groupEvents, groupId, event.id, event)) wakeInjectors(transaction, groupId, PENDING_EVENTS);
}
