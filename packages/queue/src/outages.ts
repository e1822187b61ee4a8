import { setTimeout as sleep } from 'node:timers/promises';
import { UnavailableError } from '@sojourn/runtime/errors';
import type { Log } from '@sojourn/runtime/log';

export const FIRST_PAUSE_MS = 50;
export const LONGEST_PAUSE_MS = 2000;

/** Calls that share a round trip fail with the same error, which is logged once. */
const reported = new WeakSet<Error>();

/** Thrown when a worker is stopped during an outage. Its batch stays unacked, and is delivered again. */
export class Abandoned extends Error {}

/** Runs `work` again for as long as it fails with `UnavailableError`. */
export async function throughOutages<Result>(
  work: () => Promise<Result>,
  { name, log, stopping }: { name: string; log: Log; stopping: AbortSignal },
): Promise<Result> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (err) {
      if (!(err instanceof UnavailableError)) throw err;
      if (stopping.aborted) throw new Abandoned(err.message);
      if (pauseMs === FIRST_PAUSE_MS && !reported.has(err))
        log.warn({ err }, `${name} is waiting for an outage to end`);
      reported.add(err);
      await sleep(pauseMs);
    }
  }
}
