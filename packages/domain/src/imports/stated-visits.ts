import type { Fix, Reading } from '@sojourn/core/fix';
import type { TimeRange } from '@sojourn/core/time';

/**
 * The visits that a file states, as Google's do. Their raw points can lie well outside the venue, where they would
 * undo the visit, so an import takes the file at its word and leaves them out.
 */
export class StatedVisits {
  readonly #spans: TimeRange[] = [];
  #previous: Reading | undefined;
  #sorted = false;
  #coveredUntil = Number.NEGATIVE_INFINITY;
  #endedAt: number | undefined;

  /** Takes each fix in the file's order, in which a visit's two ends come together. */
  note(fix: Reading): void {
    const start = this.#previous;
    this.#previous = fix;
    if (start?.hint !== 'stopped' || fix.hint !== 'resumed' || start.lat !== fix.lat || start.lon !== fix.lon) return;
    this.#spans.push({ from: start.time, to: fix.time });
  }

  /** Takes each fix in order of time, once all are noted, and gives what to decide on. */
  sift(fix: Fix): Fix | undefined {
    if (!this.#sorted) this.#spans.sort((a, b) => b.from - a.from);
    this.#sorted = true;
    while ((this.#spans.at(-1)?.from ?? Number.POSITIVE_INFINITY) <= fix.time) {
      this.#coveredUntil = Math.max(this.#coveredUntil, this.#spans.pop()?.to ?? 0);
    }
    if (fix.hint === 'resumed') this.#endedAt = fix.time;
    if (fix.hint !== 'stopped' && fix.hint !== 'resumed') return fix.time <= this.#coveredUntil ? undefined : fix;
    // A visit that starts as the last one ends would pass for a repeat of that fix.
    return fix.hint === 'stopped' && fix.time === this.#endedAt
      ? { ...fix, time: fix.time + 1, received: fix.time + 1 }
      : fix;
  }
}
