import type { AnyTable, SortValue } from './table.ts';

export function orderField(order: string): string {
  return `by_${order}`;
}

export interface IndexedField {
  name: string;
  pick: (value: unknown) => SortValue | null;
}

/** The fields that an adapter stores beside each body, so that it never has to look inside one. */
export function indexedFields({ orders = {}, lane, dueAt, expiresAt }: AnyTable): IndexedField[] {
  const fields = Object.entries(orders).map(([order, pick]) => ({ name: orderField(order), pick }));
  if (lane) fields.push({ name: 'lane', pick: lane });
  if (dueAt) fields.push({ name: 'due_at', pick: dueAt });
  if (expiresAt) fields.push({ name: 'expires_at', pick: expiresAt });
  return fields;
}

export interface Index {
  /** Rows where this is null are left out. It also names the index. */
  field: string;
  columns: string[];
}

/** The indexes that every adapter builds. `idColumn` is the adapter's name for a row's id. */
export function indexesOf({ orders = {}, lane, dueAt, expiresAt }: AnyTable, idColumn: string): Index[] {
  const indexes = Object.keys(orders)
    .map(orderField)
    .map((field) => ({ field, columns: ['owner', field, idColumn] }));
  if (dueAt) indexes.push({ field: 'due_at', columns: lane ? ['lane', 'due_at'] : ['due_at'] });
  if (expiresAt) indexes.push({ field: 'expires_at', columns: ['expires_at'] });
  return indexes;
}
