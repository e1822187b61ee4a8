import { groupBy } from '@sojourn/runtime/collections';
import { memoize } from '@sojourn/runtime/memoize';
import type { Statement, Value } from '@sojourn/sqlite/database';
import { type Column, columnsOf, storable, valueFrom } from '../columns.ts';
import type { StoredRow, Write } from '../port.ts';
import type { AnyTable } from '../table.ts';
import { quoted, versionsOf } from './schema.ts';

export function sqlValue(scalar: unknown): Value {
  return typeof scalar === 'boolean' ? Number(scalar) : storable((scalar ?? null) as Value);
}

/** SQLite's JSON would round a fraction to 15 digits. */
function selected({ name, kind }: Column): string {
  const cell = `t.${quoted(name)}`;
  return kind === 'number' ? `iif(typeof(${cell}) = 'real', json(format('%!.17g', ${cell})), ${cell})` : cell;
}

export const statementsOf = memoize((table: AnyTable) => {
  const name = quoted(table.name);
  const written = ['version', ...columnsOf(table).map((column) => quoted(column.name))];
  const read = columnsOf(table).flatMap((column) => (column.kind === 'derived' ? [] : [selected(column)]));
  const insert = `INSERT INTO ${name} (${written}, owner, id) VALUES (${written.map(() => '?')}, ?, ?) ON CONFLICT (owner, id)`;
  const ofKey = `FROM ${name} WHERE owner = ? AND id = ?`;
  return {
    /** Selects from the table as `t` what `storedRow` takes. It is one JSON array, as the driver is slow for each cell. */
    columns: `json_array(${['t.owner', 't.id', 't.version', ...read]})`,
    save: {
      absent: `${insert} DO NOTHING`,
      any: `${insert} DO UPDATE SET ${written.map((column) => `${column} = excluded.${column}`)}`,
      version: `UPDATE ${name} SET ${written.map((column) => `${column} = ?`)} WHERE owner = ? AND id = ? AND version = ?`,
    },
    remove: { any: `DELETE ${ofKey}`, version: `DELETE ${ofKey} AND version = ?` },
    isAbsent: `SELECT 1 WHERE NOT EXISTS (SELECT 1 ${ofKey})`,
    exists: `SELECT 1 ${ofKey}`,
    haveVersions: `SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM jsonb_each(?) k WHERE k.value ->> 2 IS NOT
      (SELECT version FROM ${versionsOf(table)} WHERE owner = k.value ->> 0 AND id = k.value ->> 1))`,
  };
});

export function fromSql(kind: Column['kind'] | undefined, cell: Value | undefined): unknown {
  if (cell === null) return null;
  if (kind === 'json') return JSON.parse(cell as string);
  return kind === 'boolean' ? cell === 1 : cell;
}

export function storedRow(table: AnyTable, [row]: Value[]): StoredRow {
  const cells: Value[] = JSON.parse(row as string);
  const [owner, id, version] = cells as [string, string, number];
  const decode = (): unknown => valueFrom(table, id, ({ kind }, position) => fromSql(kind, cells[position + 3]));
  return { owner, id, version, decode };
}

function cellsOf(table: AnyTable, value: unknown): Value[] {
  return columnsOf(table).map(({ kind, pick }) => {
    const field = pick(value as Record<string, unknown>) ?? null;
    return (kind === 'json' && field !== null) || Array.isArray(field) ? JSON.stringify(field) : sqlValue(field);
  });
}

/** SQLite has one writer at a time, so a lock is only a check. */
function writeStatement(write: Write): Statement {
  const { table, expect, action } = write;
  const { save, remove, isAbsent, exists } = statementsOf(table);
  const kind = typeof expect === 'number' ? 'version' : expect;
  const key: Value[] = [storable(write.owner), storable(write.id)];
  if (typeof expect === 'number') key.push(expect);
  if (action === 'save')
    return { sql: save[kind], params: [write.version, ...cellsOf(table, write.value), ...key], required: true };
  if (action === 'remove' && kind !== 'absent') return { sql: remove[kind], params: key, required: kind !== 'any' };
  return { sql: kind === 'absent' ? isAbsent : exists, params: key, required: true };
}

function isVersionCheck({ action, expect }: Write): boolean {
  return action === 'check' && typeof expect === 'number';
}

/** Each statement with a write that it stands for. A table's version checks, which can be hundreds, share one. */
export function statementsFor(writes: Write[]): [Statement, Write][] {
  const checks = groupBy(writes.filter(isVersionCheck), ({ table }) => table);
  const checking = Array.from(checks, ([table, own]): [Statement, Write] => {
    const rows = own.map(({ owner, id, expect }) => [storable(owner), storable(id), expect]);
    return [{ sql: statementsOf(table).haveVersions, params: [JSON.stringify(rows)], required: true }, own[0] as Write];
  });
  const others = writes.filter((write) => !isVersionCheck(write));
  return [...checking, ...others.map((write): [Statement, Write] => [writeStatement(write), write])];
}
