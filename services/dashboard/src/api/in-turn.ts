let last: Promise<unknown> = Promise.resolve();

/** For a change that reads a list and replaces it whole. Of two at once, one would undo the other. */
export function inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
  const done = last.then(change, change);
  last = done;
  return done;
}
