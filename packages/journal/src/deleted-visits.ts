import type { TimeRange } from '@sojourn/core/time/time';
import type { Store } from '@sojourn/store/store';
import { type DeletedVisit, deletionOrder, isStanding, type StoredVisit, visits } from './tables.ts';

const END_OF_TIME = 1e14;

export function hasDeletedTime(visit: StoredVisit): visit is Required<DeletedVisit> {
  return !isStanding(visit) && visit.from !== undefined;
}

/** The deleted visits that share some time with the range. */
export async function deletedDuring(store: Store, userId: string, range: TimeRange): Promise<Required<DeletedVisit>[]> {
  const found: Required<DeletedVisit>[] = [];
  const endingLater = { order: 'place', from: deletionOrder(range.from), to: deletionOrder(END_OF_TIME) };
  for await (const rows of store.pages(visits, userId, endingLater)) {
    for (const { value } of rows) if (hasDeletedTime(value) && value.from <= range.to) found.push(value);
  }
  return found;
}
