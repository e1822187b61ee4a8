import type { User } from '@sojourn/accounts';
import type { TimeRange } from '@sojourn/core/time';
import { planDeliveries } from '@sojourn/delivery';
import { type VisitRecord, visits } from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { trackForUpdate } from '@sojourn/tracking';

/** The first unannounced visit to the place that shares a moment with the range. */
export async function unannouncedDuring(
  store: Store,
  userId: string,
  placeId: string,
  { from, to }: TimeRange,
): Promise<VisitRecord | undefined> {
  const where = { placeId, arrivedAt: { lte: to }, endsAt: { gte: from } };
  const found = (await store.values(visits, userId, { where, orderBy: 'arrivedAt' })).find((one) => one.unannounced);
  // Reading it by key makes the transaction start over if it is edited meanwhile.
  return found && store.get(visits, userId, found.id);
}

/** Makes the user's check-in by hand of an unannounced visit, which keeps its id and so ends when they leave. */
export async function checkInDuring(
  transaction: InTransaction,
  user: User,
  unannounced: VisitRecord,
  { note, logOnly, late }: Pick<VisitRecord, 'note' | 'logOnly' | 'late'>,
): Promise<VisitRecord> {
  const track = await trackForUpdate(transaction, user.id);
  const isOver = unannounced.leftAt !== null;
  const visit: VisitRecord = {
    ...unannounced,
    // Only a detected visit counts as going on.
    origin: isOver ? 'manual' : 'detected',
    number: ++track.lastNumber,
    confirmedAt: transaction.clock.now(),
    note: [unannounced.note, note].filter(Boolean).join('\n') || undefined,
    logOnly,
    late: late || isOver,
    ...{ unannounced: undefined, keptMs: undefined, importId: undefined },
  };
  await transaction.store.put(visits, user.id, visit.id, visit);
  await planDeliveries(transaction, user, visit, 'arrival');
  return visit;
}
