import type { LimitFunction } from 'p-limit';

/** Uses a limit as a semaphore: waits for a slot, and gives the function that releases it. A second release is harmless. */
export function acquire(limit: LimitFunction): Promise<() => void> {
  return new Promise((acquired) => void limit(() => new Promise<void>((release) => acquired(release))));
}
