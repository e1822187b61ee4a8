import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import type { CheckIn, DeliveryEvent, MissedArrival, Post } from './port.ts';

/** The body of a webhook's request. */
export interface WebhookEvent {
  type: string;
  timestamp: string;
  data: Record<string, unknown>;
}

const CHECK_IN_TYPES: Partial<Record<DeliveryEvent, string>> = {
  arrival: 'created',
  departure: 'ended',
  correction: 'updated',
};

/**
 * A trial and a followed person's check-in have types of their own, so that a receiver which ignores them never takes
 * one for its user's. A group's own webhook has no user to mistake.
 */
function typeOf(ownerId: string, { news, checkIn }: Post, happened: string): string {
  if (news && news.group.id !== ownerId) return `followed.${happened}`;
  return `${checkIn?.trial ? 'trial' : 'checkin'}.${happened}`;
}

/** Whom an event is about. */
function subjectOf(ownerId: string, { news }: Post): object {
  if (!news) return { userId: ownerId };
  const { id, externalId } = news.person;
  return { ...(externalId === undefined ? { userId: id } : { person: externalId }), groupId: news.group.id };
}

function wordsOf({ news, text }: Post): object | undefined {
  if (!news || news.person.externalId !== undefined) return undefined;
  return { name: news.person.name, text, expectedBy: isoTimeOrNull(news.missed?.by ?? news.expectedBy) };
}

function missedData({ expectationId, place, isPhoneSilent }: MissedArrival): object {
  const { id, name, timeZone } = place;
  return { expectationId, place: { id, name, timeZone }, phoneSilent: isPhoneSilent || undefined };
}

function checkInData({ trial: _, arrivedAt, leftAt, place, note, ...facts }: CheckIn): object {
  const times = { arrivedAt: isoTime(arrivedAt), leftAt: isoTimeOrNull(leftAt) };
  return { ...facts, place: { ...place, kind: place.kind ?? 'place' }, note: note ?? null, ...times };
}

/** What the webhook of `ownerId` is told of a check-in or a missed arrival. Undefined for any other post. */
export function visitEventOf(ownerId: string, post: Post): WebhookEvent | undefined {
  const { event, checkIn, news, createdAt } = post;
  const eventOf = (type: string, facts: object): WebhookEvent => ({
    type,
    timestamp: isoTime(createdAt),
    data: { ...subjectOf(ownerId, post), ...wordsOf(post), ...facts },
  });
  if (news?.missed) return eventOf('arrival.missed', missedData(news.missed));
  const happened = CHECK_IN_TYPES[event];
  return happened && checkIn ? eventOf(typeOf(ownerId, post, happened), checkInData(checkIn)) : undefined;
}

export function deletionEventOf(ownerId: string, post: Post, now: number): WebhookEvent | undefined {
  if (!post.checkIn) return undefined;
  const data = { id: post.checkIn.id, number: post.checkIn.number, ...subjectOf(ownerId, post) };
  return { type: typeOf(ownerId, post, 'deleted'), timestamp: isoTime(now), data };
}
