import type { User } from '@sojourn/accounts';
import { replaceSilences, type Silence } from '@sojourn/core/detection';
import { touches } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { type VisitRecord, visits } from '../tables.ts';
import { gapsOf } from '../time-spent.ts';
import { requireVisibleVisit } from '../visits.ts';

/** Counts the gap that holds the moment `from` as time spent, or leaves it out again. Nothing is sent. */
export function fillGap(
  { store, clock }: StoreAndClock,
  user: User,
  visitId: string,
  { from, filled }: { from: number; filled: boolean },
): Promise<VisitRecord> {
  return store.transaction(async (transaction) => {
    const before = await requireVisibleVisit(transaction, user, visitId);
    const gap = gapsOf(before, clock.now()).find((one) => touches(one, from));
    if (!gap) throw new ConflictError('The visit has no gap at that time. Late fixes may have filled it.');
    const changed: Silence = { from: gap.from, to: gap.to, gap: true, ...(filled && { filled }) };
    // It is the user's own now, so undoing its import leaves it.
    const visit = { ...before, silences: replaceSilences(before.silences ?? [], [changed]), importId: undefined };
    await transaction.put(visits, user.id, visitId, visit);
    return visit;
  });
}
