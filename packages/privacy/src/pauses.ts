import type { User } from '@sojourn/accounts';
import { changeUser } from '@sojourn/accounts';
import type { Pause } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import { recheckShownPlaces } from '@sojourn/delivery';
import type { Platform } from '@sojourn/platform';
import { inTransaction } from '@sojourn/platform';
import { ConflictError } from '@sojourn/runtime/errors';
import { noteChangedRules } from '@sojourn/tracking';

/** Of each kind: a pause a day for 27 years. */
const MOST_PAUSES = 10_000;

/** Ends the pause that is running. A wrong clock must not lose one that is over, so those stay as they are. */
function endedAt(pauses: Pause[], now: number): Pause[] {
  const last = pauses.at(-1);
  if (!last || (last.to !== null && (last.to <= now || last.from > now))) return pauses;
  return last.from < now ? pauses.with(-1, { ...last, to: now }) : pauses.slice(0, -1);
}

/** At the limit, drops the oldest pause with recording, which only late uploads need. One without must be kept. */
function withRoom(pauses: Pause[], record: boolean): Pause[] {
  const alike = pauses.filter((pause) => pause.record === record);
  if (alike.length < MOST_PAUSES) return pauses;
  if (record) return pauses.filter((pause) => pause !== alike[0]);
  throw new ConflictError(`An account remembers ${MOST_PAUSES} pauses without recording. Lift some old ones.`);
}

function changePauses(platform: Platform, userId: string, change: (pauses: Pause[]) => Pause[]): Promise<User> {
  return inTransaction(platform, async (transaction) => {
    const changed = await changeUser(transaction.store, userId, (user) => ({ ...user, pauses: change(user.pauses) }));
    await recheckShownPlaces(transaction, userId);
    await noteChangedRules(transaction, userId);
    return changed;
  });
}

/** Starts a pause now, in place of any that is running. */
export function pauseUser(platform: Platform, userId: string, { to, record }: Omit<Pause, 'from'>): Promise<User> {
  const from = platform.clock.now();
  return changePauses(platform, userId, (pauses) => [...withRoom(endedAt(pauses, from), record), { from, to, record }]);
}

export function resumeUser(platform: Platform, userId: string): Promise<User> {
  return changePauses(platform, userId, (pauses) => endedAt(pauses, platform.clock.now()));
}

/** Lets a past pause be recorded after all. It stays a pause, so nothing from it is delivered. */
export function recordPause(platform: Platform, userId: string, { from, to }: TimeRange): Promise<User> {
  return changePauses(platform, userId, (pauses) =>
    pauses.map((pause) => (pause.from === from && pause.to === to ? { ...pause, record: true } : pause)),
  );
}
