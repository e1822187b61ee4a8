const BITS_LOG2 = 28;
const MULTIPLIERS = [0x9e3779b1, 0x85ebca6b];

/** The low bits are kept, so that neighbouring ids, which come together, share a line of the processor's cache. */
function bitOf(id: number, multiplier: number): number {
  const run = Math.floor(id / 64);
  const mixed = Math.imul(run ^ (run >>> 13), multiplier) >>> (32 - BITS_LOG2);
  return (mixed & ~63) | ((id + mixed) & 63);
}

/** A Bloom filter: a set of ids in a fixed 32 MB, which also claims a few that it was never given. */
export class IdFilter {
  readonly #words = new Int32Array(2 ** BITS_LOG2 / 32);

  add(id: number): void {
    for (const multiplier of MULTIPLIERS) {
      const bit = bitOf(id, multiplier);
      this.#words[bit >>> 5] = (this.#words[bit >>> 5] as number) | (1 << bit);
    }
  }

  mayHave(id: number): boolean {
    for (const multiplier of MULTIPLIERS) {
      const bit = bitOf(id, multiplier);
      if (((this.#words[bit >>> 5] as number) & (1 << bit)) === 0) return false;
    }
    return true;
  }
}
