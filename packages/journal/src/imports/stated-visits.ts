import type { Fix } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { UNNAMED_DEVICE } from '@sojourn/sources/files/fix-sorter';
import type { FileFix } from '@sojourn/sources/files/read';

/** Google nests visits two deep. */
const DEEPEST_VISIT = 8;

interface StatedVisit extends TimeRange {
  arrival: FileFix;
}

function isSameSpot(a: FileFix, b: FileFix): boolean {
  return a.lat === b.lat && a.lon === b.lon;
}

function endsOf({ from, to, arrival }: StatedVisit): Fix[] {
  const { lat, lon, accuracy, device = UNNAMED_DEVICE } = arrival;
  const at = { lat, lon, accuracy, device };
  return [
    { ...at, time: from, received: from, hint: 'stopped' },
    { ...at, time: to, received: to, hint: 'resumed' },
  ];
}

/** A visit stated in the file applies whichever device detection is following, so its ends take that device's id. */
export function asFollowed(fix: Fix, followed = fix.device): Fix {
  return fix.hint === 'stopped' || fix.hint === 'resumed' ? { ...fix, device: followed } : fix;
}

/**
 * The visits that a file states, as Google's do. Their raw points can lie well outside the venue, where they would
 * undo the visit, so an import takes the file at its word and leaves them out.
 */
export class StatedVisits {
  /** Sorted latest first, so that `pop` gives the next visit. */
  readonly #waiting: StatedVisit[] = [];
  readonly #inner: StatedVisit[] = [];
  #previous: FileFix | undefined;
  #sorted = false;
  #outer: StatedVisit | undefined;

  /** Takes each fix in the file's order, in which a visit's two ends come together. */
  note(fix: FileFix): void {
    const arrival = this.#previous;
    this.#previous = fix;
    if (arrival?.hint !== 'stopped' || fix.hint !== 'resumed' || !isSameSpot(arrival, fix)) return;
    if (fix.time >= arrival.time) this.#waiting.push({ from: arrival.time, to: fix.time, arrival });
  }

  /**
   * Call after `note` has seen every fix. Yields the fixes in order, with those inside a stated visit replaced by its
   * ends.
   */
  *replaceStatedFixes(fixes: Fix[]): Generator<Fix> {
    if (!this.#sorted) this.#waiting.sort((a, b) => a.from - b.from || b.to - a.to).reverse();
    this.#sorted = true;
    for (const fix of fixes) {
      for (let next = this.#waiting.at(-1); next && next.from <= fix.time; next = this.#waiting.at(-1)) {
        this.#waiting.pop();
        yield* this.#begin(next);
      }
      if (!this.#outer || fix.time > this.#outer.to) yield fix;
    }
  }

  /** Call last. Yields the ends of nested visits, such as a shop in a mall, one level of nesting at a time. */
  *innerLevels(): Generator<Fix[]> {
    for (let level = 0; level < DEEPEST_VISIT && this.#inner.length > 0; level++) {
      this.#outer = undefined;
      yield this.#inner.splice(0).flatMap((visit) => this.#begin(visit));
    }
  }

  #begin(visit: StatedVisit): Fix[] {
    const outer = this.#outer;
    if (outer && visit.to <= outer.to) {
      if (!isSameSpot(visit.arrival, outer.arrival)) this.#inner.push(visit);
      return [];
    }
    // Starts 1 ms after the previous visit ends, as a fix with the same time would be dropped as a duplicate.
    this.#outer = outer && visit.from <= outer.to ? { ...visit, from: outer.to + 1 } : visit;
    return endsOf(this.#outer);
  }
}
