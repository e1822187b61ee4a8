import { type Column, columnsOf } from '../columns.ts';
import type { AnyTable, Index } from '../table.ts';

const SQL_TYPES = { text: 'TEXT', number: 'NUMERIC', boolean: 'INTEGER', json: 'TEXT', derived: '' };

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

function definitionOf({ name, kind }: Column): string {
  return `${quoted(name)} ${SQL_TYPES[kind]}`;
}

/** `existing` names the columns that the table has now, and is empty for a new table. */
export function tableSql(table: AnyTable, existing: string[] = []): string[] {
  const [name, columns] = [quoted(table.name), columnsOf(table)];
  if (existing.length > 0) {
    const missing = columns.filter((column) => !existing.includes(column.name));
    return missing.map((column) => `ALTER TABLE ${name} ADD COLUMN ${definitionOf(column)}`);
  }
  const key = ['owner TEXT NOT NULL', 'id TEXT NOT NULL', 'version INTEGER NOT NULL'];
  return [
    `CREATE TABLE IF NOT EXISTS ${name} (${[...key, ...columns.map(definitionOf)].join(', ')}, PRIMARY KEY (owner, id))`,
  ];
}

const VERSION_INDEX: Index<string> = { on: ['owner', 'id', 'version'] };

function indexName(tableName: string, { on }: Index<string>): string {
  return quoted(`${tableName}.${on.join('.')}`);
}

/** The table, for a query of its versions alone. The planner would choose the primary key. */
export function versionsOf({ name, oftenChecked }: AnyTable): string {
  return oftenChecked ? `${quoted(name)} INDEXED BY ${indexName(name, VERSION_INDEX)}` : quoted(name);
}

export function indexSql({ name, indexes = [], oftenChecked }: AnyTable): string[] {
  return [...indexes, ...(oftenChecked ? [VERSION_INDEX] : [])].map(({ on, unique, whereSet }) => {
    const index = `${unique ? 'UNIQUE ' : ''}INDEX IF NOT EXISTS ${indexName(name, { on })}`;
    const partial = whereSet ? ` WHERE ${quoted(whereSet)} IS NOT NULL` : '';
    return `CREATE ${index} ON ${quoted(name)} (${on.map(quoted).join(', ')})${partial}`;
  });
}
