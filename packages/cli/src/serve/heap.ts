import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_HEAP_BYTES = 320 * 1024 * 1024;
const LOOK_EVERY_MS = 2000;

export function tuneHeap(): void {
  // A processor's batch outlives a few collections. V8 would learn from that to make every upload's objects in the old
  // generation too, where they keep more garbage alive. That costs an eighth of all CPU time.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // V8 lets a heap grow fourfold between full collections, which only a small one can afford.
  const watch = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
    setFlagsFromString('--heap-growing-percent=50');
    clearInterval(watch);
  }, LOOK_EVERY_MS).unref();
}
