import { DAY, HOUR } from '@sojourn/core/time/time';
import { checkInOf } from '@sojourn/delivery/destinations/audience';
import { addressStamp } from '@sojourn/delivery/destinations/confirmation';
import { linkUrl, sealLink } from '@sojourn/delivery/links';
import type { Destination } from '@sojourn/delivery/tables';
import type { Call, Connection } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform/platform';
import { untilSubscribed } from './announcing.ts';
import { arrivalKeyOf, type Situation } from './situation.ts';
import { whereaboutsFor } from './whereabouts.ts';

const CONFIRMATION_OPEN_MS = 3 * DAY;

function answerLinks(
  platform: Platform,
  { user, delivery, visit, leader }: Situation,
): { yes: string; no: string } | undefined {
  if (delivery.post.event !== 'question' || !visit) return undefined;
  const subject = delivery.asksAbout ? { deliveryId: delivery.asksAbout } : { visitId: visit.id };
  const expiresAt = (delivery.asksAbout ? leader?.dueAt : visit.askUntil) ?? Date.now() + HOUR;
  const link = (yes: boolean): string =>
    linkUrl(platform, `answers/${sealLink(platform, 'answers', { userId: user.id, ...subject, yes, expiresAt })}`);
  return { yes: link(true), no: link(false) };
}

/** Links are made for each attempt, so that no token lies in a stored post. */
function linksOf(platform: Platform, situation: Situation, destination: Destination): ReturnType<Call['links']> {
  const userId = situation.user.id;
  const recipient = {
    userId,
    destinationId: destination.id,
    addressStamp: addressStamp(platform, userId, destination),
  };
  const link = (purpose: 'confirmations' | 'unsubscriptions', expiresAt: number | null): string =>
    linkUrl(platform, `${purpose}/${sealLink(platform, purpose, { ...recipient, expiresAt })}`);
  return {
    answers: answerLinks(platform, situation),
    confirm: link('confirmations', Date.now() + CONFIRMATION_OPEN_MS),
    unsubscribe: link('unsubscriptions', null),
  };
}

export function callOf(
  platform: Platform,
  situation: Situation,
  destination: Destination,
  connection: Connection,
): Call {
  const { delivery, user, visit } = situation;
  const { id: key, post, doubtSince, receipt } = delivery;
  const whereabouts: Call['whereabouts'] = () => whereaboutsFor(platform, user, destination, delivery);
  return {
    ...connection,
    key,
    arrivalKey: arrivalKeyOf(user.id, delivery),
    post,
    doubtSince,
    receipt,
    latest: visit && checkInOf(user, visit),
    venueId: post.checkIn && destination.venues[post.checkIn.place.id]?.id,
    whereabouts,
    untilSubscribed: () => untilSubscribed(platform, user.id, destination, whereabouts),
    links: () => linksOf(platform, situation, destination),
  };
}
