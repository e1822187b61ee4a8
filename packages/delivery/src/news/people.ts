import type { Person } from '@sojourn/accounts';
import { groupEvents } from '@sojourn/groups';
import type { VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import type { InTransaction } from '@sojourn/platform';
import type { EnqueueContext } from '../enqueue.ts';
import { eventIdOf, reportGroupEvent } from './report.ts';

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
  const { tags = [], metadata = {} } = stored ?? {};
  const place = { ...visit.place, externalId: stored?.externalId, tags, metadata };
  const checkIn = { id, userId, person, place, arrivedAt, leftAt, leftUncertain, weak, late };
  if (isNew) await reportGroupEvent(transaction, groupId, userId, { type: 'arrival', checkIn });
  if (leftAt === null) return;
  await reportGroupEvent(transaction, groupId, userId, { type: departure ? 'correction' : 'departure', checkIn });
}
