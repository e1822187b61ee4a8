import { placeTimeId } from '@sojourn/core/detection';
import { SECOND, type TimeRange } from '@sojourn/core/time';
import type { Store, Transaction } from '@sojourn/store';
import { ARRIVALS_DIFFER_MS } from './imports/entries.ts';
import { type DeletedVisit, deletedVisits, visitIdOf, visits } from './tables.ts';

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

/** A tombstone without times has only an id, derived from the place and first fix. So each likely second is tried. */
export function holdsLikelyId(ids: Set<string>, userId: string, placeId: string, { from, to }: TimeRange): boolean {
  const last = Math.min(to, from + ARRIVALS_DIFFER_MS);
  for (let time = Math.floor((from - ARRIVALS_DIFFER_MS) / SECOND) * SECOND; time <= last; time += SECOND) {
    if (ids.has(visitIdOf(userId, placeTimeId(placeId, time)))) return true;
  }
  return false;
}

/** Whether a visit to the place that began at about that time left a tombstone without times. */
export async function wasDeletedWithoutTime(
  store: Store,
  userId: string,
  placeId: string,
  time: TimeRange,
): Promise<boolean> {
  const ids = new Set<string>();
  for await (const rows of store.pages(deletedVisits, userId, { where: { to: null } })) {
    for (const { id } of rows) ids.add(id);
  }
  return ids.size > 0 && holdsLikelyId(ids, userId, placeId, time);
}

/** Whether a visit with this id exists, or once did. */
export async function isKnownVisit(store: Store, userId: string, id: string): Promise<boolean> {
  const found = await Promise.all([store.get(visits, userId, id), store.get(deletedVisits, userId, id)]);
  return found.some(Boolean);
}
