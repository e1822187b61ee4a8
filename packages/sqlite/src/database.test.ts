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
  const add = (text) => db.writeSmall([{ sql: 'INSERT INTO notes VALUES (?)', params: [text] }]);
  await Promise.all(texts.slice(0, 25).map(add));
  for (const text of texts.slice(25)) await add(text);
  expect((await db.read('SELECT text FROM notes ORDER BY rowid')).flat()).toEqual(texts);

  await db.write([{ sql: 'DELETE FROM notes' }]);
  await db.close();
  const holding = readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes('private position'));
  expect(holding).toEqual([]);
});
