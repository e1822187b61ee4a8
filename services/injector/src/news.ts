import {
  consentTo,
  type Delivery,
  type Destination,
  type DestinationOwner,
  isChosenChannel,
  isGroup,
  type Subject,
  subjectOf,
  whyNoNews,
  whyPassedOver,
  whyShutOut,
} from '@sojourn/delivery';
import { KINDS } from '@sojourn/destinations/kinds';
import { newsText } from '@sojourn/destinations/news';
import { memberships, wasArrivalTold } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';

/** How a delivery about a member of a group stands, just before it is sent. */
export interface NewsStanding {
  subject: Subject;
  /** The member no longer allows it, or its follower has left. A reason would tell something, so it leaves no trace. */
  isWithdrawn: boolean;
  /** Why the destination may not have it. */
  whyNot: string | undefined;
  /** The delivery, less any words that the member has since taken back. */
  delivery: Delivery;
}

function withoutSilence(delivery: Delivery): Delivery {
  const { news, createdAt } = delivery.post;
  if (!news?.missed?.isPhoneSilent) return delivery;
  const post = { ...delivery.post, news: { ...news, missed: { ...news.missed, isPhoneSilent: false } } };
  return { ...delivery, post: { ...post, text: newsText(post, createdAt) } };
}

/** Its words are no longer true, and would be read after the arrival's. A program gets every event, with its times. */
async function whyOutdated(store: Store, { destination }: Delivery, subject: Subject): Promise<string | undefined> {
  if (!subject.isMissed || KINDS[destination.kind].carriesNews !== 'as-message') return undefined;
  const hasArrived = await store.transaction((transaction) => wasArrivalTold(transaction, subject));
  return hasArrived ? 'They have arrived since.' : undefined;
}

/** Undefined for a delivery about its own user. */
export async function readNewsStanding(
  platform: Pick<Platform, 'store' | 'vault'>,
  owner: DestinationOwner,
  destination: Destination | undefined,
  planned: Delivery,
): Promise<NewsStanding | undefined> {
  const { store } = platform;
  const subject = subjectOf(planned.post);
  if (!subject) return undefined;
  const [member, follower, outdated] = await Promise.all([
    consentTo(store, subject),
    isGroup(owner) ? undefined : store.get(memberships, subject.groupId, owner.id),
    whyOutdated(store, planned, subject),
  ]);
  const delivery = member?.sharesSilence ? planned : withoutSilence(planned);
  if (isGroup(owner)) {
    const whyNot =
      destination &&
      (whyShutOut(platform, owner, destination) ?? whyPassedOver(destination, planned.post.event, subject));
    return { subject, delivery, isWithdrawn: !member, whyNot: whyNot ?? outdated };
  }
  const isUnchosen = destination && follower && !isChosenChannel(follower, destination);
  const whyNot = isUnchosen
    ? 'This destination no longer carries news of that group.'
    : destination && whyNoNews(platform, owner, destination);
  const isWithdrawn = !member || !follower || follower.joinedAt > subject.beganAt;
  return { subject, delivery, isWithdrawn, whyNot: whyNot ?? outdated };
}
