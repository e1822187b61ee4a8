import type { Position } from '@sojourn/core/geo';
import { columnsOf } from '../columns.ts';
import type { Findings } from '../findings.ts';
import { LIMITS } from '../limits.ts';
import { Row } from '../row.ts';

/**
 * Accuracies and speeds are listed after all the points, so up to this many points, or days of recording, are buffered.
 */
const MAX_BUFFERED_POINTS = 250_000;

/** A `gx:Track` pairs its times, positions and other values by their order. Times may alternate with positions. */
export class KmlTrack {
  readonly #found: Findings;
  readonly #times: string[] = [];
  readonly #points: { position: Position | undefined; line: number }[] = [];
  readonly #lists = new Map<string, string[]>();
  #list: string[] | undefined;
  #isPartlyAdded = false;

  constructor(found: Findings) {
    this.#found = found;
  }

  addTime(time: string): void {
    this.#times.push(time);
    this.#enforceLimits();
  }

  addPosition(position: Position | undefined): void {
    this.#points.push({ position, line: this.#found.index });
    this.#enforceLimits();
  }

  startList(name: string): void {
    const { accuracy, speed } = columnsOf([name], false);
    if (accuracy && this.#isPartlyAdded) {
      throw this.#found.refusal(
        `a track with accuracies has more than the limit of ${MAX_BUFFERED_POINTS.toLocaleString('en')} points.`,
      );
    }
    this.#list = (accuracy ?? speed) && !this.#isPartlyAdded && this.#lists.size < 2 ? [] : undefined;
    if (this.#list) this.#lists.set(name, this.#list);
  }

  addValue(value: string): void {
    if (this.#list && this.#list.length < this.#points.length) this.#list.push(value);
  }

  end(): void {
    this.#add(Math.max(this.#times.length, this.#points.length));
  }

  #enforceLimits(): void {
    const counts = [this.#times.length, this.#points.length];
    if (counts[0] === counts[1] && this.#times.length > MAX_BUFFERED_POINTS) {
      this.#add(this.#times.length);
      this.#isPartlyAdded = true;
    } else if (Math.max(...counts) > LIMITS.trackPoints) {
      const limit = LIMITS.trackPoints.toLocaleString('en');
      throw this.#found.refusal(`a track lists more than the limit of ${limit} times apart from their positions.`);
    }
  }

  #add(count: number): void {
    const columns = columnsOf([...this.#lists.keys()], true);
    const lists = [...this.#lists.values()];
    for (let at = 0; at < count; at++) {
      const { position, line = this.#found.index } = this.#points[at] ?? {};
      this.#found.index = line;
      new Row(
        lists.map((list) => list[at] ?? ''),
        columns,
      ).addFix(this.#found, position, this.#times[at]);
    }
    this.#times.length = 0;
    this.#points.length = 0;
  }
}
