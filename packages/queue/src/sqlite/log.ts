import type { Clock } from '@sojourn/runtime/clock';
import { chunksOf } from '@sojourn/runtime/collections';
import type { SqliteDatabase, Statement, Value } from '@sojourn/sqlite/database';
import type { OutgoingMessage, QueueName, RetainedLog } from '../port.ts';
import { checkMessages } from '../settings.ts';
import { batchOf, MESSAGE_COLUMNS, type MessageRow, messageOfRow } from './schema.ts';

const PAGE_ROWS = 1000;
/** Each number of rows has its own prepared statement. */
const ROWS_AN_INSERT = 16;

export function insertInto(table: QueueName | 'log', messages: OutgoingMessage[], now: number): Statement[] {
  return Array.from(chunksOf(messages, ROWS_AN_INSERT), (some) => {
    const params: Value[] = [];
    for (const { partition, body } of some) params.push(partition, now, Buffer.byteLength(body), body);
    const rows = `(?, ?, ?, ?)${', (?, ?, ?, ?)'.repeat(some.length - 1)}`;
    return { sql: `INSERT INTO ${table} (part, published_at, bytes, body) VALUES ${rows}`, params };
  });
}

export function retainedLog(db: SqliteDatabase, partitions: number, retentionMs: number, clock: Clock): RetainedLog {
  const page = `SELECT ${MESSAGE_COLUMNS} FROM log
    WHERE sequence IN (${batchOf('log', 'sequence BETWEEN ? AND ? AND part = coalesce(?, part)')}) ORDER BY sequence`;
  return {
    retentionMs,
    async append(entries) {
      checkMessages('log', entries, partitions);
      await db.write(insertInto('log', entries, clock.now()));
    },
    async *read({ fromTime = 0, fromSequence = 0, partition }) {
      // Processes commit in a slightly different order from their clocks, so it looks past the very first row.
      const early = `SELECT sequence FROM log WHERE published_at >= ? ORDER BY published_at LIMIT ${PAGE_ROWS}`;
      const bounds = `SELECT (SELECT min(sequence) FROM (${early})), (SELECT max(sequence) FROM log)`;
      const [[first, last] = [null, null]] = await db.read<[number | null, number | null]>(bounds, [fromTime]);
      if (first === null) return;
      for (let next = Math.max(first, fromSequence); ; ) {
        const entries = (await db.read<MessageRow>(page, [next, last, partition ?? null, PAGE_ROWS])).map(messageOfRow);
        const end = entries.at(-1);
        if (!end) return;
        next = end.sequence + 1;
        yield entries;
      }
    },
    async trim(now) {
      // A page at a time, so that phones' commits get in between.
      const expired = `SELECT sequence FROM log WHERE published_at < ? LIMIT ${PAGE_ROWS}`;
      const statement = {
        sql: `DELETE FROM log WHERE sequence IN (${expired}) RETURNING 1`,
        params: [now - retentionMs],
      };
      while ((await db.write([statement])).flat().length === PAGE_ROWS);
    },
    async purge() {
      await db.write([{ sql: 'DELETE FROM log' }]);
    },
  };
}
