import { messageOf } from '@sojourn/runtime/errors';
import { SqliteDatabase, type Statement, type Value } from '@sojourn/sqlite/database';
import { columnsOf, storable } from '../columns.ts';
import type { Rejection, StoreAdapter, StoredRow, Write } from '../port.ts';
import type { Aggregate, Query, Scope, Total, Where } from '../query.ts';
import { roundTrips } from '../round-trips.ts';
import type { AnyTable, Key } from '../table.ts';
import { aggregateSql, findSql, removeSql } from './queries.ts';
import { statementsFor, statementsOf, storedRow } from './rows.ts';
import { indexSql, quoted, tableSql } from './schema.ts';

/** Holds the key indexes of a million users. A small database never fills it. */
const CACHE_MEGABYTES = 256;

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

  async aggregate(table: AnyTable, scope: Scope, query: Aggregate): Promise<Total[]> {
    const rows = (await this.#select(aggregateSql(table, scope, query))) as [Value, number, number][];
    const isFlag = columnsOf(table).some(({ name, kind }) => name === query.groupBy && kind === 'boolean');
    return rows.map(([group, count, sum]) => ({ group: isFlag && group !== null ? group === 1 : group, count, sum }));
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
    await snapshot.#db.beginSnapshot();
    return snapshot;
  }

  shredRemoved(): void {
    this.#db.rebuildSoon();
  }

  close(): Promise<void> {
    return this.#db.close();
  }

  /** Joins the table, as `t`, to the items, each of which it knows as `k.value`. */
  async #lookUp(table: AnyTable, items: unknown[], on: string): Promise<StoredRow[]> {
    const sql = `SELECT ${statementsOf(table).columns} FROM json_each(?) k CROSS JOIN ${quoted(table.name)} t ON ${on}`;
    return (await this.#select({ sql, params: [JSON.stringify(items)] })).map((cells) => storedRow(table, cells));
  }

  #select({ sql, params }: Statement): Promise<Value[][]> {
    roundTrips.inc();
    return this.#db.read(sql, params);
  }
}
