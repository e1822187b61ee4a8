import type { Person } from '@sojourn/accounts';
import { type GroupEvent, type GroupNews, groupEvents } from '@sojourn/groups';
import type { VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { InTransaction } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import type { EnqueueContext } from '../enqueue.ts';
import { correctionIdOf, eventIdOf, reportGroupEvent } from './report.ts';

/** What was last reported of a check-in's end, and how many corrections it has had. */
async function lastEnd(
  store: Store,
  departure: GroupEvent,
  checkInId: string,
): Promise<{ news: GroupNews; count: number }> {
  for (let [{ news }, count] = [departure, 0]; ; count++) {
    const next = await store.get(groupEvents, departure.groupId, correctionIdOf(checkInId, count + 1));
    if (!next) return { news, count };
    news = next.news;
  }
}

/** Tells a person's group what is new of their check-in: an arrival, a departure, or a departure that has moved. */
export async function reportPersonVisit(
  transaction: InTransaction<EnqueueContext>,
  { id: userId, person: { groupId, externalId: person } }: Person,
  visit: VisitRecord,
  isNew: boolean,
): Promise<void> {
  const { store } = transaction;
  const { id, arrivedAt, leftAt, leftUncertain, weak, late } = visit;
  const [stored, departure] = await Promise.all([
    store.get(places, groupId, visit.place.id),
    leftAt === null ? undefined : store.get(groupEvents, groupId, eventIdOf('departure', id)),
  ]);
  // A departure from a place that has been deleted describes it as the arrival did.
  const arrival = stored ? undefined : (await store.get(groupEvents, groupId, eventIdOf('arrival', id)))?.news;
  const { externalId, tags = [], metadata = {} } = stored ?? (arrival?.type === 'arrival' ? arrival.checkIn.place : {});
  const place = { ...visit.place, externalId, tags, metadata };
  const checkIn = { id, userId, person, place, arrivedAt, leftAt, leftUncertain, weak, late };
  if (isNew) await reportGroupEvent(transaction, groupId, userId, { type: 'arrival', checkIn });
  if (leftAt === null) return;
  if (!departure) return reportGroupEvent(transaction, groupId, userId, { type: 'departure', checkIn });
  const { news, count } = await lastEnd(store, departure, id);
  if ('checkIn' in news && news.checkIn.leftAt === leftAt && news.checkIn.leftUncertain === leftUncertain) return;
  await reportGroupEvent(transaction, groupId, userId, { type: 'correction', checkIn, count: count + 1 });
}
