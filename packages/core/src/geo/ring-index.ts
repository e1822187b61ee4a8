/** Sides in a row that are measured one by one. */
const LEAF_SIDES = 8;

/** The sides from corner `from` to corner `to`, which lie in a box, and within `bulge` of the chord between the two. */
interface Stretch {
  from: number;
  to: number;
  bulge: number;
  west: number;
  east: number;
  south: number;
  north: number;
  halves: [Stretch, Stretch] | undefined;
}

/** A point, and how much shorter a unit of `x` is there than a unit of `y`. */
export interface Probe {
  x: number;
  y: number;
  xScale: number;
}

export interface NearestSide {
  /** The corner at which it starts. */
  from: number;
  /** In units of `y`. */
  distance: number;
}

/** How far along the line from (x, y) by (dx, dy) it comes nearest the origin, from 0 to 1. */
export function nearestShare(x: number, y: number, dx: number, dy: number): number {
  return Math.min(1, Math.max(0, -(x * dx + y * dy) / (dx * dx + dy * dy || 1)));
}

/** A flat ring, halved again and again, so that a question about one point passes over most of its sides. */
export class RingIndex {
  readonly #xs: number[];
  readonly #ys: number[];
  readonly #root: Stretch;

  /** The last corner must repeat the first. */
  constructor(xs: number[], ys: number[]) {
    this.#xs = xs;
    this.#ys = ys;
    this.#root = this.#stretch(0, xs.length - 1);
  }

  /** Replaces `nearest` where a side of this ring is nearer. */
  findNearest(probe: Probe, nearest: NearestSide): void {
    if (boxDistance(this.#root, probe) < nearest.distance) this.#search(this.#root, probe, nearest);
  }

  contains(probe: Probe): boolean {
    return boxDistance(this.#root, probe) === 0 && this.#crossings(this.#root, probe) % 2 === 1;
  }

  #stretch(from: number, to: number): Stretch {
    const stretch: Stretch = {
      from,
      to,
      bulge: 0,
      west: Infinity,
      east: -Infinity,
      south: Infinity,
      north: -Infinity,
      halves: undefined,
    };
    for (let corner = from; corner <= to; corner++) {
      const x = this.#xs[corner] as number;
      const y = this.#ys[corner] as number;
      // Unscaled, so it is an upper bound at every latitude.
      stretch.bulge = Math.max(stretch.bulge, this.#chordDistance(from, to, { x, y, xScale: 1 }));
      stretch.west = Math.min(stretch.west, x);
      stretch.east = Math.max(stretch.east, x);
      stretch.south = Math.min(stretch.south, y);
      stretch.north = Math.max(stretch.north, y);
    }
    const middle = (from + to) >> 1;
    if (to - from > LEAF_SIDES) stretch.halves = [this.#stretch(from, middle), this.#stretch(middle, to)];
    return stretch;
  }

  #chordDistance(from: number, to: number, probe: Probe): number {
    const x = ((this.#xs[from] as number) - probe.x) * probe.xScale;
    const y = (this.#ys[from] as number) - probe.y;
    const dx = ((this.#xs[to] as number) - probe.x) * probe.xScale - x;
    const dy = (this.#ys[to] as number) - probe.y - y;
    const share = nearestShare(x, y, dx, dy);
    return Math.sqrt((x + share * dx) ** 2 + (y + share * dy) ** 2);
  }

  #leastDistance(stretch: Stretch, probe: Probe): number {
    return Math.max(boxDistance(stretch, probe), this.#chordDistance(stretch.from, stretch.to, probe) - stretch.bulge);
  }

  #search({ from, to, halves }: Stretch, probe: Probe, nearest: NearestSide): void {
    if (halves) {
      const first = this.#leastDistance(halves[0], probe);
      const second = this.#leastDistance(halves[1], probe);
      if (Math.min(first, second) < nearest.distance) this.#search(halves[first <= second ? 0 : 1], probe, nearest);
      if (Math.max(first, second) < nearest.distance) this.#search(halves[first <= second ? 1 : 0], probe, nearest);
      return;
    }
    for (let corner = from; corner < to; corner++) {
      const distance = this.#chordDistance(corner, corner + 1, probe);
      if (distance >= nearest.distance) continue;
      if (this.#xs[corner] === this.#xs[corner + 1] && this.#ys[corner] === this.#ys[corner + 1]) continue;
      nearest.from = corner;
      nearest.distance = distance;
    }
  }

  /** Odd or even as the number of sides due east of the probe. A stretch that is clear of it counts as its chord. */
  #crossings(stretch: Stretch, probe: Probe): number {
    const { from, to, halves } = stretch;
    if (this.#leastDistance(stretch, probe) > 0) return this.#chordCrossings(from, to, probe);
    if (halves) return this.#crossings(halves[0], probe) + this.#crossings(halves[1], probe);
    let count = 0;
    for (let corner = from; corner < to; corner++) count += this.#chordCrossings(corner, corner + 1, probe);
    return count;
  }

  #chordCrossings(from: number, to: number, { x, y }: Probe): number {
    const y1 = this.#ys[from] as number;
    const y2 = this.#ys[to] as number;
    if (y1 <= y === y2 <= y) return 0;
    const x1 = this.#xs[from] as number;
    return x < x1 + (((this.#xs[to] as number) - x1) * (y - y1)) / (y2 - y1) ? 1 : 0;
  }
}

function boxDistance({ west, east, south, north }: Stretch, { x, y, xScale }: Probe): number {
  return Math.sqrt((Math.max(0, west - x, x - east) * xScale) ** 2 + Math.max(0, south - y, y - north) ** 2);
}
