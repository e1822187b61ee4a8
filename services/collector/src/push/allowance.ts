import { SECOND } from '@sojourn/core/time/time';

/** Three weeks at a fix a minute go through at full speed. */
const BURST_FIXES = 30_000;
/** After that, a backlog still drains a hundred times as fast as the busiest phone adds to it. */
const FIXES_A_SECOND = 100;
const MS_A_FIX = SECOND / FIXES_A_SECOND;
const MOST_UPLOADS_AT_ONCE = 256;

/** How much one device may send, so that a flood from it leaves room for the others. */
export class Allowance {
  uploadsInHand = 0;
  bytesInHand = 0;
  /** When all that it has sent will have been earned, by the monotonic clock. */
  #paidUpAt = 0;

  get isSpent(): boolean {
    return this.uploadsInHand >= MOST_UPLOADS_AT_ONCE || this.#paidUpAt - performance.now() > BURST_FIXES * MS_A_FIX;
  }

  spend(fixes: number): void {
    this.#paidUpAt = Math.max(this.#paidUpAt, performance.now()) + fixes * MS_A_FIX;
  }
}
