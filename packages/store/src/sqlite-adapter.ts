import { groupBy } from '@sojourn/runtime/collections';
import { SqliteDatabase, type Statement, type Value } from '@sojourn/sqlite/database';
import { orderField } from './indexes.ts';
import type { DueQuery, ListQuery, Range, StoreAdapter, StoredRow, Write } from './port.ts';
import { roundTrips } from './round-trips.ts';
import { schemaStatements, writeKind, writeStatement } from './sqlite-statements.ts';
import type { AnyTable, Key } from './table.ts';

const COLUMNS = 't.owner, t.id, t.version, t.body';

function sortColumn({ order }: Range): string {
  return order ? orderField(order) : 'id';
}

function conditions(owner: string | undefined, range: Range): { where: string; params: Value[] } {
  const column = sortColumn(range);
  const tests = Object.entries({ 'owner = ?': owner, [`${column} >= ?`]: range.from, [`${column} < ?`]: range.to });
  const given = tests.flatMap(([sql, value]) => (value === undefined ? [] : [{ sql, value }]));
  return {
    where: [`${column} IS NOT NULL`, ...given.map(({ sql }) => sql)].join(' AND '),
    params: given.map(({ value }) => value),
  };
}

export class SqliteAdapter implements StoreAdapter {
  readonly #db: SqliteDatabase;

  constructor(path: string) {
    this.#db = new SqliteDatabase(path, ['cache_size = -65536']);
  }

  async prepare(tables: AnyTable[]): Promise<void> {
    await this.#write(tables.flatMap(schemaStatements));
  }

  read({ name }: AnyTable, keys: Key[]): Promise<StoredRow[]> {
    const join = `CROSS JOIN "${name}" t ON t.owner = k.value ->> 0 AND t.id = k.value ->> 1`;
    const wanted = JSON.stringify(keys.map(({ owner, id }) => [owner, id]));
    return this.#select(`SELECT ${COLUMNS} FROM json_each(?) k ${join}`, [wanted]);
  }

  readOwned({ name }: AnyTable, owners: string[]): Promise<StoredRow[]> {
    const where = 'owner IN (SELECT value FROM json_each(?))';
    return this.#select(`SELECT ${COLUMNS} FROM "${name}" t WHERE ${where} ORDER BY owner, id`, [
      JSON.stringify(owners),
    ]);
  }

  async write(table: AnyTable, writes: Write[]): Promise<boolean[]> {
    const statements = [...groupBy(writes, writeKind)].map(([kind, group]) => writeStatement(table, kind, group));
    const changed = new Set((await this.#write(statements)).flat().map(([version]) => version));
    // A removal can only report the version that it removed.
    return writes.map(({ expect, version, body }) => expect === 'any' || changed.has(body === null ? expect : version));
  }

  list({ name }: AnyTable, owner: string, query: ListQuery): Promise<StoredRow[]> {
    const { where, params } = conditions(owner, query);
    const [column, direction] = [sortColumn(query), query.descending ? 'DESC' : 'ASC'];
    const past = query.after ? `AND (${column}, id) ${query.descending ? '<' : '>'} (?, ?)` : '';
    if (query.after) params.push(query.after.sort, query.after.id);
    const order = `ORDER BY ${column} ${direction}, id ${direction} LIMIT ?`;
    return this.#select(`SELECT ${COLUMNS} FROM "${name}" t WHERE ${where} ${past} ${order}`, [...params, query.limit]);
  }

  due({ name }: AnyTable, { upTo, lanes, limit }: DueQuery): Promise<StoredRow[]> {
    const inLanes = lanes ? 'lane IN (SELECT value FROM json_each(?)) AND' : '';
    const params = lanes ? [JSON.stringify(lanes), upTo, limit] : [upTo, limit];
    // The inner query sorts index entries alone, so that only the chosen rows are fetched.
    const chosen = `SELECT rowid FROM "${name}" WHERE ${inLanes} due_at <= ? ORDER BY due_at LIMIT ?`;
    return this.#select(`SELECT ${COLUMNS} FROM "${name}" t WHERE rowid IN (${chosen}) ORDER BY due_at`, params);
  }

  scan({ name }: AnyTable, after: Key | undefined, limit: number): Promise<StoredRow[]> {
    const past = after ? 'WHERE (owner, id) > (?, ?)' : '';
    const params = after ? [after.owner, after.id, limit] : [limit];
    return this.#select(`SELECT ${COLUMNS} FROM "${name}" t ${past} ORDER BY owner, id LIMIT ?`, params);
  }

  async count({ name }: AnyTable, owner: string | undefined, range: Range): Promise<number> {
    const { where, params } = conditions(owner, range);
    roundTrips.inc();
    const [row] = await this.#db.read<[number]>(`SELECT count(*) FROM "${name}" WHERE ${where}`, params);
    return row?.[0] ?? 0;
  }

  async removeRange({ name }: AnyTable, owner: string, range: Range): Promise<void> {
    const { where, params } = conditions(owner, range);
    await this.#write([{ sql: `DELETE FROM "${name}" WHERE ${where}`, params }]);
  }

  async removeExpired({ name }: AnyTable, now: number, limit: number): Promise<number> {
    const expired = `SELECT rowid FROM "${name}" WHERE expires_at <= ? LIMIT ?`;
    const sql = `DELETE FROM "${name}" WHERE rowid IN (${expired}) RETURNING 1`;
    return (await this.#write([{ sql, params: [now, limit] }])).flat().length;
  }

  close(): Promise<void> {
    return this.#db.close();
  }

  async #select(sql: string, params: Value[]): Promise<StoredRow[]> {
    roundTrips.inc();
    const rows = await this.#db.read<[string, string, number, string]>(sql, params);
    return rows.map(([owner, id, version, body]) => ({ owner, id, version, body }));
  }

  #write(statements: Statement[]): Promise<Value[][][]> {
    roundTrips.inc(statements.length);
    return this.#db.write(statements);
  }
}
