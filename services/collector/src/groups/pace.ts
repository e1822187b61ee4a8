import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import { isRunning, type Platform, readPresences } from '@sojourn/platform';

/** How long a group's work may keep whoever comes next in the queue waiting. */
const TARGET_DELAY_MS = 150;
/** In fixes. Groups that are sending at the same time share the smallest window, so their number adds no delay. */
const WINDOW = { smallest: 250, largest: 4000 };
const GROWTH = 1.5;
const POLL_MS = 5;
/** One slow user or ownerless partition holds back the queue's progress, and must not stop every group. */
const PATIENCE_MS = SECOND;
/** After such a break, what was learned of the cost of a group's fixes no longer holds. */
const IDLE_MS = 2 * SECOND;

interface Piece {
  size: number;
  /** No message of the piece has a higher one. */
  sequence: number;
  sentAt: number;
  /** As it was then. The time that the piece takes is a measure of that one, not of a later one. */
  window: number;
}

/**
 * Flow control for one group, as the queue is first in, first out. The group may have a window of fixes that processors
 * have not finished, sent in halves. The window grows while they finish it within the target delay, and shrinks otherwise.
 */
export class Pace {
  readonly #platform: Platform;
  readonly #countSending: () => number;
  #unfinished: Piece[] = [];
  #window = 0;
  #sentAt = Number.NEGATIVE_INFINITY;

  constructor(platform: Platform, countSending: () => number) {
    this.#platform = platform;
    this.#countSending = countSending;
  }

  /** Waits for room, and gives the most that the next piece may hold. A group that sends little finds room at once. */
  async nextSize(): Promise<number> {
    if (performance.now() - this.#sentAt > IDLE_MS) this.#resize(0);
    if (!this.#hasRoom()) await this.#waitForRoom();
    return this.#window / 2;
  }

  /** Call once the piece has been published. */
  async sent(size: number): Promise<void> {
    const { published } = await this.#platform.queue.progress('inputs');
    this.#sentAt = performance.now();
    this.#unfinished.push({ size, sequence: published, sentAt: this.#sentAt, window: this.#window });
  }

  #hasRoom(): boolean {
    return this.#unfinished.reduce((sum, piece) => sum + piece.size, 0) <= this.#window / 2;
  }

  async #waitForRoom(): Promise<void> {
    const startedAt = performance.now();
    const [oldest] = this.#unfinished;
    await this.#dropFinished();
    const [awaited] = this.#unfinished;
    if (!awaited || this.#hasRoom()) {
      // Processors keep up. That says something only where the group is sending with no break.
      if (oldest && startedAt - this.#sentAt < POLL_MS) this.#resize(oldest.window * GROWTH);
      return;
    }
    while (!this.#hasRoom()) {
      if (performance.now() - startedAt > PATIENCE_MS) return this.#stopWaiting();
      await sleep(POLL_MS);
      await this.#dropFinished();
    }
    this.#resize(awaited.window * Math.min(GROWTH, TARGET_DELAY_MS / (performance.now() - awaited.sentAt)));
  }

  async #dropFinished(): Promise<void> {
    const { finished } = await this.#platform.queue.progress('inputs');
    this.#unfinished = this.#unfinished.filter(({ sequence }) => sequence > finished);
  }

  /** While no processor runs, fixes are kept as a phone's are, and holding them back would help nobody. */
  async #stopWaiting(): Promise<void> {
    const { store, clock } = this.#platform;
    const running = (await readPresences(store)).filter((presence) => isRunning(presence, clock.now()));
    const hasProcessor = running.some(({ services }) => services.includes('processor'));
    this.#resize(hasProcessor ? 0 : WINDOW.largest);
    this.#unfinished = [];
  }

  #resize(window: number): void {
    const smallest = WINDOW.smallest / Math.max(1, this.#countSending());
    this.#window = 2 * Math.ceil(Math.min(WINDOW.largest, Math.max(smallest, window)) / 2);
  }
}
