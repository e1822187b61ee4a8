import type { User } from '@sojourn/accounts';
import { mergeStay, type Stay, staysWithout } from '@sojourn/core/detection';
import { distanceMetres } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { sortableTime, type Transaction } from '@sojourn/store';
import { keepsStays, type StoredStay, stayRetention, stays, type Track } from '@sojourn/tracking';
import type { VisitRecord } from '../tables.ts';
import { isCovered, SAME_SPOT_METRES } from './covered.ts';

/** The stored stays that share a moment with the range. */
export async function storedDuring(
  transaction: Transaction,
  userId: string,
  { from, to }: TimeRange,
): Promise<StoredStay[]> {
  const where = { to: { gte: from }, from: { lte: to } };
  const found = await transaction.valuesWithUnsaved(stays, userId, { where, orderBy: 'to' });
  return found.filter((stay) => stay.to >= from && stay.from <= to);
}

async function replace(transaction: Transaction, userId: string, before: Stay[], after: StoredStay[]): Promise<void> {
  for (const { from } of before) await transaction.remove(stays, userId, sortableTime(from));
  for (const stay of after) await transaction.put(stays, userId, sortableTime(stay.from), stay);
}

/** Whether the user keeps a stay from their devices that has ended. */
export function isStayKept(user: User, { keptFrom = 0 }: Track, { to }: TimeRange): boolean {
  return user.keepsJournal === true || (keepsStays(user) && to >= keptFrom);
}

/** Stores a stay that the user's devices show, in place of whatever stays were known of that time. */
export async function recordStay(transaction: Transaction, user: User, found: Stay): Promise<void> {
  if (await isCovered(transaction, user.id, found)) return;
  const known = await storedDuring(transaction, user.id, found);
  const { stay, others } = mergeStay(known, found);
  await replace(transaction, user.id, known, [...others, { ...stay, ...stayRetention(user, stay.to) }]);
}

/** Takes a range out of the stays that came from the user's devices. */
export async function clearStays(transaction: Transaction, userId: string, range: TimeRange): Promise<void> {
  const known = (await storedDuring(transaction, userId, range)).filter(({ importId }) => importId === undefined);
  await replace(transaction, userId, known, staysWithout(known, range));
}

/** Takes an edited visit's time out of the stays at its spot. One elsewhere is left, as the user may have mistyped. */
export async function cedeStays(transaction: Transaction, userId: string, visit: VisitRecord): Promise<void> {
  const { arrivedAt: from, leftAt: to, place, spot = place } = visit;
  if (to === null) return;
  const during = await storedDuring(transaction, userId, { from, to });
  const near = during.filter(
    (stay) => stay.from < to && stay.to > from && distanceMetres(stay, spot) <= SAME_SPOT_METRES,
  );
  await replace(transaction, userId, near, staysWithout(near, { from, to }));
}
