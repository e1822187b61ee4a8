import { changeUser, requireUser, type User } from '@sojourn/accounts';
import { DAY, END_OF_TIME } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { expiryClock, inTransaction, type Platform, type StoreAndClock } from '@sojourn/platform';
import { noteChangedRules, stays } from '@sojourn/tracking';
import { forgetLookUps } from '@sojourn/venues';
import { finishCleanups, scheduleCleanup } from './cleanups.ts';

export type JournalSettings = Pick<User, 'keepsJournal' | 'elsewhere' | 'looksUpVenues'>;

function historyStart({ historyDays }: User, now: number): number {
  return historyDays === 0 ? END_OF_TIME : now - historyDays * DAY;
}

/** How many stays, and visits outside the hours, only the journal keeps, so that turning it off erases them. */
export async function countStaysPastHistory({ store, clock }: StoreAndClock, user: User): Promise<number> {
  if (!user.keepsJournal) return 0;
  const older = { keptFrom: { lte: historyStart(user, clock.now()) } };
  return (await store.count(stays, user.id, older)) + (await store.count(visits, user.id, older));
}

/** Changes the settings that are given. Whether the journal is kept applies to the stored stays as well. */
export async function changeJournalSettings(
  platform: Platform,
  userId: string,
  change: JournalSettings,
): Promise<User> {
  const changed = await inTransaction(platform, async (transaction) => {
    const before = await requireUser(transaction.store, userId);
    const { keepsJournal = before.keepsJournal, elsewhere = before.elsewhere } = change;
    const { looksUpVenues = before.looksUpVenues } = change;
    if (Boolean(keepsJournal) !== Boolean(before.keepsJournal)) {
      const keptFrom = (await expiryClock(transaction)()) - before.historyDays * DAY;
      await scheduleCleanup(transaction, userId, { kind: 'journal', keptFrom });
    }
    if (!looksUpVenues) await forgetLookUps(transaction.store, userId);
    await noteChangedRules(transaction, userId);
    return changeUser(transaction.store, userId, (user) => ({ ...user, keepsJournal, elsewhere, looksUpVenues }));
  });
  await finishCleanups(platform, userId);
  return changed;
}
