import type { Pause } from '@sojourn/core/rules';
import { DAY } from '@sojourn/core/time';
import { recheckShownPlaces } from '../deliveries/shown-places.ts';
import type { Platform } from '../platform.ts';
import { wakeAfterChange } from '../tracking/wake.ts';
import type { User } from './tables.ts';
import { changeUser } from './users.ts';

/** Longer than any phone holds a backlog. */
const REMEMBERED_MS = 90 * DAY;
const MOST_REMEMBERED = 500;

export function currentPause({ pauses }: User, now: number): Pause | undefined {
  return pauses.find(({ from, to }) => from <= now && (to === null || to > now));
}

function endedAt(pauses: Pause[], now: number): Pause[] {
  return pauses
    .map((pause) => ({ ...pause, to: Math.min(pause.to ?? now, now) }))
    .filter(({ from, to }) => to > from && to > now - REMEMBERED_MS)
    .slice(-MOST_REMEMBERED);
}

async function changePauses(platform: Platform, userId: string, change: (pauses: Pause[]) => Pause[]): Promise<User> {
  const changed = await changeUser(platform.store, userId, (user) => ({ ...user, pauses: change(user.pauses) }));
  await recheckShownPlaces(platform.store, userId);
  await wakeAfterChange(platform, userId);
  return changed;
}

/** Starts a pause now, in place of any that is running. */
export function pauseUser(platform: Platform, userId: string, { to, record }: Omit<Pause, 'from'>): Promise<User> {
  const from = Date.now();
  return changePauses(platform, userId, (pauses) => [...endedAt(pauses, from), { from, to, record }]);
}

export function resumeUser(platform: Platform, userId: string): Promise<User> {
  return changePauses(platform, userId, (pauses) => endedAt(pauses, Date.now()));
}
