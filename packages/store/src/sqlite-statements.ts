import type { Statement } from '@sojourn/sqlite/database';
import { joinTexts, textAt } from '@sojourn/sqlite/joined-texts';
import { indexedFields, indexesOf } from './indexes.ts';
import type { Write } from './port.ts';
import type { AnyTable } from './table.ts';

/** `existing` names the columns that the table has now, and is empty for a new table. */
export function schemaStatements(table: AnyTable, existing: string[]): Statement[] {
  const { name } = table;
  const columns = ['owner TEXT NOT NULL', 'id TEXT NOT NULL', 'version INTEGER NOT NULL']
    .concat(indexedFields(table).map((field) => field.name))
    .concat('body TEXT NOT NULL', 'PRIMARY KEY (owner, id)');
  const indexes = indexesOf(table, 'id').map(
    ({ field, columns }) =>
      `CREATE INDEX IF NOT EXISTS "${name}.${field}" ON "${name}" (${columns}) WHERE ${field} IS NOT NULL`,
  );
  const added = indexedFields(table)
    .filter((field) => existing.length > 0 && !existing.includes(field.name))
    .map((field) => `ALTER TABLE "${name}" ADD COLUMN ${field.name}`);
  return [`CREATE TABLE IF NOT EXISTS "${name}" (${columns})`, ...added, ...indexes].map((sql) => ({ sql }));
}

type WriteKind = 'insert' | 'put' | 'replace' | 'replace-body' | 'remove';

export function writeKind({ expect, body, keepsIndexes }: Write): WriteKind {
  if (body === null) return 'remove';
  if (expect === 'absent') return 'insert';
  if (expect === 'any') return 'put';
  return keepsIndexes ? 'replace-body' : 'replace';
}

function writeSql(table: AnyTable, kind: WriteKind): string {
  const name = `"${table.name}"`;
  // SQLite rewrites the index entry of any column that is assigned to, even with the same value.
  const copied = ['version', ...(kind === 'replace-body' ? [] : indexedFields(table).map((field) => field.name))];
  const columns = ['owner', 'id', 'expect', 'start', 'bytes', ...copied];
  const given = `WITH w AS MATERIALIZED (SELECT ${columns.map((column, i) => `value ->> ${i} AS ${column}`)} FROM json_each(?1))`;
  const sameRow = (row: string): string => `${row}.owner = w.owner AND ${row}.id = w.id`;
  const body = textAt('?2', 'w.start', 'w.bytes');
  const insert = `${given} INSERT INTO ${name} (owner, id, ${copied}, body) SELECT owner, id, ${copied}, ${body} FROM w WHERE true`;
  const assign = (source: string): string => copied.map((column) => `${column} = ${source}.${column}`).join();
  switch (kind) {
    case 'insert':
      return `${insert} ON CONFLICT DO NOTHING RETURNING version`;
    case 'put':
      return `${insert} ON CONFLICT DO UPDATE SET ${assign('excluded')}, body = excluded.body`;
    case 'replace':
    case 'replace-body':
      return `${given} UPDATE ${name} SET ${assign('w')}, body = ${body} FROM w
        WHERE ${sameRow(name)} AND ${name}.version = w.expect RETURNING version`;
    case 'remove':
      return `${given} DELETE FROM ${name} WHERE rowid IN
        (SELECT t.rowid FROM w CROSS JOIN ${name} t ON ${sameRow('t')} AND w.expect IN ('any', t.version))
        RETURNING owner, id`;
  }
}

/** One statement for any number of writes of one kind. It returns the new version of each row, or the key of one removed. */
export function writeStatement(table: AnyTable, kind: WriteKind, writes: Write[]): Statement {
  const { joined, spans } = joinTexts(writes.map(({ body }) => body ?? ''));
  const rows = JSON.stringify(
    writes.map(({ owner, id, expect, version, indexed }, i) => {
      const row = [owner, id, expect, spans[i]?.[0], spans[i]?.[1], version];
      return kind === 'replace-body' ? row : [...row, ...indexed];
    }),
  );
  return { sql: writeSql(table, kind), params: kind === 'remove' ? [rows] : [rows, joined] };
}
