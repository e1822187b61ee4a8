import type { Platform } from '../platform.ts';
import { mayHaveHeldFixes } from './held.ts';
import { publishInputs } from './inputs.ts';

export function publishWake(platform: Platform, userId: string, timer = false): Promise<unknown> {
  return publishInputs(platform, [[userId, { kind: 'wake', at: Date.now(), timer }]]);
}

/**
 * Gives the user a turn after a change to their places or pauses. With `timer`, a running dwell feels the change even
 * if the phone is silent. It fails with the queue only where fixes are being held: elsewhere the next fix brings a turn.
 */
export async function wakeAfterChange(platform: Platform, userId: string, { timer = false } = {}): Promise<void> {
  await publishWake(platform, userId, timer).catch(async (err) => {
    if (await mayHaveHeldFixes(platform, userId)) throw err;
    platform.log.debug({ err }, 'A change will apply from the next fix');
  });
}
