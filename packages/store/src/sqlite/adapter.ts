import { batched } from '@sojourn/runtime/batched';
import { messageOf } from '@sojourn/runtime/errors';
import { SqliteDatabase, type Statement, type Value } from '@sojourn/sqlite/database';
import type { Coverage, CoverageQuery, Group, Grouping } from '../aggregates.ts';
import { columnsOf, storable } from '../columns.ts';
import type { Rejection, StoreAdapter, StoredRow, Write } from '../port.ts';
import type { Query, Scope, Where } from '../query.ts';
import { roundTrips } from '../round-trips.ts';
import type { AnyTable, Key } from '../table.ts';
import { coverageSql, groupsSql } from './aggregates.ts';
import { findSql, removeSql } from './queries.ts';
import { fromSql, statementsFor, statementsOf, storedRow } from './rows.ts';
import { indexSql, quoted, tableSql } from './schema.ts';

/** One long import fills it, so it has to suit a small machine. The system's own cache holds more of the file. */
const CACHE_MEGABYTES = 64;
const LOOK_UPS_A_TRIP = 32;

function statementsOrFault(writes: Write[]): [Statement, Write][] | { error: unknown } {
  try {
    return statementsFor(writes);
  } catch (error) {
    return { error };
  }
}

export class SqliteAdapter implements StoreAdapter {
  readonly #path: string;
  readonly #db: SqliteDatabase;
  /** For long reads. It is a second connection on a thread of its own, as the first also commits everyone's fixes. */
  #reader: SqliteDatabase | undefined;
  /** Waking the thread costs more than a read by key, so the reads of several tables go together. */
  readonly #readTogether = batched((statements: Statement[]) => {
    roundTrips.inc();
    return this.#db.readEach(statements);
  }, LOOK_UPS_A_TRIP);

  constructor(path: string, cacheMegabytes = CACHE_MEGABYTES) {
    this.#path = path;
    this.#db = new SqliteDatabase(path, [`cache_size = -${cacheMegabytes * 1024}`]);
  }

  async prepare(tables: AnyTable[]): Promise<void> {
    const create = async (): Promise<unknown> => {
      const sql = 'SELECT t.value, c.name FROM json_each(?) t, pragma_table_info(t.value) c';
      const found = await this.#db.read<[string, string]>(sql, [JSON.stringify(tables.map(({ name }) => name))]);
      const existing = ({ name }: AnyTable): string[] => found.flatMap(([of, column]) => (of === name ? [column] : []));
      const changes = tables.flatMap((table) => [...tableSql(table, existing(table)), ...indexSql(table)]);
      // Even an empty write would wait for the lock, which a migration can hold for long.
      return changes.length > 0 && this.#db.write(changes.map((change) => ({ sql: change })));
    };
    // Another process may add a column between the read and the write.
    await create().catch((error) => (messageOf(error).includes('duplicate column') ? create() : Promise.reject(error)));
  }

  read(table: AnyTable, keys: Key[]): Promise<StoredRow[]> {
    const pairs = keys.map(({ owner, id }) => [storable(owner), storable(id)]);
    return this.#lookUp(table, pairs, 't.owner = k.value ->> 0 AND t.id = k.value ->> 1');
  }

  readOwned(table: AnyTable, owners: string[]): Promise<StoredRow[]> {
    return this.#lookUp(table, owners.map(storable), 't.owner = k.value ORDER BY t.id');
  }

  async find(table: AnyTable, scope: Scope, query: Query): Promise<StoredRow[]> {
    return (await this.#select(findSql(table, scope, query))).map((cells) => storedRow(table, cells));
  }

  async groups(table: AnyTable, scope: Scope, query: Grouping, isLong: boolean): Promise<Group[]> {
    const names = ['count', ...query.by, ...Object.keys(query.figures ?? {})];
    const kinds = [undefined, ...query.by.map((by) => columnsOf(table).find(({ name }) => name === by)?.kind)];
    return (await this.#select(groupsSql(table, scope, query), isLong)).map((cells) => {
      const group: Record<string, unknown> = {};
      for (const [position, name] of names.entries()) group[name] = fromSql(kinds[position], cells[position]);
      return group as Group;
    });
  }

  async coverage(table: AnyTable, scope: Scope, query: CoverageQuery): Promise<Coverage[]> {
    const rows = (await this.#select(coverageSql(table, scope, query), true)) as [Value, number, number, number][];
    return rows.map(([group, period, length, certain]) => ({ group, period, length, certain }));
  }

  async commit(transactions: Write[][]): Promise<(Rejection | undefined)[]> {
    roundTrips.inc();
    const encoded = transactions.map(statementsOrFault);
    const results = await this.#db.writeEach(
      encoded.map((pairs) => ('error' in pairs ? [] : pairs.map(([statement]) => statement))),
    );
    return results.map((result, i) => {
      const pairs = encoded[i] ?? [];
      if ('error' in pairs) return pairs;
      if ('unmet' in result) return { unmet: pairs[result.unmet]?.[1] as Write };
      if ('rows' in result) return undefined;
      return result.error.includes('UNIQUE constraint') ? { duplicate: true } : { error: new Error(result.error) };
    });
  }

  async removeSome(table: AnyTable, scope: Scope, where: Where, limit: number): Promise<number> {
    roundTrips.inc();
    return (await this.#db.write([removeSql(table, scope, where, limit)])).flat().length;
  }

  async snapshot(): Promise<StoreAdapter> {
    const snapshot = new SqliteAdapter(this.#path);
    snapshot.#reader = snapshot.#db;
    await snapshot.#db.beginSnapshot();
    return snapshot;
  }

  shredRemoved(): void {
    this.#db.rebuildSoon();
  }

  async close(): Promise<void> {
    // A long read that comes after this must fail, and not open a connection.
    this.#reader ??= this.#db;
    await this.#reader.close();
    await this.#db.close();
  }

  /** Joins the table, as `t`, to the items, each of which it knows as `k.value`. */
  async #lookUp(table: AnyTable, items: unknown[], on: string): Promise<StoredRow[]> {
    const sql = `SELECT ${statementsOf(table).columns} FROM jsonb_each(?) k CROSS JOIN ${quoted(table.name)} t ON ${on}`;
    const [rows = []] = await this.#readTogether([{ sql, params: [JSON.stringify(items)] }]);
    return rows.map((cells) => storedRow(table, cells));
  }

  #select({ sql, params }: Statement, isLong = false): Promise<Value[][]> {
    roundTrips.inc();
    if (!isLong) return this.#db.read(sql, params);
    this.#reader ??= this.#db.openReader();
    return this.#reader.read(sql, params);
  }
}
