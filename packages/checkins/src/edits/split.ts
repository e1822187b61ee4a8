import type { User } from '@sojourn/accounts';
import { planDeliveries } from '@sojourn/delivery';
import { foundTimesOf, requireVisibleVisit, type VisitRecord, visitIdOf, visits } from '@sojourn/journal';
import type { Platform } from '@sojourn/platform';
import { ConflictError, InputError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { corrected } from '../corrections.ts';
import { reviseCheckin } from '../revision.ts';
import { editVisits, requireFinished, silencesDuring } from './editing.ts';

/** The first part keeps the id, number and note. The second has the same tags, and is sent nowhere. */
export function splitVisit(
  platform: Platform,
  user: User,
  visitId: string,
  { leftAt, returnedAt = leftAt }: { leftAt: number; returnedAt?: number },
): Promise<VisitRecord[]> {
  return editVisits(platform, user.id, async (transaction, track) => {
    const { store, clock } = transaction;
    const now = clock.now();
    const before = await requireVisibleVisit(store, user, visitId);
    requireFinished(before, track, now);
    const { arrivedAt: from, leftAt: to } = before;
    if (to === null) throw new ConflictError('This check-in has no end. Give it one first.');
    if (leftAt <= from || leftAt >= to) throw new InputError('leftAt: must be within the visit', { field: 'leftAt' });
    if (returnedAt < leftAt || returnedAt >= to)
      throw new InputError('returnedAt: must be between leaving and the end of the visit', { field: 'returnedAt' });

    const part = (arrivedAt: number, end: number): VisitRecord => ({
      ...corrected(before, { arrivedAt, leftAt: end }),
      silences: silencesDuring(before, { from: arrivedAt, to: end }, now),
      importId: undefined,
    });
    const first = { ...part(from, leftAt), foundTimes: foundTimesOf(before, now) };
    const second: VisitRecord = {
      ...part(returnedAt, to),
      ...{ id: visitIdOf(user.id, newId()), number: null, logOnly: true, dwellEndedAt: returnedAt, recordedAt: now },
      ...{ leftUncertain: before.leftUncertain, foundTimes: [{ from: returnedAt, to }] },
      ...{ note: undefined, askUntil: undefined, replaced: undefined, amendments: undefined },
    };
    for (const visit of [first, second]) await store.put(visits, user.id, visit.id, visit);
    await planDeliveries(transaction, user, first, 'correction');
    await reviseCheckin(transaction, user, before, first);
    return [first, second];
  });
}
