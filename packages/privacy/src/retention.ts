import type { User } from '@sojourn/accounts';
import { changeUser, historyLimits, requireUser } from '@sojourn/accounts';
import { forgetPositionsBefore } from '@sojourn/core/detection';
import { DAY, END_OF_TIME, HOUR } from '@sojourn/core/time';
import { recordStay, unstoredStays } from '@sojourn/journal';
import { loadRules } from '@sojourn/places';
import type { InTransaction, Platform } from '@sojourn/platform';
import { expiryClock, inTransaction } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { changeStates, eraseFromTail, forgetLog, trackForUpdate } from '@sojourn/tracking';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';

/** How long an expired fix can stay stored: its chunk expires with the end of its hour, and removal takes up to another. */
export const STORE_LAG_MS = 2 * HOUR;

/** The part of `setHistoryDays` that joins a transaction. Call `finishCleanups` after that has committed. */
export async function changeHistoryDays(
  transaction: InTransaction,
  userId: string,
  historyDays: number,
): Promise<User> {
  const { store } = transaction;
  const before = await requireUser(store, userId);
  const { mostDays, forGoodDays } = historyLimits(before);
  if (historyDays > mostDays && historyDays !== forGoodDays) {
    const forGood =
      forGoodDays !== null && forGoodDays > mostDays ? `, or ${forGoodDays} to keep history for good` : '';
    throw new InputError(`days: can be at most ${mostDays}${forGood}`, { field: 'days' });
  }
  const now = await expiryClock(transaction)();
  const track = await trackForUpdate(transaction, userId);
  track.keptFrom = now - historyDays * DAY;
  const keptFrom = historyDays === 0 ? END_OF_TIME : track.keptFrom;
  eraseFromTail(track, { from: 0, to: keptFrom });
  if (historyDays < before.historyDays) {
    // Check-ins need the latest position, even for a user who keeps no history.
    const forgottenTo = Math.min(keptFrom, now - DAY);
    // A kept journal outlasts those positions, so it takes the stays that only the track holds.
    const unstored = before.keepsJournal
      ? await unstoredStays(transaction, before, track, await loadRules(store, before))
      : [];
    for (const stay of unstored) if (stay.from < forgottenTo && !stay.isUnderWay) await recordStay(store, before, stay);
    changeStates(track, (state) => forgetPositionsBefore(state, forgottenTo));
    forgetLog(track);
  }
  await scheduleCleanup(transaction, userId, { kind: 'retention', keptFrom: track.keptFrom });
  return changeUser(store, userId, (user) => ({ ...user, historyDays }));
}

/** Changes how long the user's history is kept, for what is already stored as well. */
export async function setHistoryDays(platform: Platform, { id }: User, historyDays: number): Promise<User> {
  const user = await inTransaction(platform, (transaction) => changeHistoryDays(transaction, id, historyDays));
  await finishCleanups(platform, id);
  return user;
}
