import type { User } from '@sojourn/accounts';
import { type CheckinTimes, pauseDuring, type Rules } from '@sojourn/core/detection';
import type { VisitRecord } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import type { InTransaction } from '@sojourn/platform';
import { editState, trackForUpdate } from '@sojourn/tracking';
import { isElsewhere } from './stays/same-stay.ts';

/**
 * Whether the visit starts its place's cooldown. An open question does, or two questions could both be confirmed within
 * it.
 */
export function startsCooldown({ number, status, origin, arrivedAt }: VisitRecord, rules: Rules): boolean {
  if (number === null && status !== 'asking') return false;
  return origin === 'manual' || !pauseDuring(rules, arrivedAt, arrivedAt);
}

function timesOf({ place, arrivedAt, leftAt }: VisitRecord): CheckinTimes {
  return { placeId: place.id, arrivedAt, leftAt };
}

/** Updates detection's state after a visit was corrected to `after` or, without `after`, stopped being a check-in. */
export async function reviseCheckin(
  transaction: InTransaction,
  user: User,
  before: VisitRecord,
  after?: VisitRecord,
): Promise<void> {
  if (before.origin === 'trial') return;
  // Detection follows this as a stay, which a remembered visit would cut short.
  const isStay = before.spot ? before.leftAt === null || isElsewhere(after ?? before) : isElsewhere(before) && !after;
  if (isStay) return;
  const rules = await loadRules(transaction.store, user);
  editState(await trackForUpdate(transaction, user.id), rules, {
    kind: 'revised',
    before: { ...timesOf(before), dwellEndedAt: before.dwellEndedAt },
    after: after && { ...timesOf(after), cools: startsCooldown(after, rules) },
  });
}
