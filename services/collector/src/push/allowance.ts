import { SECOND } from '@sojourn/core/time';

/** Three weeks at a fix a minute go through at full speed. */
const BURST_FIXES = 30_000;
/** After that, a backlog still drains a hundred times as fast as the busiest phone adds to it. */
const FIXES_PER_SECOND = 100;
const MAX_OPEN_UPLOADS = 256;
/** Parsing is work too, so a large upload costs its sender at least this, however few fixes it holds. */
export const BYTES_PER_FIX = 1024;

/** How much one device or group may send, so that a flood from it leaves room for the others. */
export class Allowance {
  openUploads = 0;
  bufferedBytes = 0;
  /** A leaky bucket: when all that it has sent will have drained, by the monotonic clock. */
  #drainedAt = 0;
  readonly #msPerFix: number;

  constructor(fixesPerSecond = FIXES_PER_SECOND) {
    this.#msPerFix = SECOND / fixesPerSecond;
  }

  get isSpent(): boolean {
    return this.openUploads >= MAX_OPEN_UPLOADS || this.waitMs(0) > 0;
  }

  /** How long until this many more fixes are within the burst. */
  waitMs(fixes: number): number {
    return Math.max(0, this.#drainedAt - performance.now()) - (BURST_FIXES - fixes) * this.#msPerFix;
  }

  spend(fixes: number): void {
    this.#drainedAt = Math.max(this.#drainedAt, performance.now()) + fixes * this.#msPerFix;
  }
}
