import { setTimeout as sleep } from 'node:timers/promises';
import { CLOCK_SKEW_MS, SECOND } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/operations/open';
import { UnavailableError } from '@sojourn/runtime/errors';
import { SYSTEM } from '@sojourn/store/table';
import { heldRange } from './held.ts';
import { backlogFrom } from './inputs.ts';
import { partitionOf } from './partitions.ts';
import { heldFixes } from './tables.ts';
import { publishWake } from './wake.ts';

const LONGEST_WAIT_MS = 10 * SECOND + CLOCK_SKEW_MS;
const LOOK_EVERY_MS = 100;

async function mayHaveHeldFixes({ store, queue }: Platform, userId: string): Promise<boolean> {
  const range = heldRange(partitionOf(userId, queue.partitions));
  return (await store.list(heldFixes, SYSTEM, { ...range, limit: 1 })).length > 0;
}

/** Has the user's held fixes put into their track, a moment later. False where there can be none. */
export async function askForHeldFixes(platform: Platform, userId: string): Promise<boolean> {
  const mayHave = await mayHaveHeldFixes(platform, userId);
  if (mayHave) await publishWake(platform, userId);
  return mayHave;
}

/** The same, and waits for it. It fails where the processor is far behind. */
export async function waitForHeldFixes(platform: Platform, userId: string): Promise<void> {
  if (!(await askForHeldFixes(platform, userId))) return;
  for (const askedAt = Date.now(); Date.now() < askedAt + LONGEST_WAIT_MS; await sleep(LOOK_EVERY_MS)) {
    if ((await backlogFrom(platform, askedAt)) === 0) return;
  }
  throw new UnavailableError('The processor is too far behind to give a user’s held fixes their turn.');
}
