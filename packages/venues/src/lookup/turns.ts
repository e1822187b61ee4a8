import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '@sojourn/core/time';
import type { Platform } from '@sojourn/platform';
import { SYSTEM } from '@sojourn/store';
import { lookUpTurns } from './tables.ts';

const ROW = 'provider';
const INTERVAL_MS = SECOND;
const LONGEST_WAIT_MS = 2 * SECOND;

type Context = Pick<Platform, 'database' | 'clock'>;

/** Waits until this process may ask the provider once. False where that would take too long. */
export async function awaitTurn({ database, clock }: Context): Promise<boolean> {
  const giveUpAt = performance.now() + LONGEST_WAIT_MS;
  for (;;) {
    let waitMs = 0;
    await database.update(lookUpTurns, SYSTEM, ROW, (row) => {
      const now = clock.now();
      waitMs = (row?.nextAt ?? now) - now;
      return waitMs > 0 ? undefined : { nextAt: now + INTERVAL_MS };
    });
    if (waitMs <= 0) return true;
    if (performance.now() + waitMs > giveUpAt) return false;
    await sleep(waitMs);
  }
}

export async function pauseTurns({ database, clock }: Context, ms: number): Promise<void> {
  await database.update(lookUpTurns, SYSTEM, ROW, (row) => ({ nextAt: Math.max(row?.nextAt ?? 0, clock.now() + ms) }));
}
