import { join } from 'node:path';
import { readConfig } from '@sojourn/runtime/config';
import { SqliteDatabase } from '@sojourn/sqlite/database';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { withDatabase } from '../../../infra/test-servers/mongod.ts';
import { describeBackends } from '../../../test/support/backends.ts';
import { openStore } from './open.ts';
import { sortableTime } from './table.ts';

const ROWS = 400;
const at = (value) => value.at;
const items = { name: 'items', orders: { time: at }, dueAt: at, lane: (value) => value.at % 4, expiresAt: at };
const plain = { name: 'plain', dueAt: at };
const id = sortableTime;
const after = { sort: 200, id: id(200) };
const afterId = { sort: id(200), id: id(200) };

/** Each touches a few rows of many, and names what SQLite must search by. */
const QUERIES = [
  [
    'read',
    'owner=? AND id=?',
    (s) =>
      s.read(
        items,
        [1, 2].map((n) => ({ owner: 'big', id: id(n) })),
      ),
  ],
  ['all', 'owner=?', (s) => Promise.all([s.all(items, 'small'), s.all(items, 'none')])],
  ['list', 'owner=?', (s) => s.list(items, 'big', { limit: 3, descending: true })],
  ['next page', 'owner=? AND id>?', (s) => s.list(items, 'big', { limit: 3, after: afterId })],
  ['next page of a range', 'owner=? AND id>?', (s) => s.list(items, 'big', { limit: 3, from: id(1), after: afterId })],
  ['list in order', 'owner=? AND by_time>?', (s) => s.list(items, 'big', { order: 'time', limit: 3 })],
  ['next page in order', 'by_time', (s) => s.list(items, 'big', { order: 'time', limit: 3, after, from: 1 })],
  ['page back in order', 'by_time', (s) => s.list(items, 'big', { order: 'time', limit: 3, after, descending: true })],
  ['due', 'due_at<?', (s) => s.due(plain, { upTo: ROWS, limit: 3 })],
  ['due in lanes', 'lane=? AND due_at', (s) => s.due(items, { upTo: ROWS, lanes: [1, 2], limit: 3 })],
  ['count', 'owner=? AND by_time', (s) => s.count(items, 'big', { order: 'time', from: ROWS - 3 })],
  ['replace', 'owner=? AND id=?', (s) => s.update(items, 'big', id(7), (value) => value)],
  ['remove', 'owner=? AND id=?', (s) => s.remove(items, 'big', id(8))],
  ['removeRange', 'owner=? AND by_time', (s) => s.removeRange(items, 'big', { order: 'time', to: 2 })],
  ['removeExpired', 'expires_at<?', (s) => s.removeExpired(items, ROWS, 3)],
];

describeBackends("the store's queries", (backend) => {
  let installation;
  let store;

  beforeAll(async () => {
    installation = await backend.create();
    store = await openStore(readConfig(installation.env).backend, { tables: [items, plain], migrations: [] });
    const rows = Array.from({ length: ROWS }, (_, n) => ({ owner: 'big', id: id(n), expect: 'any', value: { at: n } }));
    await Promise.all([store.write(items, rows), store.write(plain, rows), store.put(items, 'small', 'a', { at: 1 })]);
  });

  afterAll(async () => {
    await store?.close();
    await installation?.dispose();
  });

  async function expectSqliteSearch(search, query) {
    const [read, write] = ['read', 'write'].map((method) => vi.spyOn(SqliteDatabase.prototype, method));
    await query(store);
    const sent = [...read.mock.calls.map(([sql, params]) => ({ sql, params })), ...write.mock.calls.flat(2)];
    vi.restoreAllMocks();
    expect(sent).not.toEqual([]);
    const db = new SqliteDatabase(join(installation.env.SOJOURN_DATA_DIR, 'store.db'));
    const plans = await Promise.all(sent.map(({ sql, params }) => db.read(`EXPLAIN QUERY PLAN ${sql}`, params)));
    await db.close();
    for (const [i, plan] of plans.entries()) {
      const steps = plan.map((step) => step[3]).join('\n');
      expect(steps).toContain(search);
      expect(steps).not.toMatch(/SCAN (t|items|plain)\b/);
      if (!sent[i].sql.includes('due_at <=')) expect(steps).not.toContain('TEMP B-TREE');
    }
  }

  function expectFewMongoKeys(query) {
    return withDatabase(installation.env.SOJOURN_MONGODB_URL, async (database) => {
      const profile = database.collection('system.profile');
      await profile.drop();
      await database.command({ profile: 2 });
      await query(store);
      await database.command({ profile: 0 });
      const operations = await profile.find({ planSummary: { $exists: true } }).toArray();
      expect(operations).not.toEqual([]);
      for (const { planSummary, keysExamined, docsExamined } of operations) {
        expect(planSummary).not.toContain('COLLSCAN');
        expect(Math.max(keysExamined, docsExamined), planSummary).toBeLessThan(20);
      }
    });
  }

  it.each(QUERIES)('%s uses an index', (_name, search, query) =>
    backend.kind === 'embedded' ? expectSqliteSearch(search, query) : expectFewMongoKeys(query),
  );
});
