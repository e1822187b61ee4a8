import { setTimeout as sleep } from 'node:timers/promises';

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [50, 1000];
/** A slow probe shows a busy machine or store, and probing again at once would slow the work that it waits for. */
const PAUSE_PER_PROBE_MS = 4;

/** Gives the first truthy result of `probe`. */
export async function until(what, probe, timeoutMs = 90_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; ) {
    const startedAt = performance.now();
    const found = await probe();
    if (found) return found;
    const pauseMs = (performance.now() - startedAt) * PAUSE_PER_PROBE_MS;
    await sleep(Math.min(Math.max(pauseMs, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS));
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
