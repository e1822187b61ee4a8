import { eraseVisits, forgetUnvisitedVenues } from '@sojourn/checkins';
import { END_OF_TIME, SECOND } from '@sojourn/core/time';
import type { InTransaction, Platform } from '@sojourn/platform';
import { expiryClock } from '@sojourn/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { newId } from '@sojourn/runtime/tokens';
import { SYSTEM } from '@sojourn/store';
import { eraseFromJournal, holdOffAppends } from '@sojourn/tracking';
import { forgetLookUps } from '@sojourn/venues';
import { eraseMissedArrivals, forgetGroup, forgetMembership } from './group-removal.ts';
import { applyHistoryPeriod, applyJournalChoice, eraseHistory } from './history-removal.ts';
import { forgetPeople, forgetPerson } from './people-removal.ts';
import type { Cleanup, CleanupTask } from './tables.ts';
import { cleanups } from './tables.ts';

/** Leaves time, within the minute that users are promised, for maintenance to finish what a crash cut short. */
const TAKEN_OVER_AFTER_MS = 20 * SECOND;
const CLEANUPS_AT_ONCE = 50;

/** Safe to repeat, and to run twice at once. Gives the number of visits that it deleted. */
async function run(platform: Platform, { id, userId, task }: Cleanup): Promise<number> {
  const { database } = platform;
  let visitsDeleted = 0;
  if (task.kind === 'account') {
    await allFinished(database.tables.map((table) => database.removeWhere(table, userId)));
    await eraseFromJournal(database, userId, { from: 0, to: END_OF_TIME });
  } else if (task.kind === 'membership') {
    await forgetMembership(platform, userId, task);
  } else if (task.kind === 'group') {
    await forgetGroup(platform, task);
  } else if (task.kind === 'person') {
    await forgetPerson(platform, task.groupId, userId);
  } else if (task.kind === 'people') {
    await forgetPeople(platform, task.groupId);
  } else if (task.kind === 'retention') {
    await applyHistoryPeriod(database, userId, task.keptFrom, await expiryClock(platform)());
  } else if (task.kind === 'journal') {
    await applyJournalChoice(database, userId, task.keptFrom, await expiryClock(platform)());
  } else if (task.kind === 'erasure') {
    await eraseHistory(database, userId, task.range);
    visitsDeleted = await eraseVisits(platform, userId, task.range, task);
    await eraseMissedArrivals(platform, userId, task.range);
    await forgetUnvisitedVenues(platform, userId);
  }
  if (!('groupId' in task)) await forgetLookUps(database, userId);
  database.shredRemoved();
  await database.remove(cleanups, SYSTEM, id);
  return visitsDeleted;
}

/** Call in the transaction of the change that asks for it, and `finishCleanups` after that has committed. */
export async function scheduleCleanup(transaction: InTransaction, userId: string, task: CleanupTask): Promise<void> {
  const { store, clock } = transaction;
  const id = newId();
  await holdOffAppends(transaction, userId);
  await store.put(cleanups, SYSTEM, id, { id, userId, task, dueAt: clock.now() + TAKEN_OVER_AFTER_MS });
}

/** Runs all that are pending for the user. Gives the number of visits that went. */
export async function finishCleanups(platform: Platform, userId: string): Promise<number> {
  let visitsDeleted = 0;
  for (const { value } of await platform.store.list(cleanups, SYSTEM, { where: { userId }, orderBy: 'dueAt' })) {
    visitsDeleted += await run(platform, value);
  }
  return visitsDeleted;
}

/** For maintenance. Says whether more may be waiting. */
export async function finishAbandonedCleanups(platform: Platform, now: number): Promise<boolean> {
  const due = await platform.store.due(cleanups, { upTo: now, limit: CLEANUPS_AT_ONCE });
  await allFinished(due.map(({ value }) => run(platform, value)));
  return due.length === CLEANUPS_AT_ONCE;
}
