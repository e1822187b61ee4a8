import { NotFoundError } from '@sojourn/runtime/errors';
import type { Expectation } from './port.ts';
import type { Query, Scope, Where } from './query.ts';
import { Reader } from './reader.ts';
import { type AnyTable, type Field, type Key, type Row, SYSTEM, type Table } from './table.ts';
import type { Transaction } from './transaction.ts';

export interface Change<T> extends Key {
  expect: Expectation;
  /** Null removes the row. */
  value: T | null;
}

/**
 * The users and groups that exist, as system rows. Adding a row locks its owner's entry here, so once that is removed,
 * no write that was still in flight can leave anything of theirs behind.
 */
export const owners: Table<{ id: string; kind: 'user' | 'group' }> = {
  name: 'owners',
  columns: { id: 'text', kind: 'text' },
};

/** Reads and writes. Code that takes a `Store` works alike on the `Database` and within a `Transaction`. */
export abstract class Store extends Reader {
  /**
   * Runs `work`, and commits all its writes or none. Where a row that it read by key has changed meanwhile, it starts
   * over, so it must have no other effects: pass those to `afterCommit`. Within a transaction, it joins that one.
   */
  abstract transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;

  /** Runs `effect` once the writes made so far are durable. */
  abstract afterCommit(effect: () => void): void;

  /** Gives the row's new version, or undefined where the row was not as expected. */
  abstract write<T, D extends string>(table: Table<T, D>, change: Change<T>): Promise<number | undefined>;

  /** Outside a transaction it goes a page at a time, so that other writes get in between. */
  abstract removeWhere<T, D extends string>(
    table: Table<T, D>,
    scope: Scope,
    where?: Where<Field<T, D>>,
  ): Promise<void>;

  /** As `get`, but a missing row is refused as "no such `what`". */
  async require<T, D extends string>(table: Table<T, D>, owner: string, id: string, what: string): Promise<T> {
    const value = await this.get(table, owner, id);
    if (value === undefined) throw new NotFoundError(what);
    return value;
  }

  /** As `list`, without the keys and versions. */
  async values<T, D extends string>(table: Table<T, D>, scope: Scope, query: Query<Field<T, D>>): Promise<T[]> {
    return (await this.list(table, scope, query)).map(({ value }) => value);
  }

  /** False where the row exists already. */
  async insert<T, D extends string>(table: Table<T, D>, owner: string, id: string, value: T): Promise<boolean> {
    return (await this.write(table, { owner, id, expect: 'absent', value })) !== undefined;
  }

  async put<T, D extends string>(table: Table<T, D>, owner: string, id: string, value: T): Promise<void> {
    await this.write(table, { owner, id, expect: 'any', value });
  }

  /** The new row, or undefined where `row` has changed since it was read. */
  async replace<T, D extends string>(table: Table<T, D>, row: Row<T>, value: NoInfer<T>): Promise<Row<T> | undefined> {
    const { owner, id } = row;
    const version = await this.write(table, { owner, id, expect: row.version, value });
    return version === undefined ? undefined : { owner, id, version, value };
  }

  async remove(table: AnyTable, owner: string, id: string): Promise<void> {
    await this.write(table, { owner, id, expect: 'any', value: null });
  }

  /**
   * Reads, changes and writes one row. `change` may run more than once. It returns the new value, null to remove the
   * row, or undefined to leave it. Gives what is stored afterwards.
   */
  update<T, D extends string>(
    table: Table<T, D>,
    owner: string,
    id: string,
    change: (current: NoInfer<T> | undefined) => NoInfer<T> | null | undefined,
  ): Promise<T | undefined> {
    return this.transaction(async (transaction) => {
      await transaction.row(table, owner, id);
      // Not the awaited result, as concurrent work in the same transaction may have written the row since.
      const current = transaction.peek(table, owner, id)?.value;
      const value = change(current);
      if (value === undefined || (value === null && current === undefined)) return current;
      await transaction.write(table, { owner, id, expect: 'any', value });
      return value ?? undefined;
    });
  }

  addOwner(id: string, kind: 'user' | 'group'): Promise<void> {
    return this.put(owners, SYSTEM, id, { id, kind });
  }

  /** Refuses all new rows for the owner. Their present rows stay until the caller removes them. */
  removeOwner(id: string): Promise<void> {
    return this.remove(owners, SYSTEM, id);
  }
}
