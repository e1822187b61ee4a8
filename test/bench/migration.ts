import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, HOUR } from '@sojourn/core/time';
import { sortableTime } from '@sojourn/store';
import { addToRuns } from '@sojourn/tracking';
import { facts, unpackInto, withFile } from '../data/format-1/install.ts';
import { createEmbedded } from '../support/backends.ts';
import { sojourn } from '../support/command.ts';
import { seededRandom, whole } from './measure.ts';

const [USERS, DAYS, FIXES_A_DAY] = [10_000, 14, 100];
const TARGET_SECONDS = 60;

/** Fixes spread over the whole day, which makes the most chunks. */
function chunksOfOneUser(now) {
  const [runs, random] = [[], seededRandom(1)];
  const start = Math.floor(now / HOUR) * HOUR - DAYS * DAY;
  for (let i = 0; i < DAYS * FIXES_A_DAY; i++) {
    const time = start + (i * DAY) / FIXES_A_DAY;
    const [lat, lon] = [49.1, 2.9].map((degrees) => Number((degrees + random() / 100).toFixed(7)));
    addToRuns(runs, {
      time,
      received: time + Math.floor(random() * 2000),
      device: 'd'.repeat(20),
      lat,
      lon,
      accuracy: 12,
    });
  }
  return runs.map((run) => [`${sortableTime(run[1])}.000000000000`, { keptFrom: run[1], expiresAt: now + DAY, run }]);
}

/** Adds copies of one of the fixture's users, each with that history, and a check-in and its delivery for each day. */
function multiply(db) {
  const model = facts.ids.dwelling;
  db.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; BEGIN;
    UPDATE presences SET body = json_set(body, '$.stopped', json('true'));
    CREATE TEMP TABLE people AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${USERS})
      SELECT lower(hex(randomblob(10))) AS person FROM n;
    CREATE TEMP TABLE chunks (id, expires_at, body)`);
  const insert = db.prepare('INSERT INTO chunks VALUES (?, ?, ?)');
  for (const [id, chunk] of chunksOfOneUser(Date.now())) insert.run(id, chunk.expiresAt, JSON.stringify(chunk));
  // Hour by hour, as they would have been written.
  db.exec(`INSERT INTO fix_chunks (owner, id, version, expires_at, body)
    SELECT person, id, 1, expires_at, body FROM chunks CROSS JOIN people`);
  const copy = (table, id, body, rows = '') =>
    db.exec(`INSERT INTO ${table} (owner, id, version, body) SELECT person, ${id}, 1, replace(${body}, '${model}', person)
      FROM people CROSS JOIN (SELECT * FROM ${table} WHERE owner = '${model}' ${rows})`);
  copy('users', 'id', `json_set(body, '$.email', person || '@example.org')`);
  for (const table of ['tracks', 'places', 'devices', 'destinations', 'api_tokens']) copy(table, 'id', 'body');
  for (let day = 0; day < DAYS; day++)
    for (const table of ['visits', 'deliveries']) copy(table, `id || ${day}`, 'body', 'LIMIT 1');
  db.exec('COMMIT; PRAGMA journal_mode = WAL');
}

export async function migration() {
  const installation = await createEmbedded();
  try {
    const env = { ...installation.env, SOJOURN_SECRET: facts.secret };
    const path = join(env.SOJOURN_DATA_DIR, 'store.db');
    unpackInto(env.SOJOURN_DATA_DIR);
    withFile(path, multiply);
    const megabytes = statSync(path).size / 2 ** 20;
    const startedAt = performance.now();
    const { code, stderr } = await sojourn(['user', 'list', '--json'], env);
    const seconds = (performance.now() - startedAt) / 1000;
    if (code !== 0) throw new Error(stderr);
    return [
      {
        what: `Migrating ${whole(USERS)} users with ${DAYS} days at ${FIXES_A_DAY} fixes a day (${whole(megabytes)} MB)`,
        figure: `${whole(seconds)} s`,
        target: `${TARGET_SECONDS} s`,
        met: seconds < TARGET_SECONDS,
      },
    ];
  } finally {
    await installation.dispose();
  }
}
