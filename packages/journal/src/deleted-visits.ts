import type { TimeRange } from '@sojourn/core/time/time';
import type { Store } from '@sojourn/store/store';
import type { DeletedVisit } from './tables.ts';
import { deletedVisits, visits } from './tables.ts';

/** The deleted visits that share some time with the range. */
export async function deletedDuring(store: Store, userId: string, range: TimeRange): Promise<Required<DeletedVisit>[]> {
  const where = { to: { gte: range.from }, from: { lte: range.to } };
  const rows = await store.list(deletedVisits, userId, { where, orderBy: 'to' });
  return rows.map(({ value }) => value as Required<DeletedVisit>);
}

/** Whether a visit with this id exists, or once did. */
export async function isKnownVisit(store: Store, userId: string, id: string): Promise<boolean> {
  const found = await Promise.all([store.get(visits, userId, id), store.get(deletedVisits, userId, id)]);
  return found.some(Boolean);
}
