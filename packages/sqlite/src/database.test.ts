import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SqliteDatabase } from './database.ts';

test('small writes keep their order, and once deleted are in no file of the closed database', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-sqlite-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const db = new SqliteDatabase(join(folder, 'test.db'));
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
