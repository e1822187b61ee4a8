import { memoize } from '@sojourn/runtime/memoize';
import type { AnyTable } from './table.ts';

export interface Column {
  name: string;
  /** A derived column holds any scalar, or spans. */
  kind: 'text' | 'number' | 'boolean' | 'json' | 'derived';
  nullable: boolean;
  pick(value: Record<string, unknown>): unknown;
}

/** A table's columns apart from `owner`, `id` and `version`. */
export const columnsOf: (table: AnyTable) => Column[] = memoize(({ columns, derived = {} }) => [
  ...Object.entries<string>(columns)
    .filter(([name]) => name !== 'id')
    .map(([name, type]): Column => {
      const kind = type.split(' ')[0] as Column['kind'];
      return { name, kind, nullable: type.endsWith('null'), pick: (value) => value[name] };
    }),
  ...Object.entries(derived).map(([name, pick]): Column => ({ name, kind: 'derived', nullable: false, pick })),
]);

/** SQLite ends text at a NUL, and neither backend keeps half a surrogate pair. Both become U+FFFD. */
export function storable<Value>(value: Value): Value {
  return typeof value === 'string' ? (value.replace(/[\0\p{Surrogate}]/gu, '\uFFFD') as Value) : value;
}

/** Rebuilds a value. `cell` gives what a column holds, or null or undefined where it is empty. */
export function valueFrom(table: AnyTable, id: string, cell: (column: Column, position: number) => unknown): unknown {
  const value: Record<string, unknown> = 'id' in table.columns ? { id } : {};
  columnsOf(table).forEach((column, position) => {
    if (column.kind === 'derived') return;
    const stored = cell(column, position) ?? null;
    if (stored !== null || column.nullable) value[column.name] = stored;
  });
  return value;
}
