import type { User } from '@sojourn/accounts/users/tables';
import { getUser } from '@sojourn/accounts/users/users';
import { eraseVisits } from '@sojourn/checkins/deletion';
import type { TimeRange } from '@sojourn/core/time/time';
import { SECOND } from '@sojourn/core/time/time';
import { unopenedMessages } from '@sojourn/devices/phones/tables';
import { expiryClock } from '@sojourn/platform/expiry-clock';
import type { Platform } from '@sojourn/platform/platform';
import { allFinished } from '@sojourn/runtime/promises';
import { newId } from '@sojourn/runtime/tokens';
import type { Store } from '@sojourn/store/store';
import type { Table } from '@sojourn/store/table';
import { SYSTEM } from '@sojourn/store/table';
import type { Transaction } from '@sojourn/store/transaction';
import { deadLetters } from '@sojourn/tracking/dead-letters/tables';
import { eraseFixChunks } from '@sojourn/tracking/history/fixes';
import type { Retained } from '@sojourn/tracking/history/tables';
import { dismissedSpots, fixChunks, nearMisses, retained, stays } from '@sojourn/tracking/history/tables';
import type { Cleanup, CleanupTask } from './tables.ts';
import { cleanups } from './tables.ts';

/** Leaves time, within the minute that users are promised, for maintenance to finish what a crash cut short. */
const TAKEN_OVER_AFTER_MS = 20 * SECOND;
const CLEANUPS_AT_ONCE = 50;
const RETAINED_TABLES = [
  fixChunks,
  nearMisses,
  stays,
  dismissedSpots,
  unopenedMessages,
  deadLetters,
] as Table<Retained>[];

async function purgeAccount({ database }: Platform, userId: string): Promise<void> {
  await allFinished(database.tables.map((table) => database.removeWhere(table, userId)));
  database.shredRemoved();
}

async function applyRetention(platform: Platform, { id: userId, historyDays }: User): Promise<void> {
  const { store } = platform;
  const now = await expiryClock(platform)();
  for (const table of RETAINED_TABLES) {
    const restamp = (row: Retained | undefined): Retained | null | undefined => {
      if (!row) return undefined;
      const wanted = historyDays === 0 ? 0 : retained(row.keptFrom, historyDays).expiresAt;
      // What had already expired stays gone, even where the user now keeps more. Dead letters never last longer.
      const earlier = Math.min(wanted, row.expiresAt);
      return earlier <= now ? null : { ...row, expiresAt: table.name === deadLetters.name ? earlier : wanted };
    };
    for await (const rows of store.pages(table, userId)) {
      await allFinished(rows.map(({ id }) => store.update(table, userId, id, restamp)));
    }
  }
}

/** Removes the fixes, near misses and stays of a range, and any dead letter that could hold one of its fixes. */
export async function eraseHistory(store: Store, userId: string, range: TimeRange): Promise<void> {
  const overlapping = { from: { lt: range.to }, to: { gte: range.from } };
  await eraseFixChunks(store, userId, range);
  await store.removeWhere(nearMisses, userId, overlapping);
  await store.removeWhere(stays, userId, overlapping);
  await store.removeWhere(deadLetters, userId, { keptFrom: { gte: range.from } });
}

/** Safe to repeat, and to run twice at once. Gives the number of visits that it deleted. */
async function run(platform: Platform, { id, userId, task }: Cleanup): Promise<number> {
  const { store } = platform;
  const user = await getUser(store, userId);
  let visitsDeleted = 0;
  if (task.kind === 'account') await purgeAccount(platform, userId);
  if (task.kind === 'retention' && user) await applyRetention(platform, user);
  if (task.kind === 'erasure' && user) {
    await eraseHistory(store, userId, task.range);
    visitsDeleted = await eraseVisits(platform, userId, task.range, task);
  }
  await store.remove(cleanups, SYSTEM, id);
  return visitsDeleted;
}

/** Call in the transaction of the change that asks for it, and `finishCleanups` after that has committed. */
export function scheduleCleanup(transaction: Transaction, userId: string, task: CleanupTask): Promise<void> {
  const id = newId();
  return transaction.put(cleanups, SYSTEM, id, { id, userId, task, dueAt: Date.now() + TAKEN_OVER_AFTER_MS });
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
