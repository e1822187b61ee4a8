/** Fails only once nothing is still running, so that a second try never races the first. */
export function allFinished<Result>(work: Result[]): Promise<Awaited<Result>[]> {
  return Promise.all(work).catch(async (error) => {
    await Promise.allSettled(work);
    throw error;
  });
}

let turnEnding: Promise<void> | undefined;

/** Resolves once this turn of the event loop has read its sockets. All who wait for that then go on step by step. */
export function endOfTurn(): Promise<void> {
  turnEnding ??= new Promise((resolve) =>
    setImmediate(() => {
      turnEnding = undefined;
      resolve();
    }),
  );
  return turnEnding;
}
