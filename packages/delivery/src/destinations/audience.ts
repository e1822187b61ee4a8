import { currentPause, type User } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Audience, CheckIn, DeliveryEvent } from '@sojourn/destinations/port';
import type { VisitRecord } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import type { PrivacyMask } from '@sojourn/tracking';
import type { Delivery, Destination } from '../tables.ts';
import { openSecrets } from './connection.ts';
import { type DestinationOwner, isGroup } from './owner.ts';

/** For a group, "others" are those outside it. */
export function audienceOf(
  platform: Pick<Platform, 'vault'>,
  owner: DestinationOwner,
  destination: Destination,
): Audience {
  const { settings } = openSecrets(platform, owner.id, destination);
  const kind = KINDS[destination.kind];
  const recipient = kind.recipient?.(settings);
  if (isGroup(owner) && recipient && owner.emails.includes(recipient)) {
    return { seenByOthers: false, words: 'One member of the group, by e-mail.' };
  }
  const audience = {
    ...kind.audience(settings, isGroup(owner) ? '' : (owner.email ?? '')),
    ...(destination.settingsLost && { words: kind.usualAudience }),
  };
  if (audience.seenByOthers || !destination.markedSeenByOthers) return audience;
  return { seenByOthers: true, words: 'Other people: you marked it so.' };
}

/** Whether a destination's kind has this event, and its owner has asked for it where that is a choice. */
export function takesEvent({ kind, sendsDepartures }: Destination, event: DeliveryEvent): boolean {
  const { events, departuresAreOptional } = KINDS[kind];
  return event === 'departure' && departuresAreOptional ? sendsDepartures === true : events.includes(event);
}

type Named = Pick<CheckIn['place'], 'id' | 'kind'>;

/** Why a destination may not hear of a place or venue, if it may not. For a venue, see `lacksYes` too. */
export function whyWithheld(
  destination: Destination,
  seenByOthers: boolean,
  { id: placeId, kind }: Named,
): string | undefined {
  if (kind === 'venue') return destination.sendsVenues ? undefined : 'Venues are not switched on for this destination.';
  if (destination.excludedPlaces.includes(placeId)) return 'This place is excluded from this destination.';
  if (!seenByOthers || destination.optedInPlaces.includes(placeId)) return undefined;
  return 'Other people see this destination, and this place is not opted in.';
}

/** The same for a question or notice. It comes before any yes, so it names no venue where others see it. */
export function whyUnnamed(channel: Destination, seenByOthers: boolean, named: Named): string | undefined {
  if (named.kind === 'venue' && seenByOthers)
    return 'Other people see this destination, so its questions name no venue.';
  return whyWithheld(channel, seenByOthers, named);
}

/**
 * Whether a visit is at a venue to which the user has not said yes, so that other people may not see it. Approving or
 * resending its `arrival` is a yes for that destination.
 */
export function lacksYes({ place, origin, confirmedAt }: VisitRecord, arrival: Delivery | undefined): boolean {
  if (place.kind !== 'venue' || origin === 'manual') return false;
  return (confirmedAt ?? arrival?.approvedAt ?? arrival?.resentAt) === undefined;
}

export function venueNamedBy({ post, namedVenue }: Delivery): CheckIn['place'] | undefined {
  return post.checkIn?.place.kind === 'venue' ? post.checkIn.place : namedVenue;
}

export function namesHiddenVenue(mask: PrivacyMask, delivery: Delivery): boolean {
  const venue = venueNamedBy(delivery);
  return venue !== undefined && mask.hidesStay(venue);
}

/** Why no destination may hear of a place any more, if none may. A deleted place leaves its check-ins standing. */
export function whyClosed(place: Place | undefined): string | undefined {
  if (place?.mode === 'private') return 'You made this place private.';
  return place?.mode === 'log' ? 'You set this place to be logged only.' : undefined;
}

/** What destinations may know of a visit. A departure during a pause is not part of that. */
export function checkInOf(user: User, visit: VisitRecord): CheckIn {
  const { id, number, place, note, arrivedAt, weak, late } = visit;
  const leftAt = visit.leftAt !== null && currentPause(user, visit.leftAt) ? null : visit.leftAt;
  const leftUncertain = leftAt !== null && visit.leftUncertain;
  return { id, number, place, note, arrivedAt, leftAt, leftUncertain, weak, late, trial: visit.origin === 'trial' };
}
