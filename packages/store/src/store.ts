import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { type BulkTable, bulkTable } from './bulk-table.ts';
import { type IndexedField, indexedFields } from './indexes.ts';
import type { DueQuery, ListQuery, Range, StoreAdapter, StoredRow, Write } from './port.ts';
import type { AnyTable, Key, Row, SortValue, Table } from './table.ts';

const PAGE_ROWS = 1000;
const QUICK_TO_PARSE_CHARACTERS = 256 * 1024;
const MAX_UPDATE_TRIES = 100;
// Far below MongoDB's 16 MiB, and checked here so that one huge row cannot fail the others in its bulk write.
const MAX_BODY_CHARACTERS = 4 * 1024 * 1024;

// SQLite cuts text at a NUL, and neither backend keeps half a surrogate pair, so such a key would pass for another.
const UNSTORABLE = /[\0\p{Surrogate}]/u;

export interface Change<T> extends Key {
  /** The version that was read; `absent` for a new row; `any` to write regardless. */
  expect: Write['expect'];
  /** Null removes the row. */
  value: T | null;
}

/** Parses anew each time that it is called. */
export type Unparsed<T> = () => T;

function parsed<T>({ owner, id, version, body }: StoredRow): Row<T> {
  return { owner, id, version, value: JSON.parse(body) };
}

/** Random, so that a row removed and made again never has a version that someone still holds. */
function newVersion(): number {
  return Math.floor(Math.random() * 2 ** 52);
}

/** The position of `row` in a listing, to pass as `after` for the next page. */
export function positionOf<T>(table: Table<T>, row: Row<T>, order?: string): { sort: SortValue; id: string } {
  return { sort: (order === undefined ? undefined : table.orders?.[order]?.(row.value)) ?? row.id, id: row.id };
}

/**
 * Typed access to either backend. Keyed calls made at the same time share a round trip, so code can be written for
 * one row and run over many with `Promise.all`.
 */
export class Store {
  readonly #adapter: StoreAdapter;
  readonly #tables = new Map<AnyTable, BulkTable & { fields: IndexedField[] }>();

  constructor(adapter: StoreAdapter) {
    this.#adapter = adapter;
  }

  prepare(tables: AnyTable[]): Promise<void> {
    return this.#adapter.prepare(tables);
  }

  async read<T>(table: Table<T>, keys: Key[]): Promise<(Row<T> | undefined)[]> {
    return (await this.#bulk(table).read(keys)).map((row) => row && parsed(row));
  }

  /**
   * For a large batch, which leaves at once in a call of its own. Rows that are parsed one at a time die young, which is
   * when collecting them is cheap.
   */
  async readUnparsed<T>(table: Table<T>, keys: Key[]): Promise<Unparsed<Row<T> | undefined>[]> {
    return (await this.#adapter.read(table, keys)).map((row) => () => row && parsed(row));
  }

  async row<T>(table: Table<T>, owner: string, id: string): Promise<Row<T> | undefined> {
    return (await this.read(table, [{ owner, id }]))[0];
  }

  async get<T>(table: Table<T>, owner: string, id: string): Promise<T | undefined> {
    return (await this.row(table, owner, id))?.value;
  }

  /** Everything that one owner has, in order of id. Only for tables in which that is bounded. */
  async all<T>(table: Table<T>, owner: string): Promise<T[]> {
    const [joined] = await this.#bulk(table).readOwned([owner]);
    if (!joined) return [];
    const bodies = joined.split('\t');
    const parse = (body: string): T => JSON.parse(body);
    return joined.length > QUICK_TO_PARSE_CHARACTERS ? mapInSlices(`${owner} rows`, bodies, parse) : bodies.map(parse);
  }

  /** Gives each change's new version, or null where the row was not as expected. Changes succeed one by one. */
  async write<T>(table: Table<T>, changes: Change<T>[]): Promise<(number | null)[]> {
    const writes = changes.map((change) => this.stage(table, change));
    const applied = await this.#bulk(table).write(writes);
    return writes.map(({ version }, i) => (applied[i] ? version : null));
  }

  indexedOf<T>(table: Table<T>, value: T | null): Write['indexed'] {
    return this.#bulk(table).fields.map(({ pick }) => (value === null ? null : pick(value)));
  }

  /**
   * The first half of `write`, after which the value is no longer needed. `indexedBefore`, of the version that is
   * expected, spares the rewriting of index entries that stay as they are.
   */
  stage<T>(table: Table<T>, { owner, id, expect, value }: Change<T>, indexedBefore?: Write['indexed']): Write {
    const body = value === null ? null : JSON.stringify(value);
    if (body && body.length > MAX_BODY_CHARACTERS) throw new Error(`A row of ${table.name} is too large to store.`);
    if (UNSTORABLE.test(owner) || UNSTORABLE.test(id))
      throw new InputError('An id has a character that cannot be stored.');
    const indexed = this.indexedOf(table, value);
    const keepsIndexes = indexedBefore?.every((field, i) => field === indexed[i]) ?? false;
    return { owner, id, expect, version: newVersion(), body, indexed, keepsIndexes };
  }

  /** Whether each was applied. They leave at once, in a call of their own, so no key may appear twice. */
  writeStaged(table: AnyTable, writes: Write[]): Promise<boolean[]> {
    return writes.length === 0 ? Promise.resolve([]) : this.#adapter.write(table, writes);
  }

  /** False where the row exists already, which is how a key is claimed. */
  async insert<T>(table: Table<T>, owner: string, id: string, value: T): Promise<boolean> {
    return (await this.write(table, [{ owner, id, expect: 'absent', value }]))[0] !== null;
  }

  async put<T>(table: Table<T>, owner: string, id: string, value: T): Promise<void> {
    await this.write(table, [{ owner, id, expect: 'any', value }]);
  }

  /** The new row, or undefined where `row` has changed since it was read. */
  async replace<T>(table: Table<T>, { owner, id, version }: Row<T>, value: T): Promise<Row<T> | undefined> {
    const [written] = await this.write(table, [{ owner, id, expect: version, value }]);
    return typeof written === 'number' ? { owner, id, version: written, value } : undefined;
  }

  async remove(table: AnyTable, owner: string, id: string): Promise<void> {
    await this.write(table, [{ owner, id, expect: 'any', value: null }]);
  }

  /**
   * Reads, changes and writes one row, starting over when another writer gets in between, so `change` may run more
   * than once. It returns the new value, null to remove the row, or undefined to leave it. Gives what is stored after.
   */
  async update<T>(
    table: Table<T>,
    owner: string,
    id: string,
    change: (current: T | undefined) => T | null | undefined,
  ): Promise<T | undefined> {
    for (let attempt = 0; attempt < MAX_UPDATE_TRIES; attempt++) {
      const row = await this.row(table, owner, id);
      const value = change(row?.value);
      if (value === undefined || (value === null && !row)) return row?.value;
      const [version] = await this.write(table, [{ owner, id, expect: row?.version ?? 'absent', value }]);
      if (version !== null) return value ?? undefined;
      if (attempt > 0) await sleep(Math.random() * Math.min(2 ** attempt, 200));
    }
    throw new UnavailableError(`Too many writers are changing one row of ${table.name}.`);
  }

  async list<T>(table: Table<T>, owner: string, query: ListQuery): Promise<Row<T>[]> {
    return (await this.#adapter.list(table, owner, query)).map(parsed<T>);
  }

  /** One owner's rows in a range, a page at a time. */
  async *pages<T>(table: Table<T>, owner: string, query: Partial<ListQuery> = {}): AsyncGenerator<Row<T>[]> {
    const { limit = PAGE_ROWS } = query;
    for (let { after } = query; ; ) {
      const rows = await this.list(table, owner, { ...query, after, limit });
      const last = rows.at(-1);
      if (!last) return;
      after = positionOf(table, last, query.order);
      yield rows;
      if (rows.length < limit) return;
    }
  }

  /** Every owner's rows, a page at a time. */
  async *scan<T>(table: Table<T>, start?: Key): AsyncGenerator<Row<T>[]> {
    for (let after = start; ; ) {
      const rows = await this.#adapter.scan(table, after, PAGE_ROWS);
      if (rows.length === 0) return;
      after = rows.at(-1);
      yield rows.map(parsed<T>);
    }
  }

  async due<T>(table: Table<T>, query: DueQuery): Promise<Row<T>[]> {
    return (await this.#adapter.due(table, query)).map(parsed<T>);
  }

  /** With no owner, it counts everyone's rows, and `range` can only be over one of the table's `orders`. */
  count(table: AnyTable, owner?: string, range: Range = {}): Promise<number> {
    return this.#adapter.count(table, owner, range);
  }

  removeRange(table: AnyTable, owner: string, range: Range = {}): Promise<void> {
    return this.#adapter.removeRange(table, owner, range);
  }

  removeExpired(table: AnyTable, now: number, limit: number): Promise<number> {
    return this.#adapter.removeExpired(table, now, limit);
  }

  shredRemoved(): void {
    this.#adapter.shredRemoved();
  }

  close(): Promise<void> {
    return this.#adapter.close();
  }

  #bulk(table: AnyTable): BulkTable & { fields: IndexedField[] } {
    let bulk = this.#tables.get(table);
    if (!bulk) {
      bulk = { ...bulkTable(this.#adapter, table), fields: indexedFields(table) };
      this.#tables.set(table, bulk);
    }
    return bulk;
  }
}
