import { ONLY } from '@sojourn/accounts/users/tables';
import type { Platform } from '@sojourn/operations/open';
import { publishInputs } from './inputs.ts';
import { tracks } from './tables.ts';

export function publishWake(platform: Platform, userId: string): Promise<unknown> {
  return publishInputs(platform, [[userId, { kind: 'wake', at: Date.now() }]]);
}

/**
 * Gives the user a turn after a change to their places or pauses, which ends their quiet zone and moves the timer
 * of a running dwell. If the queue refuses, the processor's timers send it later.
 */
export async function wakeAfterChange(platform: Platform, userId: string): Promise<void> {
  await publishWake(platform, userId).catch(async (err) => {
    platform.log.debug({ err }, 'A wake-up is owed');
    await platform.store.update(tracks, userId, ONLY, (track) => track && { ...track, wakeOwedAt: Date.now() });
  });
}
