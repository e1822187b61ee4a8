/** Many short texts in one buffer, where the garbage collector need not visit each. */
export class Texts {
  #bytes = Buffer.alloc(0);
  readonly #starts = [0];

  /** Gives the text's number. */
  push(text: string): number {
    const start = this.#starts.at(-1) as number;
    const end = start + Buffer.byteLength(text);
    if (end > this.#bytes.length) {
      const larger = Buffer.alloc(2 * end);
      this.#bytes.copy(larger);
      this.#bytes = larger;
    }
    this.#bytes.write(text, start);
    return this.#starts.push(end) - 2;
  }

  at(number: number): string {
    return this.#bytes.toString('utf8', this.#starts[number], this.#starts[number + 1]);
  }
}
