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

/** A timer can fire this much before its time, and must not then wait for the same tick again. */
const EARLY_MS = 2;

/**
 * The wait until the process's age is next a multiple of `everyMs`. Waking costs an idle process more than its work
 * does, and periodic jobs that wait for this wake together.
 */
export function msToNextTick(everyMs: number, age = performance.now()): number {
  return Math.ceil((Math.floor((age + EARLY_MS) / everyMs) + 1) * everyMs - age);
}

/**
 * Runs `task` now, and again at the first tick of `everyMs` after each run ends. It runs again at once when it returns
 * true, to say that more work is waiting. A failure is logged and the repetition carries on.
 */
export function repeat({ name, everyMs, log }: Repetition, task: (signal: AbortSignal) => Promise<unknown>): Stoppable {
  const stopping = new AbortController();
  const { signal } = stopping;
  const finished = (async () => {
    while (!signal.aborted) {
      const more = await task(signal).catch((err) => log.warn({ err }, `${name} failed, and will run again`));
      if (more !== true) await sleep(msToNextTick(everyMs), undefined, { signal }).catch(() => {});
    }
  })();
  return {
    stop() {
      stopping.abort();
      return finished;
    },
  };
}
