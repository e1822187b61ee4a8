import type { Position } from '@sojourn/core/fix';
import type { Findings } from '../findings.ts';
import { LIMITS } from '../limits.ts';

/** A `gx:Track` pairs its times and positions by their order. Some files alternate them; others list all of one first. */
export class KmlTrack {
  readonly #found: Findings;
  #times: string[] = [];
  #positions: (Position | undefined)[] = [];
  #paired = 0;

  constructor(found: Findings) {
    this.#found = found;
  }

  addTime(time: string): void {
    this.#times.push(time);
    this.#pair();
  }

  addPosition(position: Position | undefined): void {
    this.#positions.push(position);
    this.#pair();
  }

  end(): void {
    while (this.#paired < Math.max(this.#times.length, this.#positions.length)) this.#addNext();
  }

  #pair(): void {
    const counts = [this.#times.length, this.#positions.length];
    if (this.#paired < Math.min(...counts)) this.#addNext();
    if (this.#paired === Math.max(...counts)) {
      this.#times = [];
      this.#positions = [];
      this.#paired = 0;
    } else if (Math.max(...counts) > LIMITS.trackPoints) {
      const limit = LIMITS.trackPoints.toLocaleString('en');
      throw this.#found.refusal(`a track lists more than the limit of ${limit} times apart from their positions.`);
    }
  }

  #addNext(): void {
    this.#found.addFix(this.#positions[this.#paired], this.#times[this.#paired]);
    this.#paired++;
  }
}
