import type { Statement } from '@sojourn/sqlite/database';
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

type WriteKind = 'insert' | 'put' | 'replace' | 'remove';

export function writeKind({ expect, body }: Write): WriteKind {
  if (body === null) return 'remove';
  if (expect === 'absent') return 'insert';
  return expect === 'any' ? 'put' : 'replace';
}

function writeSql(table: AnyTable, kind: WriteKind): string {
  const name = `"${table.name}"`;
  const changing = ['version', ...indexedFields(table).map((field) => field.name), 'body'];
  const columns = ['owner', 'id', 'expect', ...changing];
  const given = `WITH w AS MATERIALIZED (SELECT ${columns.map((column, i) => `value ->> ${i} AS ${column}`)} FROM json_each(?))`;
  const sameRow = (row: string): string => `${row}.owner = w.owner AND ${row}.id = w.id`;
  const insert = `${given} INSERT INTO ${name} (owner, id, ${changing}) SELECT owner, id, ${changing} FROM w WHERE true`;
  const assign = (source: string): string => changing.map((column) => `${column} = ${source}.${column}`).join();
  switch (kind) {
    case 'insert':
      return `${insert} ON CONFLICT DO NOTHING`;
    case 'put':
      return `${insert} ON CONFLICT DO UPDATE SET ${assign('excluded')}`;
    case 'replace':
      return `${given} UPDATE ${name} SET ${assign('w')} FROM w WHERE ${sameRow(name)} AND ${name}.version = w.expect`;
    case 'remove':
      return `${given} DELETE FROM ${name} WHERE rowid IN
        (SELECT t.rowid FROM w CROSS JOIN ${name} t ON ${sameRow('t')} AND w.expect IN ('any', t.version))`;
  }
}

/** One statement for any number of writes of one kind. It returns the new version of each row, or the key of one removed. */
export function writeStatement(table: AnyTable, kind: WriteKind, writes: Write[]): Statement {
  const rows = writes.map(({ owner, id, expect, version, indexed, body }) => [
    owner,
    id,
    expect,
    version,
    ...indexed,
    body,
  ]);
  return {
    sql: `${writeSql(table, kind)} RETURNING ${kind === 'remove' ? 'owner, id' : 'version'}`,
    params: [JSON.stringify(rows)],
  };
}
