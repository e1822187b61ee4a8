import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SqliteDatabase } from '../../sqlite/src/database.ts';
import { findSql } from '../../store/src/sqlite/queries.ts';
import { indexSql, tableSql } from '../../store/src/sqlite/schema.ts';
import { visits } from './tables.ts';

test.each(['arrivedAt', 'number'])('a search by old or new name runs within the index by %s', async (orderBy) => {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-plans-'));
  const db = new SqliteDatabase(join(folder, 'store.db'));
  onTestFinished(() => db.close().then(() => rmSync(folder, { recursive: true })));
  await db.write([...tableSql(visits), ...indexSql(visits)].map((sql) => ({ sql })));
  const where = { or: [{ searchText: { contains: 'inn' } }, { placeId: { in: ['a', 'b'] } }] };
  const { sql, params } = findSql(visits, 'user', { where, orderBy, descending: true, limit: 50 });
  expect((await db.read(`EXPLAIN QUERY PLAN ${sql}`, params)).join()).toContain(
    `COVERING INDEX visits.owner.${orderBy}`,
  );
});
