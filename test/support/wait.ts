import { setTimeout as sleep } from 'node:timers/promises';

/** Gives the first truthy result of `probe`. */
export async function until(what, probe, timeoutMs = 45_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
