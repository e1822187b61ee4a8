/** Kept short, as a check-in takes about twenty turns of the event loop, and each may have to wait for one slice. */
const SLICE_MS = 2;
/** A step that blocks for longer than this is followed by a pause of the same length, so that other work catches up. */
const LONG_STEP_MS = 20;

/** A queue of paused work for each owner. Owners are served round-robin, in the map's order. */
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
  const [owner, queue] = first;
  waiting.delete(owner);
  queue.shift()?.();
  if (queue.length > 0) waiting.set(owner, queue);
  // A tick scheduled from a microtask runs after all other microtasks, and so after the resumed work has paused again.
  queueMicrotask(() => process.nextTick(scheduleNext));
}

function scheduleNext(): void {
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
    const queue = waiting.get(owner);
    if (queue) queue.push(resume);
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
