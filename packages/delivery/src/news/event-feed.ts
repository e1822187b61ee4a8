import { visitEventOf, type WebhookEvent } from '@sojourn/destinations/webhook-event';
import {
  beginningOf,
  EVENT_KEPT_MS,
  type Group,
  type GroupEvent,
  groupCounters,
  groupEvents,
  type Membership,
  membersOf,
  personOf,
} from '@sojourn/groups';
import type { StoreAndClock } from '@sojourn/platform';
import { newsPost } from './post.ts';

/** How far a reader has come. Every event after `sequence` was published at `at` or later. */
export interface FeedPosition {
  sequence: number;
  at: number;
}

interface FeedQuery {
  after: FeedPosition | undefined;
  since: number;
  limit: number;
  /** Skip to the newest `limit` events. */
  latest?: boolean;
}

interface FeedPage {
  items: (WebhookEvent & { id: string })[];
  end: FeedPosition;
  hasMore: boolean;
}

/** The event as a reader may see it. A leaver's events are removed just after their membership. */
function shownPart(event: GroupEvent, members: Membership[], since: number): GroupEvent | undefined {
  const { userId, news } = event;
  if (personOf(news) !== undefined) return event;
  const member = members.find(({ id }) => id === userId);
  if (!member || Math.min(beginningOf(news), event.reportedAt) < since) return undefined;
  return news.type !== 'missed' || member.sharesSilence ? event : { ...event, news: { ...news, isPhoneSilent: false } };
}

/**
 * A group's events after `after`, in the order of publication, as its webhooks get them. Members' events count from
 * `since`. Undefined where some that follow `after` may have expired.
 */
export async function readEventFeed(
  { store, clock }: StoreAndClock,
  group: Group,
  { after, since, limit, latest }: FeedQuery,
): Promise<FeedPage | undefined> {
  const now = clock.now();
  // The counter commits with its events, so once it is read, all up to it can be.
  const [counter, members] = await Promise.all([
    store.get(groupCounters, group.id, group.id),
    membersOf(store, group.id),
  ]);
  const [first, last] = [after?.sequence ?? 0, counter?.lastSequence ?? 0];
  const isKept = (at: number): boolean => at + EVENT_KEPT_MS > now;
  if (after && first < last && !isKept(after.at)) {
    const [next] = await store.values(groupEvents, group.id, { where: { sequence: first + 1 } });
    if (!next?.published || !isKept(next.published.at)) return undefined;
  }
  const items: FeedPage['items'] = [];
  const lastPage = (): FeedPage => ({
    items: latest ? items.toReversed() : items,
    end: { sequence: Math.max(first, last), at: now },
    hasMore: false,
  });
  const query = { where: { sequence: { gt: first, lte: last } }, orderBy: 'sequence', limit: limit + 1 } as const;
  for await (const rows of store.pages(groupEvents, group.id, { ...query, descending: latest })) {
    for (const { value } of rows) {
      const [{ id, sequence, published }, shown] = [value, shownPart(value, members, since)];
      if (!shown || !published || sequence === null || !isKept(published.at)) continue;
      if (items.length === limit && latest) return lastPage();
      if (items.length === limit) return { items, end: { sequence: sequence - 1, at: published.at }, hasMore: true };
      const body = visitEventOf(group.id, newsPost(group, shown, published, published.at));
      if (body) items.push({ id, ...body });
    }
  }
  return lastPage();
}
