import type { InTransaction } from '@sojourn/platform';
import { derivedId } from '@sojourn/runtime/tokens';
import { type GroupNews, groupEvents } from './tables.ts';

/** Adds an event to the group's outbox. Safe to repeat. */
export async function reportGroupEvent(
  { store, clock }: InTransaction,
  groupId: string,
  userId: string,
  news: GroupNews,
): Promise<void> {
  const subject = news.type === 'missed' ? `${news.expectationId} ${news.by}` : news.checkIn.id;
  const id = derivedId(groupId, userId, news.type, subject);
  if (await store.get(groupEvents, groupId, id)) return;
  await store.put(groupEvents, groupId, id, { id, userId, reportedAt: clock.now(), news, sequence: null });
}
