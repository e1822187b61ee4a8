import type { AnyTable, Key, SortValue } from './table.ts';

export interface StoredRow extends Key {
  version: number;
  body: string;
}

export interface Write extends Key {
  /** The version that the row must have; `absent` for a new row; `any` to write regardless. */
  expect: number | 'absent' | 'any';
  version: number;
  /** Null removes the row. */
  body: string | null;
  /** In the order of `indexedFields`. */
  indexed: (SortValue | null)[];
  /** Those are the same as in the version that is expected. */
  keepsIndexes: boolean;
}

export interface Range {
  /** One of the table's `orders`. Absent means by id. */
  order?: string;
  /** Inclusive. */
  from?: SortValue;
  /** Exclusive. */
  to?: SortValue;
}

export interface ListQuery extends Range {
  descending?: boolean;
  /** Carries on past this row of an earlier page. */
  after?: { sort: SortValue; id: string };
  limit: number;
}

export interface DueQuery {
  /** Inclusive. */
  upTo: number;
  /** Required where the table has lanes. */
  lanes?: SortValue[];
  limit: number;
}

/**
 * What a backend must do. A write to one row is atomic and durable, and nothing is promised across rows. Every method
 * throws `UnavailableError` while the backend is down or full.
 */
export interface StoreAdapter {
  /** Creates what is missing of these tables and their indexes. */
  prepare(tables: AnyTable[]): Promise<void>;
  /** A result for each key. */
  read(table: AnyTable, keys: Key[]): Promise<(StoredRow | undefined)[]>;
  /** For each owner, the bodies of all their rows in order of id, joined by tabs, which their JSON never holds. */
  readOwned(table: AnyTable, owners: string[]): Promise<string[]>;
  /** Whether each write met its expectation. No key appears twice. */
  write(table: AnyTable, writes: Write[]): Promise<boolean[]>;
  list(table: AnyTable, owner: string, query: ListQuery): Promise<StoredRow[]>;
  /** Earliest first. */
  due(table: AnyTable, query: DueQuery): Promise<StoredRow[]>;
  /** A page of all owners' rows, in an order that stays the same from call to call. */
  scan(table: AnyTable, after: Key | undefined, limit: number): Promise<StoredRow[]>;
  count(table: AnyTable, owner: string | undefined, range: Range): Promise<number>;
  removeRange(table: AnyTable, owner: string, range: Range): Promise<void>;
  /** Removes up to `limit` expired rows and says how many. */
  removeExpired(table: AnyTable, now: number, limit: number): Promise<number>;
  /** After removing rows that must leave no trace: has the backend clear out what is left of them, where it can. */
  shredRemoved(): void;
  close(): Promise<void>;
}
