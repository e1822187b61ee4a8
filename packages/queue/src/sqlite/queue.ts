import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '@sojourn/runtime/clock';
import { messageOf, UnavailableError } from '@sojourn/runtime/errors';
import { SqliteDatabase } from '@sojourn/sqlite/database';
import type {
  Backlog,
  Consumer,
  OutgoingMessage,
  PartitionConsumer,
  Progress,
  Queue,
  QueueName,
  RetainedLog,
  SharedQueueName,
} from '../port.ts';
import { checkMessages, fullMessage, type QueueSettings } from '../settings.ts';
import { partitionConsumer, sharedConsumer } from './consumers.ts';
import { insertInto, retainedLog } from './log.ts';
import { FULL_ERROR_TEXT, prepare } from './schema.ts';
import { Watcher } from './watcher.ts';

export class SqliteQueue implements Queue {
  readonly partitions: number;
  readonly log: RetainedLog;
  readonly #db: SqliteDatabase;
  readonly #watcher: Watcher;
  readonly #leaseMs: number;
  readonly #clock: Clock;

  private constructor(db: SqliteDatabase, partitions: number, retentionMs: number, { leaseMs, clock }: QueueSettings) {
    this.partitions = partitions;
    this.log = retainedLog(db, partitions, retentionMs, clock);
    this.#db = db;
    this.#watcher = new Watcher(db, clock);
    this.#clock = clock;
    this.#leaseMs = leaseMs;
  }

  static async open(dataDir: string, settings: QueueSettings): Promise<SqliteQueue> {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    const db = new SqliteDatabase(join(dataDir, 'queue.db'));
    try {
      const { partitions, retentionMs } = await prepare(db, settings);
      const queue = new SqliteQueue(db, partitions, retentionMs, settings);
      await queue.#watcher.start();
      return queue;
    } catch (error) {
      await db.close();
      throw error;
    }
  }

  async publish(queue: QueueName, messages: OutgoingMessage[]): Promise<void> {
    if (messages.length === 0) return;
    checkMessages(queue, messages, this.partitions);
    try {
      await this.#db.write(insertInto(queue, messages, this.#clock.now()));
    } catch (error) {
      throw messageOf(error).includes(FULL_ERROR_TEXT) ? new UnavailableError(fullMessage(queue)) : error;
    }
    this.#watcher.growth[queue].notifyAllThreads();
  }

  async consume(queue: SharedQueueName): Promise<Consumer> {
    return sharedConsumer(this.#db, queue, this.#watcher.growth[queue], this.#leaseMs);
  }

  async consumePartitions(): Promise<PartitionConsumer> {
    return partitionConsumer(this.#db, this.#watcher.growth.inputs, this.#leaseMs);
  }

  async backlog(queue: QueueName): Promise<Backlog> {
    const oldest = `SELECT published_at FROM ${queue} ORDER BY sequence LIMIT 1`;
    const sql = `SELECT messages, bytes, (${oldest}) FROM totals WHERE queue = ?`;
    const [row] = await this.#db.read<[number, number, number | null]>(sql, [queue]);
    const [messages, bytes, oldestPublishedAt] = row ?? [0, 0, null];
    return { messages, bytes, oldestPublishedAt };
  }

  async progress(queue: QueueName): Promise<Progress> {
    const sql = `SELECT seq, coalesce((SELECT min(sequence) - 1 FROM ${queue}), seq) FROM sqlite_sequence WHERE name = ?`;
    const [[published, finished] = [0, 0]] = await this.#db.read<[number, number]>(sql, [queue]);
    return { published, finished };
  }

  announce(topic: string, text: string): Promise<void> {
    return this.#watcher.announce(topic, text);
  }

  listen(topic: string, listener: (text: string) => void): () => void {
    return this.#watcher.listen(topic, listener);
  }

  async ping(): Promise<void> {
    // It takes the write lock and changes nothing, so it costs no sync.
    await this.#db.write([{ sql: 'SELECT version FROM format' }]);
  }

  close(): Promise<void> {
    this.#watcher.stop();
    return this.#db.close();
  }
}
