import { getUser } from '@sojourn/accounts';
import { makeRules, surroundsPrivate } from '@sojourn/core/detection';
import { metresOutside, type Place } from '@sojourn/core/geo';
import type { Post } from '@sojourn/destinations/port';
import { beginningOf, type GroupEvent, type Membership, memberships, personOf } from '@sojourn/groups';
import { places } from '@sojourn/places';
import type { Store } from '@sojourn/store';

/** Whom and what a piece of news is about. */
export interface Subject {
  groupId: string;
  userId: string;
  placeId: string;
  /** The arrival, or the time that was missed. */
  beganAt: number;
  isMissed: boolean;
  /** It is one of an application's people, and not a member. */
  isPerson: boolean;
}

export function subjectOf({ news, checkIn }: Post): Subject | undefined {
  if (!news) return undefined;
  const about = { groupId: news.group.id, userId: news.person.id, isPerson: news.person.externalId !== undefined };
  if (news.missed) return { ...about, placeId: news.missed.place.id, beganAt: news.missed.by, isMissed: true };
  return checkIn && { ...about, placeId: checkIn.place.id, beganAt: checkIn.arrivedAt, isMissed: false };
}

export function subjectOfEvent({ groupId, userId, news }: GroupEvent): Subject {
  const { place } = news.type === 'missed' ? news : news.checkIn;
  const about = { groupId, userId, isPerson: personOf(news) !== undefined };
  return { ...about, placeId: place.id, beganAt: beginningOf(news), isMissed: news.type === 'missed' };
}

/** No position is kept to test, so a private place hides a shared one whose centre it covers, unless it is a small part. */
export function hides(own: Place, shared: Place): boolean {
  return own.mode === 'private' && metresOutside(own, shared) <= 0 && !surroundsPrivate(makeRules([own], []), shared);
}

/**
 * What else a member allows, if this may still be told of them. A private place does not hold back a missed arrival, as
 * the lack of one would give it away. A person need only exist. Calls made at the same time share their round trips.
 */
export async function consentTo(
  store: Store,
  subject: Subject,
): Promise<Pick<Membership, 'sharesSilence'> | undefined> {
  const { groupId, userId, placeId, beganAt, isMissed, isPerson } = subject;
  if (isPerson) return (await getUser(store, userId)) && { sharesSilence: false };
  const [user, membership, copy, own] = await Promise.all([
    getUser(store, userId),
    store.get(memberships, groupId, userId),
    store.get(places, userId, placeId),
    isMissed ? [] : store.all(places, userId),
  ]);
  if (!user || user.suspended || copy?.shared?.groupId !== groupId || copy.shared.since > beganAt) return undefined;
  return own.some((place) => hides(place, copy)) ? undefined : membership;
}
