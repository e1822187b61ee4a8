import { currentPause } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import {
  type Delivery,
  type Destination,
  isGroup,
  namesHiddenVenue,
  whyClosed,
  whyUnnamed,
  whyWithheld,
} from '@sojourn/delivery';
import type { VisitRecord } from '@sojourn/journal';
import type { DeliveryContext } from './delivery-context.ts';

/** A post that means "I am here now" is skipped once it is older than this. */
export const FRESH_MS = 30 * MINUTE;
const MOVED = 'You moved the check-in to another place.';

/** When the check-in became certain, or the user last asked for it to go. */
export function freshSince({ approvedAt = 0, resentAt = 0 }: Delivery, visit: VisitRecord): number {
  return Math.max(visit.dwellEndedAt, visit.confirmedAt ?? 0, approvedAt, resentAt);
}

function isPaused({ owner }: DeliveryContext, now: number): boolean {
  return !isGroup(owner) && currentPause(owner, now) !== undefined;
}

function whyNotHere(context: DeliveryContext, visit: VisitRecord, now: number): string | undefined {
  const { delivery } = context;
  if (isPaused(context, now)) return 'You are paused.';
  if (delivery.post.checkIn?.place.id !== visit.place.id) return MOVED;
  if (delivery.resentAt === undefined) {
    if (visit.late) return 'The visit was found too late to say that you are there.';
    if (visit.leftAt !== null) return 'You had already left.';
  }
  return now - freshSince(delivery, visit) > FRESH_MS ? 'It could not be sent within 30 minutes.' : undefined;
}

function whyNotCheckIn(
  context: DeliveryContext,
  destination: Destination,
  visit: VisitRecord,
  now: number,
): string | undefined {
  const { delivery, kind, seenByOthers } = context;
  if (visit.status !== 'checked-in' || visit.logOnly) return 'The check-in no longer stands.';
  if (!destination.sendsCheckins) return 'This destination no longer takes check-ins.';
  if (delivery.post.event === 'departure' && kind.departuresAreOptional) {
    if (!destination.sendsDepartures) return 'This destination no longer takes departures.';
    if (isPaused(context, now)) return 'You are paused.';
  }
  if (visit.origin === 'trial' && seenByOthers) return 'A trial never goes where other people see it.';
  const named = delivery.post.checkIn?.place ?? visit.place;
  const withheld = whyWithheld(destination, seenByOthers, visit.place) ?? whyWithheld(destination, seenByOthers, named);
  if (withheld) return withheld;
  // The user's yes is for the venue that the visit has now.
  if (seenByOthers && named.kind === 'venue' && named.id !== visit.place.id) return MOVED;
  if (kind.venues === 'required' && !destination.venues[visit.place.id] && !delivery.post.venueId) {
    return visit.place.kind === 'venue'
      ? `Sojourn does not know which venue this is on ${kind.title}. Resend it to choose one.`
      : 'This place has no confirmed venue.';
  }
  return kind.carriesTime || delivery.post.event !== 'arrival' ? undefined : whyNotHere(context, visit, now);
}

function isBesidePrivate({ delivery, visit, mask }: DeliveryContext): boolean {
  return !!mask && ((!!visit && mask.hidesVisit(visit)) || namesHiddenVenue(mask, delivery));
}

/** The checks made just before sending. It gives the reason to skip, if there is one. */
export function whySkipped(context: DeliveryContext, destination: Destination, now: number): string | undefined {
  const { delivery, owner, news, visit, parent, seenByOthers } = context;
  const { event, checkIn } = delivery.post;
  if (!isGroup(owner) && owner.suspended) return 'The account is suspended.';
  if (event === 'confirmation') return destination.status === 'confirming' ? undefined : 'It is confirmed already.';
  if (destination.status === 'confirming') return 'The recipient has not confirmed.';
  if (destination.status === 'connecting') return 'The destination is not connected.';
  if (event === 'test') return undefined;
  // News states its own time, so it is never too weak or too late.
  if (news) return news.whyNot;
  if (!destination.enabled) return 'The destination is switched off.';
  const closed = context.places.map(whyClosed).find(Boolean);
  if (closed) return closed;
  if (isBesidePrivate(context)) return 'The venue is in or beside a private place.';
  if (checkIn && visit) return whyNotCheckIn(context, destination, visit, now);
  if (!destination.sendsNotices) return 'This destination no longer takes questions and notices.';
  const named = delivery.namedPlaceId ? { id: delivery.namedPlaceId } : delivery.namedVenue;
  const withheld = named && whyUnnamed(destination, seenByOthers, named);
  if (withheld) return withheld;
  if (visit && seenByOthers && isPaused(context, now)) return 'You are paused.';
  if (event !== 'question') return undefined;
  const isOpen = delivery.asksAbout ? parent?.state === 'asking' : visit?.status === 'asking';
  return isOpen ? undefined : 'The question is no longer open.';
}
