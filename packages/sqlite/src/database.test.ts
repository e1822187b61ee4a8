import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { UnavailableError } from '@sojourn/runtime/errors';
import { expect, onTestFinished, test } from 'vitest';
import { SqliteDatabase } from './database.ts';

function open(pragmas = []) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-sqlite-'));
  const db = new SqliteDatabase(join(folder, 'test.db'), pragmas);
  onTestFinished(() => db.close().then(() => rmSync(folder, { recursive: true })));
  return { folder, db };
}

function contentsOf(folder) {
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();
}

test('SQLite is 3.51.3 or later, which mended a race that corrupts the WAL', async () => {
  const [[version]] = await open().db.read('SELECT sqlite_version()');
  expect(version.localeCompare('3.51.3', 'en', { numeric: true })).toBeGreaterThanOrEqual(0);
});

test('commits and checkpoints are synced in full, and deleted rows are overwritten', async () => {
  const { db } = open();
  const wanted = { journal_mode: 'wal', synchronous: 2, fullfsync: 1, checkpoint_fullfsync: 1, secure_delete: 1 };
  for (const [name, value] of Object.entries(wanted)) expect(await db.read(`PRAGMA ${name}`), name).toEqual([[value]]);
});

test('a full or locked database is an outage, and a wrong statement is not', async () => {
  const { db, folder } = open(['max_page_count = 4', 'busy_timeout = 0']);
  await db.write([{ sql: 'CREATE TABLE notes (text NOT NULL)' }]);
  const add = (value) => db.write([{ sql: `INSERT INTO notes VALUES (${value}) RETURNING 1` }]);
  await expect(add('zeroblob(100000)')).rejects.toBeInstanceOf(UnavailableError);
  await expect(add('NULL')).rejects.not.toBeInstanceOf(UnavailableError);

  const other = new DatabaseSync(join(folder, 'test.db'));
  other.exec('BEGIN IMMEDIATE');
  await expect(add('1')).rejects.toBeInstanceOf(UnavailableError);
  other.close();
  expect(await add('1')).toEqual([[[1]]]);
});

test('small writes keep their order, and once deleted are in no file of the closed database', async () => {
  const { db, folder } = open();
  await db.write([{ sql: 'CREATE TABLE notes (text)' }]);
  const texts = Array.from({ length: 50 }, (_, n) => `private position ${n}`);
  const add = (text) => db.write([{ sql: 'INSERT INTO notes VALUES (?)', params: [text] }]);
  await Promise.all(texts.slice(0, 25).map(add));
  for (const text of texts.slice(25)) await add(text);
  expect((await db.read('SELECT text FROM notes ORDER BY rowid')).flat()).toEqual(texts);

  await db.write([{ sql: 'DELETE FROM notes' }]);
  await db.close();
  expect(contentsOf(folder)).not.toContain('private position');
});

test('a rebuild leaves no piece of deleted rows that had moved between pages', async () => {
  const { db, folder } = open();
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const puts = Array.from({ length: 5000 }, () => random(600)).map((id) => ({
    sql: 'INSERT INTO notes VALUES (?, ?) ON CONFLICT DO UPDATE SET text = excluded.text',
    params: [id, (id % 2 ? 'private ' : 'ordinary').repeat(1 + random(200))],
  }));
  const schema = { sql: 'CREATE TABLE notes (id INTEGER PRIMARY KEY, text)' };
  await db.write([schema, ...puts, { sql: 'DELETE FROM notes WHERE id % 2' }]);
  await db.read('PRAGMA wal_checkpoint(TRUNCATE)');
  expect(contentsOf(folder).includes('private')).toBe(true);
  db.rebuildSoon();
  await db.close();
  expect(contentsOf(folder).includes('private')).toBe(false);
});

test('a process that exits in the middle of a query keeps its exit code', () => {
  const program = `
    import { SqliteDatabase } from '${new URL('database.ts', import.meta.url)}';
    const db = new SqliteDatabase(process.argv[1]);
    const first = db.read('SELECT 1');
    db.read('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000) SELECT i FROM n');
    await first;
    process.exit(3);`;
  const words = ['--import', './scripts/typescript.js', '--input-type=module', '--eval', program];
  expect(spawnSync(process.execPath, [...words, join(open().folder, 'other.db')]).status).toBe(3);
});
