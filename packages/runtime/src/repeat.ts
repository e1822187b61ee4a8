import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from './log.ts';

export interface Stoppable {
  /** Resolves once the current run has finished. */
  stop(): Promise<void>;
}

export interface Repetition {
  name: string;
  everyMs: number;
  log: Log;
}

/**
 * Runs `task` now, and again `everyMs` after each run ends. It runs again at once when it returns true, to say that
 * more work is waiting. A failure is logged and the repetition carries on.
 */
export function repeat({ name, everyMs, log }: Repetition, task: (signal: AbortSignal) => Promise<unknown>): Stoppable {
  const stopping = new AbortController();
  const { signal } = stopping;
  const finished = (async () => {
    while (!signal.aborted) {
      const more = await task(signal).catch((err) => log.warn({ err }, `${name} failed, and will run again`));
      if (more !== true) await sleep(everyMs, undefined, { signal }).catch(() => {});
    }
  })();
  return {
    stop() {
      stopping.abort();
      return finished;
    },
  };
}
