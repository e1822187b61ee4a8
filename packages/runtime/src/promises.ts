/** Fails only once nothing is still running, so that a second try never races the first. */
export function allFinished<Result>(work: Result[]): Promise<Awaited<Result>[]> {
  return Promise.all(work).catch(async (error) => {
    await Promise.allSettled(work);
    throw error;
  });
}
