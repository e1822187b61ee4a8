import type { Fix, Position } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { UNNAMED_DEVICE } from '@sojourn/sources/files/fix-sorter';
import type { FileCheckin, FileFix } from '@sojourn/sources/files/read';

export interface StatedVisit extends TimeRange {
  arrival: FileFix;
}

function isSameSpot(a: Position, b: Position): boolean {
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
 * The visits and check-ins that a file states, as Google's and Swarm's do. Raw points can lie well outside the venue,
 * where they would undo the visit, so an import takes the file at its word and hides them from the decision.
 */
export class StatedVisits {
  readonly checkins: FileCheckin[] = [];
  readonly #visits: StatedVisit[] = [];
  readonly #now: number;
  #previous: FileFix | undefined;
  #isSorted = false;
  #next = 0;
  /** Where the visits that have begun end. */
  #until = Number.NEGATIVE_INFINITY;

  constructor(now: number) {
    this.#now = now;
  }

  /** In order of time, and each before those inside it. Read it after `note` has seen every fix. */
  get visits(): readonly StatedVisit[] {
    if (!this.#isSorted) this.#visits.sort((a, b) => a.from - b.from || b.to - a.to);
    this.#isSorted = true;
    return this.#visits;
  }

  /** Takes each fix in the file's order, in which a visit's two ends come together. */
  note(fix: FileFix): void {
    const arrival = this.#previous;
    this.#previous = fix;
    if (arrival?.hint !== 'stopped' || fix.hint !== 'resumed' || !isSameSpot(arrival, fix)) return;
    const to = Math.min(fix.time, this.#now);
    if (to >= arrival.time) this.#visits.push({ from: arrival.time, to, arrival });
  }

  /** Yields the fixes in order, with those inside a stated visit replaced by the ends of the outermost. */
  *replaceStatedFixes(fixes: Fix[]): Generator<Fix> {
    const { visits } = this;
    for (const fix of fixes) {
      for (let visit = visits[this.#next]; visit && visit.from <= fix.time; visit = visits[++this.#next]) {
        if (visit.to <= this.#until) continue;
        // Starts 1 ms after the previous visit ends, as a fix with the same time would be dropped as a duplicate.
        yield* endsOf({ ...visit, from: Math.max(visit.from, this.#until + 1) });
        this.#until = visit.to;
      }
      if (fix.time > this.#until) yield fix;
    }
  }
}
