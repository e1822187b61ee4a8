import type { TimeRange } from '@sojourn/core/time';
import type { Store, Transaction } from '@sojourn/store';
import { type DeletedVisit, deletedVisits, visits } from './tables.ts';

/** The deleted visits that share some time with the range. */
export async function deletedDuring(
  transaction: Transaction,
  userId: string,
  range: TimeRange,
): Promise<Required<DeletedVisit>[]> {
  const where = { to: { gte: range.from }, from: { lte: range.to } };
  // A departure earlier in the transaction may have lengthened one.
  const found = await transaction.valuesWithUnsaved(deletedVisits, userId, { where, orderBy: 'to' });
  return (found as Required<DeletedVisit>[]).filter(({ from, to }) => to >= range.from && from <= range.to);
}

/** Whether a visit with this id exists, or once did. */
export async function isKnownVisit(store: Store, userId: string, id: string): Promise<boolean> {
  const found = await Promise.all([store.get(visits, userId, id), store.get(deletedVisits, userId, id)]);
  return found.some(Boolean);
}
