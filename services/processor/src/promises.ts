/** Fails only once nothing is still running, so that a second try never races the first. */
export function allFinished<Result>(work: Result[]): Promise<Awaited<Result>[]> {
  return Promise.all(work).catch(async (error) => {
    await Promise.allSettled(work);
    throw error;
  });
}

/** Keeps a failure from counting as unhandled in the meantime. */
export function awaitedLater<Result>(work: Promise<Result>): Promise<Result> {
  work.catch(() => {});
  return work;
}
