import { newsText } from '@sojourn/destinations/news';
import type { Post } from '@sojourn/destinations/port';
import { type Group, type GroupEvent, personOf } from '@sojourn/groups';

export interface NewsFacts {
  /** The member's name. */
  name: string;
  /** The group's number for the check-in. */
  number?: number;
  expectedBy?: number;
}

/** What a group's destination or a follower's channel is sent for an event. */
export function newsPost(
  group: Pick<Group, 'id' | 'name'>,
  { id: eventId, userId, news }: Pick<GroupEvent, 'id' | 'userId' | 'news'>,
  { name, number, expectedBy }: NewsFacts,
  createdAt: number,
): Post {
  const externalId = personOf(news);
  const about = { eventId, group: { id: group.id, name: group.name }, person: { id: userId, name, externalId } };
  const worded = (post: Omit<Post, 'createdAt' | 'text'>): Post => ({
    ...post,
    createdAt,
    text: newsText(post, createdAt),
  });
  if (news.type === 'missed') {
    const { expectationId, place, by, isPhoneSilent } = news;
    const missed = { expectationId, place: { id: place.id, name: place.name, timeZone: place.timeZone }, by };
    return worded({ event: 'missed', news: { ...about, missed: { ...missed, isPhoneSilent } } });
  }
  const { userId: _, person: __, ...facts } = news.checkIn;
  const checkIn = { ...facts, number: number ?? null, trial: false };
  return worded({ event: news.type, checkIn, news: { ...about, expectedBy } });
}
