import type { User } from '@sojourn/accounts';
import { type Destination, destinations, isChosenChannel, whyNoNews } from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { type Follow, type Membership, memberships } from '@sojourn/groups';
import { places } from '@sojourn/places';
import type { Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { changeGroupAs } from './change-group.ts';

export interface FollowerChannel {
  destination: Destination;
  isChosen: boolean;
  /** Why nothing reaches it now. */
  problem: string | undefined;
}

/** Each of a member's own destinations whose kind can carry news, oldest first. */
export async function followerChannels(
  platform: Pick<Platform, 'store' | 'vault'>,
  user: User,
  membership: Membership,
): Promise<FollowerChannel[]> {
  const all = (await platform.store.all(destinations, user.id)).sort((a, b) => a.createdAt - b.createdAt);
  return all
    .filter(({ kind }) => KINDS[kind].carriesNews)
    .map((destination) => ({
      destination,
      isChosen: isChosenChannel(membership, destination),
      problem:
        whyNoNews(platform, user, destination) ??
        (destination.status === 'ready' ? undefined : 'It needs reconnecting.'),
    }));
}

function refuse(field: string, words: string): never {
  throw new InputError(`${field}: ${words}`, { field });
}

async function checkFollows(store: Store, groupId: string, userId: string, follows: Follow[]): Promise<void> {
  if (follows.some((follow) => follow.userId === userId)) refuse('follows', 'you cannot follow yourself');
  if (new Set(follows.map((follow) => `${follow.userId} ${follow.placeId}`)).size < follows.length) {
    refuse('follows', 'names one person at one place twice');
  }
  const keysOf = (field: 'userId' | 'placeId') => follows.map((follow) => ({ owner: groupId, id: follow[field] }));
  const found = await Promise.all([store.read(memberships, keysOf('userId')), store.read(places, keysOf('placeId'))]);
  if (found.flat().includes(undefined)) refuse('follows', 'names a person or place that is not in this group');
}

/** One that is out of use for now may be chosen: whether it can carry news is judged for each event. */
async function checkChannels(store: Store, userId: string, ids: string[]): Promise<void> {
  for (const id of ids) {
    const channel = await store.get(destinations, userId, id);
    if (!channel) refuse('channels', `you have no destination ${id}`);
    if (!KINDS[channel.kind].carriesNews) refuse('channels', `"${channel.name}" is for your own check-ins only`);
  }
}

/** Replaces whichever of the two is given. Null for `channels` goes back to the default. */
export function setFollowing(
  platform: Platform,
  groupId: string,
  userId: string,
  { follows, channels }: { follows?: Follow[]; channels?: string[] | null },
): Promise<Membership> {
  return changeGroupAs('member', platform, { groupId, userId }, async ({ store }) => {
    const membership = { ...(await store.require(memberships, groupId, userId, 'group')) };
    if (follows) {
      await checkFollows(store, groupId, userId, follows);
      membership.follows = follows.filter(({ arrivals, departures }) => arrivals || departures);
    }
    if (channels !== undefined) {
      membership.channels = channels ? [...new Set(channels)] : undefined;
      await checkChannels(store, userId, membership.channels ?? []);
    }
    await store.put(memberships, groupId, userId, membership);
    return membership;
  });
}
