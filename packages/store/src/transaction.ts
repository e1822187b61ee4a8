import { commit, newVersion, writeOf } from './commit.ts';
import type { Expectation, Write } from './port.ts';
import type { Query, Scope, Where } from './query.ts';
import { type Change, Store } from './store.ts';
import { type AnyTable, type Field, type Key, type Row, rowName, type Table } from './table.ts';

/** A row that the transaction has read or written. */
interface Entry extends Key {
  table: AnyTable;
  /** What the commit must find. */
  expect: Expectation;
  /** As the transaction now sees it. */
  row: Row<unknown> | undefined;
  written: boolean;
}

/**
 * An optimistic transaction: it keeps its writes in memory, and holds no lock until it commits them in one round trip.
 * Reads by key, and `all`, see those writes. Queries see only what was committed, and what they find is not checked at
 * the commit, so a rule over many rows needs one row that all its writers change, such as the user's track.
 */
export class Transaction extends Store {
  readonly #entries = new Map<string, Entry>();
  readonly #conditions: Write[] = [];
  readonly #effects: (() => void)[] = [];

  transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return work(this);
  }

  afterCommit(effect: () => void): void {
    this.#effects.push(effect);
  }

  /** Takes a cached row as if it had just been read. The commit then fails if the cache was stale. */
  assume<T, D extends string>(table: Table<T, D>, row: Row<T>): void {
    this.#noteRead(table, row, row);
  }

  /** Makes the commit fail unless a row that it does not write still has this version. */
  check(table: AnyTable, owner: string, id: string, version: number): void {
    this.#conditions.push({ table, owner, id, expect: version, action: 'check' });
  }

  /** Keeps other writers of an existing row from overlapping this commit, whatever version the row has by then. */
  lock(table: AnyTable, { owner, id }: Key): void {
    this.#conditions.push({ table, owner, id, expect: 'any', action: 'lock' });
  }

  /** A row that this transaction has read or written, as it now sees it. */
  peek<T, D extends string>(table: Table<T, D>, owner: string, id: string): Row<T> | undefined {
    return this.#entries.get(rowName(table, { owner, id }))?.row as Row<T> | undefined;
  }

  /** The owner's values that this transaction is about to write, which its queries do not find. */
  unsaved<T, D extends string>(table: Table<T, D>, owner: string): T[] {
    return this.#written(table, owner).flatMap(({ row }) => (row ? [row.value as T] : []));
  }

  /** What a query finds, with all the owner's unsaved writes laid over it. Those may not match, so filter the result. */
  async valuesWithUnsaved<T, D extends string>(
    table: Table<T, D>,
    owner: string,
    query: Query<Field<T, D>>,
  ): Promise<T[]> {
    return this.#overlay(table, owner, await this.list(table, owner, query)).map(({ value }) => value);
  }

  override async row<T, D extends string>(table: Table<T, D>, owner: string, id: string): Promise<Row<T> | undefined> {
    const key = { owner, id };
    const entry =
      this.#entries.get(rowName(table, key)) ?? this.#noteRead(table, key, await super.row(table, owner, id));
    return entry.row as Row<T> | undefined;
  }

  async write<T, D extends string>(table: Table<T, D>, change: Change<T>): Promise<number | undefined> {
    const { owner, id, expect, value } = change;
    if (expect !== 'any') {
      await this.row(table, owner, id);
      // Not the awaited result, as concurrent work in this transaction may have written the row since.
      if ((this.peek(table, owner, id)?.version ?? 'absent') !== expect) return undefined;
    }
    const [name, version] = [rowName(table, change), newVersion()];
    const row = value === null ? undefined : { owner, id, version, value };
    this.#entries.set(name, { table, owner, id, expect: this.#entries.get(name)?.expect ?? 'any', row, written: true });
    return version;
  }

  async removeWhere<T, D extends string>(table: Table<T, D>, scope: Scope, where?: Where<Field<T, D>>): Promise<void> {
    for await (const rows of this.pages(table, scope, { where })) {
      for (const { owner, id } of rows) await this.remove(table, owner, id);
    }
  }

  /** For `Database.transaction` alone. False where a row that was read has changed. */
  async commit(): Promise<boolean> {
    const entries = [...this.#entries.values()];
    const writes = [...entries.map(writeFor), ...this.#conditions];
    if (entries.some(({ written }) => written) && !(await commit(this.batcher, writes))) return false;
    for (const effect of this.#effects) effect();
    return true;
  }

  protected override async ownedRows<T, D extends string>(table: Table<T, D>, owner: string): Promise<Row<T>[]> {
    const stored = await super.ownedRows(table, owner);
    if (this.#written(table, owner).length === 0) return stored;
    return this.#overlay(table, owner, stored).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  #overlay<T>(table: AnyTable, owner: string, stored: Row<T>[]): Row<T>[] {
    const rows = new Map<string, Row<T> | undefined>(stored.map((row) => [row.id, row]));
    for (const { id, row } of this.#written(table, owner)) rows.set(id, row as Row<T> | undefined);
    return [...rows.values()].filter((row) => row !== undefined);
  }

  #written(table: AnyTable, owner: string): Entry[] {
    return [...this.#entries.values()].filter(
      (entry) => entry.written && entry.table === table && entry.owner === owner,
    );
  }

  /** Records the version that the commit must find. Later reads of the row do not replace it. */
  #noteRead(table: AnyTable, { owner, id }: Key, row: Row<unknown> | undefined): Entry {
    const name = rowName(table, { owner, id });
    const entry = this.#entries.get(name) ?? {
      table,
      owner,
      id,
      expect: row?.version ?? 'absent',
      row,
      written: false,
    };
    this.#entries.set(name, entry);
    return entry;
  }
}

function writeFor(entry: Entry): Write {
  const { table, owner, id, expect, row, written } = entry;
  if (!written || (!row && expect === 'absent')) return { table, owner, id, expect, action: 'check' };
  return writeOf(table, entry, expect, row?.version ?? 0, row?.value ?? null);
}
