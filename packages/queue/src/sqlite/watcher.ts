import type { Clock } from '@sojourn/runtime/clock';
import { msToNextTick } from '@sojourn/runtime/repeat';
import { newId } from '@sojourn/runtime/tokens';
import type { SqliteDatabase } from '@sojourn/sqlite/database';
import { Listeners } from '../listeners.ts';
import { QUEUE_NAMES, type QueueName } from '../port.ts';
import { Growth } from './growth.ts';

const BUSY_POLL_MS = 15;
const IDLE_POLL_MS = 250;
const BUSY_FOR_MS = 3000;
const NOTICE_LIFE_MS = 60_000;
/** Names SQLite's `data_version`, which only another connection's commit changes. */
const OTHERS_COMMITS = 'others';

/**
 * Learns what other processes have written, from one tiny read for all of this process's consumers and listeners. The
 * threads of a process tell one another, so one that has borrowed the file need not read.
 */
export class Watcher {
  readonly growth: Record<QueueName, Growth>;
  readonly #listeners = new Listeners();
  readonly #db: SqliteDatabase;
  readonly #clock: Clock;
  readonly #sender = newId();
  #newest = new Map<string, number>();
  #changedAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(db: SqliteDatabase, clock: Clock) {
    this.#clock = clock;
    this.#db = db;
    const of = (queue: QueueName): Growth => new Growth(db.path, queue);
    this.growth = { inputs: of('inputs'), deliveries: of('deliveries'), polls: of('polls') };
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
    for (const queue of QUEUE_NAMES) this.growth[queue].close();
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
    const sql = `SELECT name, seq FROM sqlite_sequence UNION ALL SELECT '${OTHERS_COMMITS}', * FROM pragma_data_version`;
    return new Map(await this.#db.read<[string, number]>(sql));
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
    for (const queue of grew(OTHERS_COMMITS) ? QUEUE_NAMES.filter(grew) : []) {
      this.#changedAt = performance.now();
      this.growth[queue].notifyAllThreads();
    }
    const sql =
      'SELECT topic, body FROM notices WHERE sequence > ? AND sequence <= ? AND sender <> ? ORDER BY sequence';
    const params = [before.get('notices') ?? 0, newest.get('notices') ?? 0, this.#sender];
    const notices = grew('notices') ? await this.#db.read<[string, string]>(sql, params) : [];
    this.#newest = newest;
    for (const [topic, text] of notices) this.#listeners.tell(topic, text);
  }
}
