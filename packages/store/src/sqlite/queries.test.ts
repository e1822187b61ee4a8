import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SqliteDatabase } from '@sojourn/sqlite/database';
import { expect, it, onTestFinished } from 'vitest';
import { findSql } from './queries.ts';
import { statementsOf } from './rows.ts';
import { indexSql, tableSql } from './schema.ts';

const notes = { name: 'notes', columns: { rank: 'number' }, indexes: [{ on: ['owner', 'rank', 'id'] }] };

async function databaseWith(table) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-plans-'));
  const db = new SqliteDatabase(join(folder, 'store.db'));
  onTestFinished(() => db.close().then(() => rmSync(folder, { recursive: true })));
  await db.write([...tableSql(table), ...indexSql(table)].map((sql) => ({ sql })));
  return db;
}

it('seeks to the cursor, not to the start of the range, for a later page', async () => {
  const db = await databaseWith(notes);
  const explain = async (command, query) => {
    const { sql, params } = findSql(notes, 'user', { ...query, after: { id: 'm', sort: 5 }, limit: 10 });
    return (await db.read(`${command} ${sql}`, params)).join();
  };
  const byRank = { where: { rank: { gte: 1, lt: 9 } }, orderBy: 'rank' };
  expect(await explain('EXPLAIN QUERY PLAN', byRank)).toContain('(rank,id)>(?,?)');
  // By id, both seeks have the same plan text. The one to the range's start would be `SeekGE`.
  expect(await explain('EXPLAIN', { where: { id: { gte: 'a', lt: 'z' } } })).toContain('SeekGT');
});

it('checks versions without reading the rows, in a table that is often checked', async () => {
  const table = { ...notes, oftenChecked: true };
  const plan = await (await databaseWith(table)).read(`EXPLAIN QUERY PLAN ${statementsOf(table).haveVersions}`, ['[]']);
  expect(plan.join()).toContain('COVERING INDEX');
});
