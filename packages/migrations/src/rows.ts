import type { AnyTable, Key, Table } from '@sojourn/store';

/** Format 1 stored each value as JSON text, under an owner and an id. */
export interface OldRow<T = unknown> extends Key {
  table: string;
  value: T;
}

export interface NewRow extends Key {
  table: AnyTable;
  value: unknown;
}

export function newRow<T, D extends string>(table: Table<T, D>, { owner, id }: Key, value: NoInfer<T>): NewRow {
  return { table, owner, id, value };
}
