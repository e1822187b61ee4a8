export interface Limits {
  min: number;
  max: number;
  /** A pool keeps a size for this long after it was last needed. */
  shrinkAfterMs: number;
}

export interface Reading {
  now: number;
  /** The backlog divided by the work that one child takes. */
  load: number;
  size: number;
  /** How many more children may start: bounded by memory, and 0 while one is still starting. */
  room: number;
}

/** Decides how many children a pool should have. */
export class Sizer {
  readonly #limits: Limits;
  #recent: { at: number; needed: number }[] = [];

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** It at most doubles in a step, since the children just started may clear the backlog before more could help. */
  next({ now, load, size, room }: Reading): number {
    const { min, max, shrinkAfterMs } = this.#limits;
    const needed = Math.min(Math.ceil(load), max, size * 2, size + Math.max(0, room));
    this.#recent = [...this.#recent.filter(({ at }) => now - at < shrinkAfterMs), { at: now, needed }];
    const neededLately = Math.max(...this.#recent.map((reading) => reading.needed));
    return Math.max(min, needed, Math.min(size, neededLately));
  }
}
