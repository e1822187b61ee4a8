import type { Coverage, CoverageQuery, Group, Grouping } from './aggregates.ts';
import type { Query, Scope, Where } from './query.ts';
import type { AnyTable, Key } from './table.ts';

export interface StoredRow extends Key {
  version: number;
  /** Decodes on demand, so that a damaged row fails only the caller who wanted it. */
  decode(): unknown;
}

/** The version that a row must have; `absent` for a new row; `any` to write regardless. */
export type Expectation = number | 'absent' | 'any';

export type Write = Key & { table: AnyTable; expect: Expectation } & (
    | { action: 'save'; version: number; value: unknown }
    | { action: 'remove' }
    /** Tests `expect` as of the start of the commit, and changes nothing. */
    | { action: 'check' }
    /** The row must exist, and cannot be removed until the commit has ended. */
    | { action: 'lock' }
  );

/** Why a transaction wrote nothing: a write whose expectation was not met, a unique index, or a fault in its data. */
export type Rejection = { unmet: Write } | { duplicate: true } | { error: unknown };

/** What a backend must do. Every method throws `UnavailableError` while the backend is down or full. */
export interface StoreAdapter {
  /** Creates what is missing of these tables, their columns and their indexes. */
  prepare(tables: AnyTable[]): Promise<void>;
  /** Those of the rows that exist, in any order. */
  read(table: AnyTable, keys: Key[]): Promise<StoredRow[]>;
  /** All rows of these owners, each one's in order of id. */
  readOwned(table: AnyTable, owners: string[]): Promise<StoredRow[]>;
  find(table: AnyTable, scope: Scope, query: Query): Promise<StoredRow[]>;
  /** Gives no group where no row matches. One that `isLong` must not hold up commits. */
  groups(table: AnyTable, scope: Scope, query: Grouping, isLong: boolean): Promise<Group[]>;
  /** Must not hold up commits. */
  coverage(table: AnyTable, scope: Scope, query: CoverageQuery): Promise<Coverage[]>;
  /** Applies each transaction wholly and durably, or rejects it. They share one round trip and one sync. */
  commit(transactions: Write[][]): Promise<(Rejection | undefined)[]>;
  /** Removes up to `limit` matching rows, and says how many. */
  removeSome(table: AnyTable, scope: Scope, where: Where, limit: number): Promise<number>;
  /** An adapter for reading only, which sees the data as it is now until it is closed. */
  snapshot(): Promise<StoreAdapter>;
  /** After removing rows that must leave no trace: has the backend clear out what is left of them, where it can. */
  shredRemoved(): void;
  close(): Promise<void>;
}
