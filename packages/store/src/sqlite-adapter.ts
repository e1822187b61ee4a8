import { groupBy } from '@sojourn/runtime/collections';
import { messageOf } from '@sojourn/runtime/errors';
import { SqliteDatabase, type Statement, type Value } from '@sojourn/sqlite/database';
import { orderField } from './indexes.ts';
import type { DueQuery, ListQuery, Range, StoreAdapter, StoredRow, Write } from './port.ts';
import { roundTrips } from './round-trips.ts';
import { schemaStatements, writeKind, writeStatement } from './sqlite-statements.ts';
import { type AnyTable, type Key, keyText } from './table.ts';

/** Holds the key indexes of a million users. A small database never fills it. */
const CACHE_KILOBYTES = 256 * 1024;
const COLUMNS = 't.owner, t.id, t.version, t.body';

function sortColumn({ order }: Range): string {
  return order ? orderField(order) : 'id';
}

function conditions(owner: string | undefined, range: Omit<ListQuery, 'limit'>): { where: string; params: Value[] } {
  const column = sortColumn(range);
  // On a later page the index must be entered at `after`, and a plus keeps SQLite from entering at the range's edge.
  const [start, end] = [!range.descending, range.descending].map((passed) =>
    range.after && passed ? `+${column}` : column,
  );
  const tests = Object.entries({ 'owner = ?': owner, [`${start} >= ?`]: range.from, [`${end} < ?`]: range.to });
  const given = tests.flatMap(([sql, value]) => (value === undefined ? [] : [{ sql, value }]));
  return {
    where: [`${column} IS NOT NULL`, ...given.map(({ sql }) => sql)].join(' AND '),
    params: given.map(({ value }) => value),
  };
}

/** What a write's statement returns where it is applied. Null where it always is. */
function signOfSuccess(write: Write): Value {
  if (write.expect === 'any') return null;
  return write.body === null ? keyText(write) : write.version;
}

/** It is given no bodies, so that they are garbage before the disk answers. */
async function confirmed(signs: Value[], writing: Promise<Value[][][]>): Promise<boolean[]> {
  const rows = (await writing).flat();
  const found = new Set(
    rows.map(([first, id]) => (typeof id === 'string' ? keyText({ owner: `${first}`, id }) : first)),
  );
  return signs.map((sign) => sign === null || found.has(sign));
}

export class SqliteAdapter implements StoreAdapter {
  readonly #db: SqliteDatabase;

  constructor(path: string) {
    this.#db = new SqliteDatabase(path, [`cache_size = -${CACHE_KILOBYTES}`]);
  }

  async prepare(tables: AnyTable[]): Promise<void> {
    const create = async (): Promise<unknown> => {
      const sql = 'SELECT t.value, c.name FROM json_each(?) t, pragma_table_info(t.value) c';
      const found = await this.#db.read<[string, string]>(sql, [JSON.stringify(tables.map(({ name }) => name))]);
      const columnsOf = ({ name }: AnyTable): string[] =>
        found.flatMap(([table, column]) => (table === name ? [column] : []));
      return this.#write(tables.flatMap((table) => schemaStatements(table, columnsOf(table))));
    };
    // Another process may add a column between the read and the write.
    await create().catch((error) => (messageOf(error).includes('duplicate column') ? create() : Promise.reject(error)));
  }

  async read({ name }: AnyTable, keys: Key[]): Promise<(StoredRow | undefined)[]> {
    const sameKey = 't.owner = k.value ->> 0 AND t.id = k.value ->> 1';
    const one = `SELECT t.version || ' ' || t.body FROM "${name}" t WHERE ${sameKey}`;
    // One text is far cheaper to fetch than many, and JSON holds no line break.
    const [lines = ''] = await this.#lookUp(
      `group_concat(coalesce((${one}), ''), char(10))`,
      keys.map(({ owner, id }) => [owner, id]),
    );
    const found = lines.split('\n');
    return keys.map(({ owner, id }, index) => {
      const text = found[index];
      const gap = text ? text.indexOf(' ') : 0;
      return text ? { owner, id, version: Number(text.slice(0, gap)), body: text.slice(gap + 1) } : undefined;
    });
  }

  readOwned({ name }: AnyTable, owners: string[]): Promise<string[]> {
    return this.#lookUp(
      `(SELECT group_concat(body, char(9)) FROM (SELECT body FROM "${name}" WHERE owner = k.value ORDER BY id))`,
      owners,
    );
  }

  write(table: AnyTable, writes: Write[]): Promise<boolean[]> {
    const statements = [...groupBy(writes, writeKind)].map(([kind, group]) => writeStatement(table, kind, group));
    return confirmed(writes.map(signOfSuccess), this.#write(statements));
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

  shredRemoved(): void {
    this.#db.rebuildSoon();
  }

  close(): Promise<void> {
    return this.#db.close();
  }

  /** Selects one column of text over the items, each of which it knows as `k.value`. */
  async #lookUp(column: string, items: unknown[]): Promise<string[]> {
    roundTrips.inc();
    const rows = await this.#db.read<[string | null]>(`SELECT ${column} FROM json_each(?) k`, [JSON.stringify(items)]);
    return rows.map(([text]) => text ?? '');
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
