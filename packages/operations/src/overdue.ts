import type { DueQuery } from '@sojourn/store/port';
import type { Store } from '@sojourn/store/store';
import type { AnyTable } from '@sojourn/store/table';

/** Work that waits in the store, and whose time has come. */
export interface Overdue {
  count: number;
  /** Counting stopped at `count`. */
  capped: boolean;
  oldestSeconds: number;
}

/** Reads no more than `limit` rows of the due index, so it costs the same however many users there are. */
export async function readOverdue(store: Store, table: AnyTable, query: DueQuery): Promise<Overdue> {
  const rows = await store.due(table, query);
  const oldestAt = (rows[0] && table.dueAt?.(rows[0].value)) ?? query.upTo;
  return { count: rows.length, capped: rows.length === query.limit, oldestSeconds: secondsSince(oldestAt, query.upTo) };
}

export function secondsSince(time: number, now: number): number {
  return Math.max(0, Math.floor((now - time) / 1000));
}
