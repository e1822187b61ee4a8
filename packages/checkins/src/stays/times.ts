import type { User } from '@sojourn/accounts';
import { REPORTED_WITHIN_MS, type Stay } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import { planDeliveries } from '@sojourn/delivery';
import { isVisitOfStay, type VisitRecord, visits, withFoundEnd, withoutSpareSpot } from '@sojourn/journal';
import type { InTransaction } from '@sojourn/platform';
import { visitsAround } from './same-stay.ts';

/** Moves the visit's end, unless the user has set it. Only the first end is delivered. */
export async function endVisit(
  transaction: InTransaction,
  user: User,
  { id }: VisitRecord,
  leftAt: number,
  leftUncertain: boolean,
): Promise<void> {
  const visit = await transaction.store.update(visits, user.id, id, (found) =>
    found && !found.corrected?.includes('leftAt')
      ? withoutSpareSpot({ ...found, leftAt: Math.max(leftAt, found.arrivedAt), leftUncertain })
      : found && withFoundEnd(found, leftAt),
  );
  if (visit) await planDeliveries(transaction, user, visit, 'departure');
}

/** The visits and questions that stand for the stay, earliest first. Checking in next door by hand makes a second. */
export async function visitsOfStay({ store }: InTransaction, userId: string, stay: Stay): Promise<VisitRecord[]> {
  const around = await visitsAround(store, userId, { from: stay.from - REPORTED_WITHIN_MS, to: stay.to });
  return around.filter((visit) => isVisitOfStay(visit, stay));
}

/** Once a phone reports the stay, a check-in by hand lasts as a detected one does. `confirmedAt` keeps the user's yes. */
export function reported(visit: VisitRecord, from: number): VisitRecord | undefined {
  const arrivedAt = visit.corrected?.includes('arrivedAt') ? visit.arrivedAt : Math.min(visit.arrivedAt, from);
  const origin = visit.origin === 'manual' ? 'detected' : visit.origin;
  return arrivedAt === visit.arrivedAt && origin === visit.origin ? undefined : { ...visit, arrivedAt, origin };
}

/** Gives a stay's times to its visits. It never shortens one that has ended, as a rerun can give part of a stay. */
export async function fitVisits(
  transaction: InTransaction,
  user: User,
  stay: Stay,
  { isUnderWay = false, uncertain = false } = {},
): Promise<void> {
  const found = await visitsOfStay(transaction, user.id, stay);
  for (const [index, visit] of found.entries()) {
    const from = index === 0 ? stay.from : Infinity;
    await transaction.store.update(visits, user.id, visit.id, (current) => current && reported(current, from));
    const to = found[index + 1]?.arrivedAt ?? (isUnderWay ? null : stay.to);
    if (to !== null && to > (visit.leftAt ?? -Infinity)) await endVisit(transaction, user, visit, to, uncertain);
  }
}

/** Late fixes show that the person had left by the start of `cleared`, while their phone seemed silent. */
export async function cutVisits(transaction: InTransaction, user: User, { from }: TimeRange): Promise<void> {
  for (const visit of await visitsAround(transaction.store, user.id, { from, to: from })) {
    const isCut = visit.arrivedAt <= from && from < (visit.leftAt ?? Infinity);
    if (isCut && visit.spot && visit.origin === 'detected') await endVisit(transaction, user, visit, from, false);
  }
}
