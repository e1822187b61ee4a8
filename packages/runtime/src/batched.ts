import { setTimeout as sleep } from 'node:timers/promises';

interface Waiting<Item, Result> {
  items: Item[];
  resolve: (results: Result[]) => void;
  reject: (error: unknown) => void;
}

/**
 * Batches concurrent calls into bulk calls of about `maxItems`, run one at a time and in order. A lone call is sent at
 * the end of this turn of the event loop. Under load, calls accumulate while the previous batch is in flight.
 * `spacingMs` gives the least time from the start of a batch of so many calls to that of the next.
 */
export function batched<Item, Result>(
  bulk: (items: Item[]) => Promise<Result[]>,
  maxItems: number,
  spacingMs: (calls: number) => number = () => 0,
): (items: Item[]) => Promise<Result[]> {
  const waiting: Waiting<Item, Result>[] = [];
  let running = false;

  function takeCalls(): Waiting<Item, Result>[] {
    let [calls, items] = [0, 0];
    while (calls < waiting.length && items < maxItems) items += waiting[calls++]?.items.length ?? 0;
    return waiting.splice(0, calls);
  }

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      const calls = takeCalls();
      const nextAt = performance.now() + spacingMs(calls.length);
      try {
        const all: Item[] = [];
        for (const { items } of calls) for (const item of items) all.push(item);
        const results = await bulk(all);
        let start = 0;
        for (const { items, resolve } of calls) {
          resolve(results.slice(start, start + items.length));
          start += items.length;
        }
      } catch (error) {
        for (const call of calls) call.reject(error);
      }
      const waitMs = nextAt - performance.now();
      if (waitMs >= 1) await sleep(waitMs);
    }
    running = false;
  }

  return (items) =>
    new Promise((resolve, reject) => {
      if (items.length === 0) return resolve([]);
      waiting.push({ items, resolve, reject });
      if (!running) setImmediate(drain);
      running = true;
    });
}
