import { newId } from '@sojourn/runtime/tokens';
import type { SqliteDatabase } from '@sojourn/sqlite/database';
import type { Notifier } from '../notifier.ts';
import type { Consumer, Message, PartitionConsumer, QueueName, SharedQueueName } from '../port.ts';
import { batchOf, MESSAGE_COLUMNS, type MessageRow, messageOfRow } from './schema.ts';

// Nothing notifies consumers when a lease expires, so they also poll.
const RECHECKS_A_LEASE = 3;
const LISTED = 'IN (SELECT value FROM json_each(?))';

function sequencesOf(messages: Message[]): string {
  return JSON.stringify(messages.map(({ sequence }) => sequence));
}

async function remove(db: SqliteDatabase, queue: QueueName, messages: Message[]): Promise<void> {
  await db.write([{ sql: `DELETE FROM ${queue} WHERE sequence ${LISTED}`, params: [sequencesOf(messages)] }]);
}

async function waitForWork(
  notifier: Notifier,
  signal: AbortSignal,
  leaseMs: number,
  look: () => Promise<Message[]>,
): Promise<Message[]> {
  while (!signal.aborted) {
    const seen = notifier.count;
    const messages = await look();
    if (messages.length > 0) return messages;
    await notifier.wait(seen, signal, leaseMs / RECHECKS_A_LEASE);
  }
  return [];
}

export function sharedConsumer(
  db: SqliteDatabase,
  queue: SharedQueueName,
  notifier: Notifier,
  leaseMs: number,
): Consumer {
  const holder = newId();
  // SQLite's own clock is read once the write lock is held, so waiting for the lock does not shorten a lease.
  const now = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";
  const claim = `UPDATE ${queue} SET holder = ?, leased_until = ${now} + ?
    WHERE sequence IN (${batchOf(queue, `leased_until <= ${now}`)}) RETURNING ${MESSAGE_COLUMNS}`;
  return {
    take: (max, signal) =>
      waitForWork(notifier, signal, leaseMs, async () => {
        const [rows] = await db.write([{ sql: claim, params: [holder, leaseMs, max] }]);
        return (rows as MessageRow[]).map(messageOfRow).sort((a, b) => a.sequence - b.sequence);
      }),
    ack: (messages) => remove(db, queue, messages),
    async extend(messages) {
      const sql = `UPDATE ${queue} SET leased_until = ${now} + ? WHERE holder = ? AND sequence ${LISTED}`;
      await db.write([{ sql, params: [leaseMs, holder, sequencesOf(messages)] }]);
    },
    async close() {
      await db.write([
        { sql: `UPDATE ${queue} SET holder = NULL, leased_until = 0 WHERE holder = ?`, params: [holder] },
      ]);
      notifier.notify();
    },
  };
}

/**
 * The caller's lease on a partition covers its messages, so taking is a plain read that costs no commit. A new owner
 * reads from the oldest row, which is where its predecessor's unacked messages are.
 */
export function partitionConsumer(db: SqliteDatabase, notifier: Notifier, leaseMs: number): PartitionConsumer {
  const batch = batchOf('inputs', `sequence > ? AND part ${LISTED} AND sequence NOT ${LISTED}`);
  const select = `SELECT ${MESSAGE_COLUMNS} FROM inputs WHERE sequence IN (${batch}) ORDER BY sequence`;
  const inFlight = new Map<number, Message>();
  let reading = { partitions: '[]', after: 0, takenEarlier: '[]' };

  async function look(max: number): Promise<Message[]> {
    const asked = reading;
    const [[newest] = [], rows = []] = await db.readEach([
      { sql: 'SELECT coalesce(max(sequence), 0) FROM inputs' },
      { sql: select, params: [asked.after, asked.partitions, asked.takenEarlier, max] },
    ]);
    if (asked !== reading) return look(max);
    const messages = (rows as MessageRow[]).map(messageOfRow);
    // The cursor advances even when nothing matched, so that other partitions' messages are scanned only once.
    reading = { ...asked, after: messages.at(-1)?.sequence ?? Math.max(asked.after, Number(newest?.[0])) };
    for (const message of messages) inFlight.set(message.sequence, message);
    return messages;
  }

  async function assign(partitions: number[]): Promise<void> {
    for (const { sequence, partition } of inFlight.values())
      if (!partitions.includes(partition)) inFlight.delete(sequence);
    reading = { partitions: JSON.stringify(partitions), after: 0, takenEarlier: JSON.stringify([...inFlight.keys()]) };
    notifier.notify();
  }

  return {
    assign,
    take: (max, signal) => waitForWork(notifier, signal, leaseMs, () => look(max)),
    async ack(messages) {
      await remove(db, 'inputs', messages);
      for (const { sequence } of messages) inFlight.delete(sequence);
    },
    extend: () => Promise.resolve(),
    close: () => assign([]),
  };
}
