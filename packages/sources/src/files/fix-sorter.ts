import { closeSync, readSync, writeFileSync } from 'node:fs';
import type { Fix, Hint } from '@sojourn/core/geo';
import type { FileFix } from './findings.ts';
import { noScratchSpace, openScratchFile } from './scratch-file.ts';

export const UNNAMED_DEVICE = 'phone';
/** A fix is packed as this many numbers, `received` first, with NaN for what is unknown. */
const NUMBERS_PER_FIX = 9;
const RUN_FIXES = 131_072;
const BATCH_FIXES = 1024;

/** A sorted stretch of fixes: the part in memory, then the bytes of the scratch file from `next` to `end`. */
interface Run {
  block: Float64Array;
  at: number;
  next: number;
  end: number;
}

/** A stable external merge sort of fixes, by when they were received. All but the last run wait in a scratch file. */
export class FixSorter {
  count = 0;
  latestTime = Number.NEGATIVE_INFINITY;
  /** The longest delay between a fix's time and its receipt. */
  longestDelayMs = 0;
  readonly devices: string[] = [];
  readonly #deviceNumbers = new Map<string, number>();
  readonly #hints: (Hint | undefined)[] = [];
  readonly #packed: Float64Array;
  readonly #runs: Run[] = [];
  #used = 0;
  #scratch: number | undefined;

  constructor(runFixes = RUN_FIXES) {
    this.#packed = new Float64Array(runFixes * NUMBERS_PER_FIX);
  }

  add(fix: FileFix): void {
    if (this.#used === this.#packed.length) this.#spill();
    const { device = UNNAMED_DEVICE, hint } = fix;
    if (!this.#deviceNumbers.has(device)) this.#deviceNumbers.set(device, this.devices.push(device) - 1);
    if (!this.#hints.includes(hint)) this.#hints.push(hint);
    const packed = this.#packed;
    const at = this.#used;
    packed[at] = fix.received ?? fix.time;
    packed[at + 1] = fix.time;
    packed[at + 2] = fix.lat;
    packed[at + 3] = fix.lon;
    packed[at + 4] = fix.accuracy ?? Number.NaN;
    packed[at + 5] = fix.speed ?? Number.NaN;
    packed[at + 6] = fix.written ?? Number.NaN;
    packed[at + 7] = this.#hints.indexOf(hint);
    packed[at + 8] = this.#deviceNumbers.get(device) ?? 0;
    this.#used += NUMBERS_PER_FIX;
    this.count++;
    this.latestTime = Math.max(this.latestTime, fix.time);
    this.longestDelayMs = Math.max(this.longestDelayMs, (fix.received ?? fix.time) - fix.time);
  }

  *batches(): Generator<Fix[]> {
    const runs = [...this.#runs, { block: this.#sorted(), at: 0, next: 0, end: 0 }];
    let batch: Fix[] = [];
    for (let left = this.count; left > 0; ) {
      const heads = runs.map((run) => this.#head(run));
      const earliest = Math.min(...heads);
      const [first, run] = [heads.indexOf(earliest), runs[heads.indexOf(earliest)]];
      if (!run) break;
      // Drain this run until another is due, so that a file already in order is merged with no further comparing.
      const until = Math.min(...heads.toSpliced(first, 1));
      do {
        batch.push(this.#unpack(run));
        if (--left > 0 && batch.length < BATCH_FIXES) continue;
        yield batch;
        batch = [];
      } while (this.#head(run) < until);
    }
  }

  close(): void {
    if (this.#scratch !== undefined) closeSync(this.#scratch);
    this.#scratch = undefined;
  }

  #sorted(): Float64Array {
    const packed = this.#packed.subarray(0, this.#used);
    const gap = (a: number, b: number): number => (packed[a] ?? 0) - (packed[b] ?? 0);
    let at = NUMBERS_PER_FIX;
    while (at < packed.length && gap(at, at - NUMBERS_PER_FIX) >= 0) at += NUMBERS_PER_FIX;
    if (at >= packed.length) return packed;
    const starts = Array.from({ length: packed.length / NUMBERS_PER_FIX }, (_, index) => index * NUMBERS_PER_FIX).sort(
      gap,
    );
    const sorted = new Float64Array(packed.length);
    for (const [index, start] of starts.entries())
      sorted.set(packed.subarray(start, start + NUMBERS_PER_FIX), index * NUMBERS_PER_FIX);
    return sorted;
  }

  #spill(): void {
    try {
      this.#scratch ??= openScratchFile();
      writeFileSync(this.#scratch, this.#sorted());
    } catch (error) {
      throw noScratchSpace('Sorting a long file', error);
    }
    const next = this.#runs.at(-1)?.end ?? 0;
    this.#runs.push({ block: new Float64Array(0), at: 0, next, end: next + this.#packed.byteLength });
    this.#used = 0;
  }

  /** When the run's next fix was received. Infinity once it has none. */
  #head(run: Run): number {
    if (run.at === run.block.length && run.next < run.end && this.#scratch !== undefined) {
      const numbers = Math.min(BATCH_FIXES * NUMBERS_PER_FIX, (run.end - run.next) / Float64Array.BYTES_PER_ELEMENT);
      run.block = new Float64Array(numbers);
      run.next += readSync(this.#scratch, run.block, 0, run.block.byteLength, run.next);
      run.at = 0;
    }
    return run.block[run.at] ?? Number.POSITIVE_INFINITY;
  }

  #unpack(run: Run): Fix {
    const { block, at } = run;
    const field = (offset: number): number => block[at + offset] ?? Number.NaN;
    run.at += NUMBERS_PER_FIX;
    const device = this.devices[field(8)] ?? UNNAMED_DEVICE;
    const fix: Fix = { time: field(1), lat: field(2), lon: field(3), device, received: field(0) };
    if (!Number.isNaN(field(4))) fix.accuracy = field(4);
    if (!Number.isNaN(field(5))) fix.speed = field(5);
    if (!Number.isNaN(field(6))) fix.written = field(6);
    const hint = this.#hints[field(7)];
    if (hint) fix.hint = hint;
    return fix;
  }
}
