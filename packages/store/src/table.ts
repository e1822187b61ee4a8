export type Scalar = string | number | boolean;

/** A stretch that lies within one day, which is counted from 1 January 1970. Its ends can be in any unit. */
export type Span = [day: number, from: number, to: number, estimated: 0 | 1];

type Kind<Value> = [Value] extends [string]
  ? 'text'
  : [Value] extends [number]
    ? 'number'
    : [Value] extends [boolean]
      ? 'boolean'
      : 'json';

/** An empty column reads as null where its type says "or null", and else as an absent field. */
type ColumnType<Value> = 0 extends 1 & Value
  ? string
  : null extends Value
    ? `${Kind<NonNullable<Value>>} or null`
    : Kind<NonNullable<Value>>;

/** The fields that a query can filter and sort on. */
export type Field<T, Derived extends string> = NoInfer<
  'id' | Derived | { [Name in keyof T & string]: NonNullable<T[Name]> extends Scalar ? Name : never }[keyof T & string]
>;

export interface Index<Name extends string> {
  on: (Name | 'owner')[];
  unique?: true;
  /** Leaves out the rows in which this field is empty. */
  whereSet?: Name;
}

/**
 * A table in SQLite, and a collection in MongoDB. Each row has an owner (a user, a group or `SYSTEM`) and an id. A new
 * table, optional column or index needs no migration.
 */
export type Table<T, Derived extends string = never> = {
  /** Lower case, with underscores. */
  name: string;
  /** One for each field. A field named `id` is the row's own id. */
  columns: { [Name in keyof T & string]: ColumnType<T[Name]> };
  /** Further columns, computed at each write for queries to use. They are not read back. */
  derived?: Record<Derived, (value: T) => Scalar | Span[] | null>;
  indexes?: Index<Field<T, Derived>>[];
  /** Commits check its versions by the thousand, so SQLite keeps them in an index, which spares it reading the rows. */
  oftenChecked?: true;
  /** Describes running processes or their work in hand, so a backup leaves it out. */
  transient?: true;
};

/** For code that works on every table alike. */
export type AnyTable = {
  name: string;
  columns: Record<string, string>;
  // biome-ignore lint/suspicious/noExplicitAny: each table's functions take its own values.
  derived?: Record<string, (value: any) => Scalar | Span[] | null>;
  indexes?: Index<string>[];
  oftenChecked?: true;
  transient?: true;
};

/** For `Store.due`, which finds work across all owners. */
export const DUE_INDEX: Index<'dueAt'> = { on: ['dueAt'], whereSet: 'dueAt' };

/** Maintenance removes a row of a table with this index some time after `expiresAt`, so readers check for themselves. */
export const EXPIRY_INDEX: Index<'expiresAt'> = { on: ['expiresAt'], whereSet: 'expiresAt' };

export function expires({ indexes = [] }: AnyTable): boolean {
  return indexes.includes(EXPIRY_INDEX);
}

/** The owner of rows that belong to no user or group. */
export const SYSTEM = '';

export interface Key {
  owner: string;
  id: string;
}

/** One text for each key, which starts with its owner and a slash. */
export function keyText({ owner, id }: Key): string {
  return `${owner.replaceAll('%', '%25').replaceAll('/', '%2F')}/${id}`;
}

/** One text for each row of any table. */
export function rowName(table: AnyTable, { owner, id }: Key): string {
  return `${table.name} ${owner.length} ${owner}${id}`;
}

export interface Row<T> extends Key {
  /** Changes with every write, and is never reused. */
  version: number;
  value: T;
}

/** A time as text that sorts as the time does, for ids that start with one. */
export function sortableTime(time: number): string {
  return String(Math.max(0, Math.floor(time))).padStart(15, '0');
}
