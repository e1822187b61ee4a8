import type { User } from '@sojourn/accounts';
import { pauseDuring, type Rules } from '@sojourn/core/detection';
import { planDeliveries } from '@sojourn/delivery';
import { openGapsOf, type VisitRecord, visits } from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import { trackForUpdate } from '@sojourn/tracking';

/** A check-in that the user is making by hand. `to` is null where they gave no end. */
interface ByHand {
  from: number;
  to: number | null;
  logOnly: boolean;
}

/** Whether the visit is an unannounced one that can serve as the check-in. If not, the check-in stands beside it. */
export function canBecome(visit: VisitRecord, { from, to, logOnly }: ByHand, rules: Rules, now: number): boolean {
  if (!visit.unannounced) return false;
  // The phone has yet to end it, and so cannot keep to the user's end.
  if (to !== null && visit.leftAt === null) return false;
  // Its arrival would be delivered.
  if (!logOnly && pauseDuring(rules, visit.arrivedAt, visit.dwellEndedAt)) return false;
  // Nothing says that the person has stayed since it began.
  return !openGapsOf(visit, now).some((gap) => gap.from < from && Math.min(to ?? from, now) <= gap.to);
}

/** The first unannounced visit to the place that shares a moment with the check-in, and can become it. */
export async function unannouncedDuring(
  { store, clock }: InTransaction,
  userId: string,
  rules: Rules,
  placeId: string,
  byHand: ByHand,
): Promise<VisitRecord | undefined> {
  const where = { placeId, arrivedAt: { lte: byHand.to ?? byHand.from }, endsAt: { gte: byHand.from } };
  const during = await store.values(visits, userId, { where, orderBy: 'arrivedAt' });
  const found = during.find((visit) => canBecome(visit, byHand, rules, clock.now()));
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
