import { SqliteDatabase } from '@sojourn/sqlite/database';
import { owners, tableSql } from '@sojourn/store';
import { OLD_TABLES } from './convert.ts';
import type { OldStore } from './old-store.ts';

const PAGE_ROWS = 2000;
const CHUNKS_AT_ONCE = 50_000;
const ASIDE = 'format1_';
const CHUNKS = 'fix_chunks';

/** Chunks are nine rows in ten. Their keys and most of their text stay, so they are rewritten where they lie. */
const RESHAPE_CHUNKS = [
  `DROP INDEX IF EXISTS "${CHUNKS}.expires_at"`,
  `ALTER TABLE ${CHUNKS} RENAME COLUMN expires_at TO "expiresAt"`,
  `ALTER TABLE ${CHUNKS} RENAME COLUMN body TO run`,
  `ALTER TABLE ${CHUNKS} ADD COLUMN "keptFrom" NUMERIC`,
];
const CONVERT_CHUNKS = [
  `DELETE FROM ${CHUNKS} WHERE rowid BETWEEN ? AND ? AND owner NOT IN (SELECT id FROM owners WHERE owner = '')`,
  `UPDATE ${CHUNKS} SET "keptFrom" = run ->> 'keptFrom', run = run -> 'run'
    WHERE rowid BETWEEN ? AND ? AND "keptFrom" IS NULL AND json_valid(run)`,
];

/** The old tables are renamed, copied from and dropped, all within the one file. */
export function openOldSqlite(path: string): OldStore {
  const db = new SqliteDatabase(path);
  const tableNames = async (): Promise<string[]> =>
    (await db.read<[string]>("SELECT name FROM sqlite_schema WHERE type = 'table'")).flat();

  /** `owners` is new in format 2, and is created together with the renaming. */
  async function nameOf(table: string): Promise<string | undefined> {
    const names = await tableNames();
    const name = names.includes(owners.name) ? ASIDE + table : table;
    return names.includes(name) ? name : undefined;
  }

  return {
    async setAside() {
      const names = await tableNames();
      if (names.includes(owners.name)) return;
      const changes = OLD_TABLES.filter((table) => names.includes(table)).flatMap((table) =>
        table === CHUNKS ? RESHAPE_CHUNKS : [`ALTER TABLE ${table} RENAME TO ${ASIDE}${table}`],
      );
      const isFirst = `SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = '${owners.name}')`;
      await db.write([{ sql: isFirst, required: true }, ...[...changes, ...tableSql(owners)].map((sql) => ({ sql }))]);
    },
    async count(table) {
      const name = table === CHUNKS ? CHUNKS : await nameOf(table);
      return name ? ((await db.read<[number]>(`SELECT count(*) FROM ${name}`))[0]?.[0] ?? 0) : 0;
    },
    async *pages(table) {
      const name = await nameOf(table);
      if (!name) return;
      // In order of key, so that the new indexes grow at their ends.
      for (let after: string[] | undefined = []; after; ) {
        const past = after.length > 0 ? 'WHERE (owner, id) > (?, ?)' : '';
        const sql = `SELECT owner, id, body FROM ${name} ${past} ORDER BY owner, id LIMIT ${PAGE_ROWS}`;
        const rows: [string, string, string][] = await db.read(sql, after);
        after = rows.at(-1)?.slice(0, 2);
        yield rows.map(([owner, id, body]) => ({ owner, id, body }));
      }
    },
    async *convertInPlace() {
      const page = `SELECT rowid FROM ${CHUNKS} WHERE rowid > ? ORDER BY rowid LIMIT ${CHUNKS_AT_ONCE}`;
      for (let after = 0; ; ) {
        const [found] = await db.read<[number, number]>(`SELECT count(*), max(rowid) FROM (${page})`, [after]);
        if (!found?.[0]) return;
        const [count, last] = found;
        await db.write(CONVERT_CHUNKS.map((sql) => ({ sql, params: [after + 1, last] })));
        after = last;
        yield count;
      }
    },
    async drop(tables) {
      const names = await tableNames();
      for (const name of tables.map((table) => (OLD_TABLES.includes(table) ? ASIDE + table : table)))
        if (names.includes(name)) await db.write([{ sql: `DROP TABLE IF EXISTS ${name}` }]);
    },
    close: () => db.close(),
  };
}
