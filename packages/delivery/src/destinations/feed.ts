import type { User } from '@sojourn/accounts';
import { buildCalendar, type CalendarEntry } from '@sojourn/destinations/calendar';
import { visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { hashSecret, secretMatches } from '@sojourn/runtime/tokens';
import { PrivacyMask } from '@sojourn/tracking';
import { deliveryKey } from '../keys.ts';
import { linkUrl } from '../links.ts';
import { groupFeedEntries } from '../news/feed.ts';
import { whyShutOut } from '../news/group-destinations.ts';
import { type Destination, deliveries, destinations } from '../tables.ts';
import { audienceOf, checkInOf, lacksYes, whyWithheld } from './audience.ts';
import { openSecrets } from './connection.ts';
import { type DestinationOwner, getOwner, isGroup } from './owner.ts';

/** Calendar apps fetch the whole feed every time, and some refuse a large one. */
const NEWEST_VISITS = 1000;

export function feedUrl(
  platform: Pick<Platform, 'config'>,
  userId: string,
  destinationId: string,
  secret: string,
): string {
  return linkUrl(platform, `feeds/${userId}/${destinationId}/${secret}/check-ins.ics`);
}

/** The feed, for whoever has its secret. */
export async function readFeed(
  platform: Pick<Platform, 'store' | 'vault'>,
  { userId, id, secret }: { userId: string; id: string; secret: string },
): Promise<string> {
  const { store } = platform;
  const feed = await store.get(destinations, userId, id);
  const owner = feed?.kind === 'icalendar' && feed.enabled && (await getOwner(store, userId, feed));
  if (!feed || !owner || (isGroup(owner) ? whyShutOut(platform, owner, feed) : owner.suspended))
    throw new NotFoundError('feed');
  const credentials = openSecrets(platform, userId, feed).credentials as { secret: string };
  if (!secretMatches(secret, hashSecret(credentials.secret))) throw new NotFoundError('feed');
  return buildFeed(platform, owner, feed);
}

export async function buildFeed(
  platform: Pick<Platform, 'store' | 'vault'>,
  owner: DestinationOwner,
  feed: Destination,
): Promise<string> {
  const entries = isGroup(owner)
    ? groupFeedEntries(platform.store, owner.id, feed, NEWEST_VISITS)
    : ownEntries(platform, owner, feed);
  return buildCalendar(feed.name, await entries);
}

/** The check-ins that were delivered to a feed, as they stand now. One that nobody else sees has earlier ones too. */
async function ownEntries(
  platform: Pick<Platform, 'store' | 'vault'>,
  user: User,
  feed: Destination,
): Promise<CalendarEntry[]> {
  const { store } = platform;
  const [userId, { id }] = [user.id, feed];
  const { seenByOthers } = audienceOf(platform, user, feed);
  const newest = await store.values(visits, userId, {
    where: { logOnly: false },
    orderBy: 'arrivedAt',
    descending: true,
    limit: NEWEST_VISITS,
  });
  const mask = feed.sendsVenues ? await PrivacyMask.load(store, user) : undefined;
  const shown = newest.filter((visit) => !whyWithheld(feed, seenByOthers, visit.place) && !mask?.hidesVisit(visit));
  const keys = shown.map((visit) => ({ owner: userId, id: deliveryKey(userId, visit.id, 'arrival', id) }));
  const placeKeys = shown.map(({ place }) => ({ owner: userId, id: place.id }));
  const [arrivals, placesNow] = await Promise.all([store.read(deliveries, keys), store.read(places, placeKeys)]);
  return shown.flatMap((visit, i): CalendarEntry[] => {
    const arrival = arrivals[i]?.value;
    const isEarlier = visit.status === 'checked-in' && visit.origin !== 'trial' && visit.recordedAt <= feed.createdAt;
    const belongs = arrival ? arrival.state === 'sent' : isEarlier && feed.sendsCheckins && !seenByOthers;
    if (!belongs || placesNow[i]?.value.mode === 'private' || (seenByOthers && lacksYes(visit, arrival))) return [];
    const checkIn = checkInOf(user, visit);
    // The stored message may name what was corrected.
    const message = arrival?.corrected ? undefined : arrival?.post.text;
    return [{ ...checkIn, message, sequence: (arrival?.corrected?.count ?? 0) + (checkIn.leftAt === null ? 0 : 1) }];
  });
}
