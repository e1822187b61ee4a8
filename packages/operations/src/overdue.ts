import { cursorAfter, type DueQuery, type Field, type Store, type Table } from '@sojourn/store';

/** Work that waits in the store, and whose time has come. */
export interface Overdue {
  count: number;
  /** Counting stopped at `count`. */
  capped: boolean;
  oldestSeconds: number;
}

/** Reads no more than `limit` rows of the due index, so it costs the same however many users there are. */
export async function readOverdue<T, D extends string>(
  store: Store,
  table: Table<T, D>,
  query: DueQuery<Field<T, D>>,
): Promise<Overdue> {
  const rows = await store.due(table, query);
  const oldestAt = rows[0] ? Number(cursorAfter(table, rows[0], 'dueAt').sort) : query.upTo;
  return { count: rows.length, capped: rows.length === query.limit, oldestSeconds: secondsSince(oldestAt, query.upTo) };
}

export function secondsSince(time: number, now: number): number {
  return Math.max(0, Math.floor((now - time) / 1000));
}
