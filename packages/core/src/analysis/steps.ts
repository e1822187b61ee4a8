/** A long computation, which yields wherever its caller may let other work go first. */
export type Steps<Result> = Generator<void, Result, void>;

/** Runs the computation to its end without yielding. */
export function runToEnd<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export function* filterInSteps<Item>(items: Iterable<Item>, keeps: (item: Item) => boolean): Steps<Item[]> {
  const kept: Item[] = [];
  for (const item of items) {
    if (keeps(item)) kept.push(item);
    yield;
  }
  return kept;
}

export function* mapInSteps<Item, Result>(items: Iterable<Item>, map: (item: Item) => Result): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(map(item));
    yield;
  }
  return results;
}
