import type { User } from '@sojourn/accounts';
import { KINDS } from '@sojourn/destinations/kinds';
import type { Membership } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { audienceOf } from '../destinations/audience.ts';
import type { Destination } from '../tables.ts';

/** Why a user's own destination may not be sent news of another person, if it may not. */
export function whyNoNews(platform: Pick<Platform, 'vault'>, user: User, destination: Destination): string | undefined {
  if (!KINDS[destination.kind].carriesNews) return 'This kind of destination is for your own check-ins only.';
  if (audienceOf(platform, user, destination).seenByOthers) {
    const isOpenTopic = destination.kind === 'ntfy' && !destination.markedSeenByOthers;
    const who = isOpenTopic ? 'This topic is not marked as protected' : 'Other people see this destination';
    return `${who}, so it gets no news of anyone else.`;
  }
  if (!destination.enabled) return 'The destination is switched off.';
  if (destination.status === 'confirming') return 'The recipient has not confirmed.';
  return undefined;
}

/** Until a follower chooses, it is all that they read themselves, and any webhook that takes their notices. */
export function isChosenChannel({ channels }: Membership, { id, kind, sendsNotices }: Destination): boolean {
  const { carriesNews } = KINDS[kind];
  return channels ? channels.includes(id) : carriesNews === 'as-message' || (!!carriesNews && sendsNotices);
}
