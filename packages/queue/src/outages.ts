import { setTimeout as sleep } from 'node:timers/promises';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { Log } from '@sojourn/runtime/log';

export const FIRST_PAUSE_MS = 50;
export const LONGEST_PAUSE_MS = 2000;

/** Calls that share a round trip fail with the same error, which is logged once. */
const reported = new WeakSet<Error>();

/** Thrown when a worker is stopped during an outage. Its batch stays unacked, and is delivered again. */
export class Abandoned extends Error {}

/** Runs `work` again for as long as it fails with `UnavailableError`, or up to `mostTries` times in all. */
export async function throughOutages<Result>(
  work: () => Promise<Result>,
  { name, log, stopping, mostTries }: { name: string; log: Log; stopping?: AbortSignal; mostTries?: number },
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (err) {
      if (!(err instanceof UnavailableError) || tries === mostTries) throw err;
      if (stopping?.aborted) throw new Abandoned(err.message);
      if (tries === 1 && !reported.has(err)) log.warn({ err }, `${name} is waiting for an outage to end`);
      reported.add(err);
      await sleep(Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS));
    }
  }
}
