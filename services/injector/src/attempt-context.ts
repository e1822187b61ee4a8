import { DAY, HOUR } from '@sojourn/core/time';
import type { Destination } from '@sojourn/delivery';
import {
  addressStamp,
  buildFeed,
  type ConnectionContext,
  checkInOf,
  connectionOf,
  isGroup,
  linkUrl,
  sealLink,
} from '@sojourn/delivery';
import { newsText } from '@sojourn/destinations/news';
import type { Answers, AttemptContext } from '@sojourn/destinations/port';
import type { Platform } from '@sojourn/platform';
import { untilSubscribed } from './announcing.ts';
import { arrivalKeyOf, type DeliveryContext } from './delivery-context.ts';
import { whereaboutsFor } from './whereabouts.ts';

type LinkContext = Pick<Platform, 'vault' | 'config' | 'clock'>;

const CONFIRMATION_OPEN_MS = 3 * DAY;
/** Enough to hold the right venue nearly always, and few enough to read at a glance. */
const MOST_OTHER_VENUES = 4;

function answerLinks(
  platform: LinkContext,
  { owner, delivery, visit, parent, mask }: DeliveryContext,
): Answers | undefined {
  const { post, asksAbout, namedVenue, unanswerable } = delivery;
  if (post.event !== 'question' || !visit || unanswerable) return undefined;
  const subject = asksAbout ? { deliveryId: asksAbout } : { visitId: visit.id };
  const expiresAt = (asksAbout ? parent?.dueAt : visit.askUntil) ?? platform.clock.now() + HOUR;
  const link = (yes: boolean, venueId?: string): string => {
    const token = sealLink(platform, 'answers', { userId: owner.id, ...subject, venueId, yes, expiresAt });
    return linkUrl(platform, `answers/${token}`);
  };
  const guesses = namedVenue && !asksAbout ? (visit.guesses?.slice(1) ?? []) : [];
  const others = guesses.filter((venue) => !mask?.hidesStay(venue)).slice(0, MOST_OTHER_VENUES);
  const credits = new Set([namedVenue, ...others].flatMap((venue) => venue?.credit ?? []));
  return {
    yes: link(true),
    no: link(false),
    others: others.map(({ id, name, category }) => ({ name, category, url: link(true, id) })),
    credit: [...credits].join('; ') || undefined,
    expiresAt,
  };
}

/** Links are made for each attempt, so that no token lies in a stored post. */
function linksOf(
  platform: LinkContext,
  context: DeliveryContext,
  destination: Destination,
): ReturnType<AttemptContext['links']> {
  const ownerId = context.owner.id;
  const recipient = {
    userId: ownerId,
    destinationId: destination.id,
    addressStamp: addressStamp(platform, ownerId, destination),
  };
  const link = (purpose: 'confirmations' | 'unsubscriptions', expiresAt: number | null): string =>
    linkUrl(platform, `${purpose}/${sealLink(platform, purpose, { ...recipient, expiresAt })}`);
  return {
    answers: answerLinks(platform, context),
    confirm: link('confirmations', platform.clock.now() + CONFIRMATION_OPEN_MS),
    unsubscribe: link('unsubscriptions', null),
  };
}

export function attemptContextOf(
  platform: ConnectionContext & Pick<Platform, 'store'>,
  context: DeliveryContext,
  destination: Destination,
): AttemptContext {
  const { delivery, owner, visit } = context;
  const { id: key, post, doubtSince, receipt } = delivery;
  const whereabouts: AttemptContext['whereabouts'] = () => whereaboutsFor(platform, owner, destination, delivery);
  return {
    ...connectionOf(platform, owner, destination),
    key,
    arrivalKey: arrivalKeyOf(owner.id, delivery),
    // A message gives the day unless that is today, which a retry can outlast.
    post: post.news && !context.kind.carriesTime ? { ...post, text: newsText(post, platform.clock.now()) } : post,
    doubtSince,
    receipt,
    latest: post.news ? post.checkIn : visit && !isGroup(owner) ? checkInOf(owner, visit) : undefined,
    venueId: (post.checkIn && destination.venues[post.checkIn.place.id]?.id) ?? post.venueId,
    whereabouts,
    untilSubscribed: () => untilSubscribed(platform, owner, destination, whereabouts),
    feed: async () => (destination.enabled ? buildFeed(platform, owner, destination) : undefined),
    links: () => linksOf(platform, context, destination),
  };
}
