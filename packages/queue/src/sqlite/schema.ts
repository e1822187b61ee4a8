import type { SqliteDatabase, Statement } from '@sojourn/sqlite/database';
import { type Message, QUEUE_NAMES, type QueueName } from '../port.ts';
import { DEFAULT_LIMITS, FORMAT_VERSION, MAX_BATCH_BYTES, type QueueSettings, refuseNewerFormat } from '../settings.ts';

// AUTOINCREMENT never gives a number twice, and `sqlite_sequence` then shows other processes that a table has grown.
const SEQUENCE = 'sequence INTEGER PRIMARY KEY AUTOINCREMENT';
const ENTRY = `${SEQUENCE}, part INTEGER NOT NULL, published_at INTEGER NOT NULL, bytes INTEGER NOT NULL`;

export const FULL_ERROR_TEXT = 'queue is full';
export const MESSAGE_COLUMNS = 'sequence, part, published_at, body';
export type MessageRow = [sequence: number, partition: number, publishedAt: number, body: string];

export function messageOfRow([sequence, partition, publishedAt, body]: MessageRow): Message {
  return { sequence, partition, publishedAt, body };
}

/** Selects the sequences of the oldest rows that meet `condition`: up to a count, given last, and a batch's bytes. */
export function batchOf(table: QueueName | 'log', condition: string): string {
  const oldest = `SELECT sequence, bytes FROM ${table} WHERE ${condition} ORDER BY sequence LIMIT ?`;
  const running = `SELECT sequence, sum(bytes) OVER (ORDER BY sequence) - bytes AS earlier FROM (${oldest})`;
  return `SELECT sequence FROM (${running}) WHERE earlier < ${MAX_BATCH_BYTES}`;
}

function queueSchema(queue: QueueName): string[] {
  const own = `WHERE queue = '${queue}'`;
  return [
    `CREATE TABLE IF NOT EXISTS ${queue}
      (${ENTRY}, holder TEXT, leased_until INTEGER NOT NULL DEFAULT 0, body TEXT NOT NULL)`,
    `INSERT OR IGNORE INTO totals VALUES ('${queue}', 0, 0, ${DEFAULT_LIMITS.maxBytes})`,
    `CREATE TRIGGER IF NOT EXISTS ${queue}_added AFTER INSERT ON ${queue} BEGIN
      UPDATE totals SET messages = messages + 1, bytes = bytes + new.bytes ${own};
      SELECT RAISE(ABORT, '${FULL_ERROR_TEXT}') FROM totals ${own} AND bytes > max_bytes;
    END`,
    `CREATE TRIGGER IF NOT EXISTS ${queue}_removed AFTER DELETE ON ${queue} BEGIN
      UPDATE totals SET messages = messages - 1, bytes = bytes - old.bytes ${own};
    END`,
  ];
}

const SCHEMA: Statement[] = [
  'CREATE TABLE IF NOT EXISTS totals (queue TEXT PRIMARY KEY, messages, bytes, max_bytes) WITHOUT ROWID',
  ...QUEUE_NAMES.flatMap(queueSchema),
  `CREATE TABLE IF NOT EXISTS log (${ENTRY}, body TEXT NOT NULL)`,
  'CREATE INDEX IF NOT EXISTS log_by_time ON log (published_at)',
  `CREATE TABLE IF NOT EXISTS notices (${SEQUENCE}, published_at INTEGER, sender TEXT, topic TEXT, body TEXT)`,
].map((sql) => ({ sql }));

/** Creates what is missing and gives the stored settings. A newer format is refused, and left as it is. */
export async function prepare(
  db: SqliteDatabase,
  { partitions, limits }: QueueSettings,
): Promise<{ partitions: number; retentionMs: number }> {
  const found = await db.write([
    { sql: 'CREATE TABLE IF NOT EXISTS format (id INTEGER PRIMARY KEY, version, partitions, retention_ms)' },
    { sql: 'SELECT version FROM format' },
  ]);
  refuseNewerFormat(Number(found.flat(2)[0] ?? FORMAT_VERSION));
  const results = await db.write([
    ...SCHEMA,
    {
      sql: 'INSERT OR IGNORE INTO format VALUES (1, ?, ?, ?)',
      params: [FORMAT_VERSION, partitions, DEFAULT_LIMITS.retentionMs],
    },
    { sql: 'UPDATE totals SET max_bytes = coalesce(?, max_bytes)', params: [limits.maxBytes ?? null] },
    {
      sql: 'UPDATE format SET retention_ms = coalesce(?, retention_ms) RETURNING partitions, retention_ms',
      params: [limits.retentionMs ?? null],
    },
  ]);
  const [storedPartitions, retentionMs] = results.flat(2) as [number, number];
  return { partitions: storedPartitions, retentionMs };
}
