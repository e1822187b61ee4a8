import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { openQueue } from '@sojourn/queue';
import { readConfig } from '@sojourn/runtime/config';
import { withDatabase } from '../../../infra/test-servers/mongod.ts';

const FIXTURES = 'test/data/format-1/fixtures';

export const BACKUP = join(FIXTURES, 'backup.gz');
export const facts = JSON.parse(readFileSync(join(FIXTURES, 'facts.json'), 'utf8'));

export function withFile(path, work) {
  const db = new DatabaseSync(path, { timeout: 10_000 });
  try {
    return work(db);
  } finally {
    db.close();
  }
}

export function unpackInto(folder) {
  for (const name of ['store.db', 'queue.db'])
    writeFileSync(join(folder, name), gunzipSync(readFileSync(join(FIXTURES, `${name}.gz`))));
}

function tablesIn(db) {
  const names = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all();
  return Object.fromEntries(names.map(({ name }) => [name, db.prepare(`SELECT * FROM ${name}`).all()]));
}

/** On MongoDB, 0.1.0 stored the same fields as in SQLite, less the empty ones, and indexed the same. */
async function copyToServers(env, store, { inputs, log }) {
  await withDatabase(env.SOJOURN_MONGODB_URL, async (database) => {
    for (const [name, rows] of Object.entries(store).filter(([, { length }]) => length > 0)) {
      const present = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
      await database
        .collection(name)
        .insertMany(rows.map(({ id, ...row }) => present({ _id: `${row.owner}/${id}`, ...row })));
    }
    const partialFilterExpression = { by_number: { $exists: true } };
    await database
      .collection('visits')
      .createIndex({ owner: 1, by_number: 1, _id: 1 }, { name: 'by_number', partialFilterExpression });
  });
  const queue = await openQueue(readConfig(env));
  const messages = (rows) => rows.map(({ part, body }) => ({ partition: part, body }));
  await queue.publish('inputs', messages(inputs));
  await queue.log.append(messages(log));
  await queue.close();
}

/** Gives an empty installation the fixture's data, and `moreRows` of `[table, owner, id, value]`. Gives all its rows. */
export async function installFormat1(env, moreRows = []) {
  const folder = env.SOJOURN_DATA_DIR ?? mkdtempSync(join(tmpdir(), 'sojourn-format-1-'));
  unpackInto(folder);
  const store = withFile(join(folder, 'store.db'), (db) => {
    for (const [table, owner, id, value] of moreRows) {
      db.exec(`CREATE TABLE IF NOT EXISTS ${table} (owner, id, version, body, PRIMARY KEY (owner, id))`);
      const sql = `REPLACE INTO ${table} (owner, id, version, body) VALUES (?, ?, 1, ?)`;
      db.prepare(sql).run(owner, id, typeof value === 'string' ? value : JSON.stringify(value));
    }
    return tablesIn(db);
  });
  if (!env.SOJOURN_DATA_DIR) {
    await copyToServers(env, store, withFile(join(folder, 'queue.db'), tablesIn));
    rmSync(folder, { recursive: true });
  }
  return store;
}

/** Every row of the store as the backend holds it, by table. */
export function dumpStore(env) {
  if (env.SOJOURN_DATA_DIR) return withFile(join(env.SOJOURN_DATA_DIR, 'store.db'), tablesIn);
  return withDatabase(env.SOJOURN_MONGODB_URL, async (database) => {
    const read = async (collection) => [collection.collectionName, await collection.find().sort({ _id: 1 }).toArray()];
    return Object.fromEntries(await Promise.all((await database.collections()).map(read)));
  });
}

/** Writes a heartbeat as a process of 0.1.0 does. */
export async function oldHeartbeat(env, seenAt) {
  const body = JSON.stringify({ id: 'old', services: ['api'], host: 'server', pid: 7, upSince: 0, seenAt });
  if (env.SOJOURN_DATA_DIR) {
    const sql = "REPLACE INTO presences (owner, id, version, body) VALUES ('', 'old', 1, ?)";
    return withFile(join(env.SOJOURN_DATA_DIR, 'store.db'), (db) => db.prepare(sql).run(body));
  }
  return withDatabase(env.SOJOURN_MONGODB_URL, (database) =>
    database.collection('presences').replaceOne({ _id: '/old' }, { owner: '', version: 1, body }, { upsert: true }),
  );
}
