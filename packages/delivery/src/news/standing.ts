import { getUser } from '@sojourn/accounts';
import { makeRules, surroundsPrivate } from '@sojourn/core/detection';
import { metresOutside, type Place } from '@sojourn/core/geo';
import type { Post } from '@sojourn/destinations/port';
import { type Membership, memberships } from '@sojourn/groups';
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
}

export function subjectOf({ news, checkIn }: Post): Subject | undefined {
  if (!news) return undefined;
  const about = { groupId: news.group.id, userId: news.person.id };
  if (news.missed) return { ...about, placeId: news.missed.place.id, beganAt: news.missed.by, isMissed: true };
  return checkIn && { ...about, placeId: checkIn.place.id, beganAt: checkIn.arrivedAt, isMissed: false };
}

/** No position is kept to test, so a private place hides a shared one whose centre it covers, unless it is a small part. */
export function hides(own: Place, shared: Place): boolean {
  return own.mode === 'private' && metresOutside(own, shared) <= 0 && !surroundsPrivate(makeRules([own], []), shared);
}

/**
 * The member's part in the group, if this may still be told of them. A private place does not hold back a missed
 * arrival, as the lack of one would give it away. Calls made at the same time share their round trips.
 */
export async function consentTo(store: Store, subject: Subject): Promise<Membership | undefined> {
  const { groupId, userId, placeId, beganAt, isMissed } = subject;
  const [user, membership, copy, own] = await Promise.all([
    getUser(store, userId),
    store.get(memberships, groupId, userId),
    store.get(places, userId, placeId),
    isMissed ? [] : store.all(places, userId),
  ]);
  if (!user || user.suspended || copy?.shared?.groupId !== groupId || copy.shared.since > beganAt) return undefined;
  return own.some((place) => hides(place, copy)) ? undefined : membership;
}
