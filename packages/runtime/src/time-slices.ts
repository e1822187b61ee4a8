/** A check-in takes some twenty turns of the event loop, and each may wait for one slice. */
const SLICE_MS = 2;
/** After a step that could not be cut shorter than this, everything else gets as long again to catch up. */
const LONG_STEP_MS = 20;

/** By owner, in the order in which they are served. */
const waiting = new Map<string, (() => void)[]>();
let isServing = false;
let sliceStartedAt = Number.NEGATIVE_INFINITY;

function startSlice(): void {
  sliceStartedAt = performance.now();
  serveNext();
}

function serveNext(): void {
  const [first] = waiting;
  isServing = first !== undefined;
  if (!first) return;
  const [owner, line] = first;
  waiting.delete(owner);
  line.shift()?.();
  if (line.length > 0) waiting.set(owner, line);
  // A tick that a microtask asks for comes after every other microtask, so once the resumed work waits again.
  queueMicrotask(() => process.nextTick(carryOn));
}

function carryOn(): void {
  const tookMs = performance.now() - sliceStartedAt;
  if (tookMs > LONG_STEP_MS) setTimeout(startSlice, tookMs);
  else if (tookMs > SLICE_MS) setImmediate(startSlice);
  else serveNext();
}

/**
 * Call before work whose size a user chooses. All such work in the process shares one slice for each turn of the event
 * loop, and owners take turns, so any amount of it leaves room for fixes and for other users.
 */
export function nextSlice(owner: string): Promise<void> {
  return new Promise((resume) => {
    const line = waiting.get(owner);
    if (line) line.push(resume);
    else waiting.set(owner, [resume]);
    if (!isServing) setImmediate(startSlice);
    isServing = true;
  });
}

export function isSliceOver(): boolean {
  return performance.now() - sliceStartedAt > SLICE_MS;
}

/** Runs a computation that yields wherever it may be interrupted. */
export async function runInSlices<Result>(owner: string, steps: Iterator<void, Result>): Promise<Result> {
  for (;;) {
    if (isSliceOver()) await nextSlice(owner);
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export async function mapInSlices<Item, Result>(
  owner: string,
  items: Iterable<Item>,
  map: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    if (isSliceOver()) await nextSlice(owner);
    results.push(map(item, results.length));
  }
  return results;
}
