import { BroadcastChannel } from 'node:worker_threads';
import type { Clock } from '@sojourn/runtime/clock';
import { msToNextTick } from '@sojourn/runtime/repeat';
import { newId } from '@sojourn/runtime/tokens';
import type { SqliteDatabase } from '@sojourn/sqlite/database';
import { Listeners } from '../listeners.ts';
import { Notifier } from '../notifier.ts';
import { QUEUE_NAMES, type QueueName } from '../port.ts';

const BUSY_POLL_MS = 15;
const IDLE_POLL_MS = 250;
const BUSY_FOR_MS = 3000;
const NOTICE_LIFE_MS = 60_000;

/**
 * Learns what other processes have written, from one tiny read for all of this process's consumers and listeners. The
 * threads of a process tell one another, so one that has borrowed the file need not read.
 */
export class Watcher {
  readonly notifiers: Record<QueueName, Notifier> = {
    inputs: new Notifier(),
    deliveries: new Notifier(),
    polls: new Notifier(),
  };
  readonly #listeners = new Listeners();
  readonly #db: SqliteDatabase;
  readonly #clock: Clock;
  readonly #sender = newId();
  readonly #threads: BroadcastChannel;
  #newest = new Map<string, number>();
  #changedAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(db: SqliteDatabase, clock: Clock) {
    this.#clock = clock;
    this.#db = db;
    this.#threads = new BroadcastChannel(db.path).unref();
    this.#threads.onmessage = (event) => this.notifiers[(event as { data: QueueName }).data].notify();
  }

  /** Call when the queue has grown. */
  notify(queue: QueueName): void {
    this.notifiers[queue].notify();
    if (!this.#stopped) this.#threads.postMessage(queue);
  }

  listen(topic: string, listener: (text: string) => void): () => void {
    if (!this.#timer) this.#schedule();
    return this.#listeners.add(topic, listener);
  }

  async start(): Promise<void> {
    this.#newest = await this.#readNewest();
    if (!this.#db.isBorrowed) this.#schedule();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#threads.close();
  }

  async announce(topic: string, text: string): Promise<void> {
    this.#listeners.tell(topic, text);
    const now = this.#clock.now();
    const oldest = 'SELECT sequence FROM notices ORDER BY sequence LIMIT 8';
    await this.#db.write([
      { sql: `DELETE FROM notices WHERE sequence IN (${oldest}) AND published_at < ?`, params: [now - NOTICE_LIFE_MS] },
      { sql: 'INSERT INTO notices VALUES (NULL, ?, ?, ?, ?)', params: [now, this.#sender, topic, text] },
    ]);
  }

  async #readNewest(): Promise<Map<string, number>> {
    return new Map(await this.#db.read<[string, number]>('SELECT name, seq FROM sqlite_sequence'));
  }

  #schedule(): void {
    if (this.#stopped) return;
    const delayMs = performance.now() - this.#changedAt < BUSY_FOR_MS ? BUSY_POLL_MS : msToNextTick(IDLE_POLL_MS);
    // A failed poll is made up for by the next, and callers meet the outage in their own calls.
    const again = (): void => this.#schedule();
    this.#timer = setTimeout(() => this.#poll().then(again, again), delayMs);
  }

  async #poll(): Promise<void> {
    const [before, newest] = [this.#newest, await this.#readNewest()];
    const grew = (table: string): boolean => newest.get(table) !== before.get(table);
    for (const queue of QUEUE_NAMES.filter(grew)) {
      this.#changedAt = performance.now();
      this.notify(queue);
    }
    const sql =
      'SELECT topic, body FROM notices WHERE sequence > ? AND sequence <= ? AND sender <> ? ORDER BY sequence';
    const params = [before.get('notices') ?? 0, newest.get('notices') ?? 0, this.#sender];
    const notices = grew('notices') ? await this.#db.read<[string, string]>(sql, params) : [];
    this.#newest = newest;
    for (const [topic, text] of notices) this.#listeners.tell(topic, text);
  }
}
