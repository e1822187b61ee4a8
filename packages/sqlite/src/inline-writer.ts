import type { Answer, Statement } from './connection.ts';

/** Writes this close together are a load. */
const BUSY_GAP_MS = 20;
/** A disk that usually takes longer would hold up the event loop by more than a thread costs. */
const QUICK_COMMIT_MS = 3;
/** These limit what one commit adds to the usual time, so that a checkpoint does not pass for a slow disk. */
const NEWEST_WEIGHT = 0.05;
const MOST_COUNTED_MS = 20;
const SLOW_FOR_MS = 5000;

/**
 * Commits on the calling thread, while writes are frequent and the disk is quick. Handing a small write to another
 * thread and waking up for its answer then costs more than the write.
 */
export class InlineWriter {
  readonly #open: () => Answer;
  #answer: Answer | undefined;
  #askedAt = Number.NEGATIVE_INFINITY;
  #slowUntil = 0;
  #usualMs = 0;

  /** The connection must never wait for a lock. */
  constructor(open: () => Answer) {
    this.#open = open;
  }

  /** False where nothing was written, for whatever reason. */
  tryWrite(statements: Statement[]): boolean {
    const now = performance.now();
    const isBusy = now - this.#askedAt < BUSY_GAP_MS;
    this.#askedAt = now;
    if (!isBusy || now < this.#slowUntil) return false;
    try {
      this.#answer ??= this.#open();
    } catch {
      this.#slowUntil = now + SLOW_FOR_MS;
      return false;
    }
    const startedAt = performance.now();
    const [reply] = this.#answer([{ id: 0, write: true, statements }], true);
    this.#usualMs += (Math.min(performance.now() - startedAt, MOST_COUNTED_MS) - this.#usualMs) * NEWEST_WEIGHT;
    if (this.#usualMs > QUICK_COMMIT_MS) [this.#slowUntil, this.#usualMs] = [performance.now() + SLOW_FOR_MS, 0];
    return reply !== undefined && 'rows' in reply;
  }
}
