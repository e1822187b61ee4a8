import { getUser, type User } from '@sojourn/accounts';
import type { TimeRange } from '@sojourn/core/time';
import { unopenedMessages } from '@sojourn/devices';
import { expiryOf, isKeptAsStay, keptMsOf, type VisitRecord, visits } from '@sojourn/journal';
import { allFinished } from '@sojourn/runtime/promises';
import type { Store, Table } from '@sojourn/store';
import type { Retained } from '@sojourn/tracking';
import {
  deadLetters,
  dismissedSpots,
  eraseFixChunks,
  eraseFromDeadLetters,
  eraseFromJournal,
  fixChunks,
  keepsStays,
  nearMisses,
  retained,
  stayRetention,
  stays,
} from '@sojourn/tracking';
import { updateReplacedStays } from './replaced-stays.ts';

const ROWS_A_TRANSACTION = 200;
const HISTORY_TABLES = [fixChunks, nearMisses, unopenedMessages, deadLetters] as Table<Retained>[];
/** A dismissal lasts as long as the stays that would suggest its spot again. */
const JOURNAL_TABLES = [stays, dismissedSpots] as Table<Retained>[];

async function eraseFixes(store: Store, userId: string, range: TimeRange): Promise<void> {
  await eraseFixChunks(store, userId, range);
  await eraseFromJournal(store, userId, range);
  await eraseFromDeadLetters(store, userId, range);
}

/** Removes the fixes, near misses and stays of a range. */
export async function eraseHistory(store: Store, userId: string, range: TimeRange): Promise<void> {
  const overlapping = { from: { lt: range.to }, to: { gte: range.from } };
  await eraseFixes(store, userId, range);
  await store.removeWhere(nearMisses, userId, overlapping);
  await store.removeWhere(stays, userId, overlapping);
}

/** When the row should expire, by the user's settings as they now are. */
function wantedExpiry(table: Table<Retained>, { keptFrom }: Retained, user: User): number {
  if (JOURNAL_TABLES.includes(table)) return keepsStays(user) ? stayRetention(user, keptFrom).expiresAt : 0;
  return user.historyDays === 0 ? 0 : retained(keptFrom, user.historyDays).expiresAt;
}

/** Null where the row must go, and undefined where it is right already. */
function withExpiry(table: Table<Retained>, row: Retained, user: User, now: number): Retained | null | undefined {
  const wanted = wantedExpiry(table, row, user);
  // What had already expired stays gone, even where the user now keeps more. Dead letters never last longer.
  const earlier = Math.min(wanted, row.expiresAt);
  if (earlier <= now) return null;
  const expiresAt = table.name === deadLetters.name ? earlier : wanted;
  return expiresAt === row.expiresAt ? undefined : { ...row, expiresAt };
}

/** Each transaction reads the user's settings anew, so a slow run cannot undo a later change of them. */
async function updateExpiries(store: Store, table: Table<Retained>, userId: string, now: number): Promise<void> {
  for await (const rows of store.pages(table, userId, { limit: ROWS_A_TRANSACTION })) {
    await store.transaction(async (transaction) => {
      const user = await getUser(transaction, userId);
      const change = (row?: Retained): Retained | null | undefined => row && user && withExpiry(table, row, user, now);
      await allFinished(rows.map(({ id }) => transaction.update(table, userId, id, change)));
    });
  }
}

/** Null where the visit must go. As with stays, one that had already expired stays gone. */
function keptAsStay(visit: VisitRecord, user: User, now: number): VisitRecord | null {
  const after = { ...visit, keptMs: keptMsOf(user) };
  const expiresAt = Math.min(expiryOf(visit) ?? Infinity, expiryOf(after) ?? Infinity);
  return expiresAt <= now || (!keepsStays(user) && isKeptAsStay(visit)) ? null : after;
}

async function updateVisitsOutOfHours(store: Store, userId: string, now: number): Promise<void> {
  const query = { where: { unannounced: 'hours' }, limit: ROWS_A_TRANSACTION };
  for await (const rows of store.pages(visits, userId, query)) {
    await store.transaction(async (transaction) => {
      const user = await getUser(transaction, userId);
      const change = (visit?: VisitRecord): VisitRecord | null | undefined =>
        user && visit?.unannounced === 'hours' ? keptAsStay(visit, user, now) : undefined;
      await allFinished(rows.map(({ id }) => transaction.update(visits, userId, id, change)));
    });
  }
}

/** Removes the stays from before `keptFrom`, unless the user keeps their journal, and sets the expiry of the rest. */
export async function applyJournalChoice(store: Store, userId: string, keptFrom: number, now: number): Promise<void> {
  const user = await getUser(store, userId);
  for (const table of JOURNAL_TABLES) {
    if (!user?.keepsJournal) await store.removeWhere(table, userId, { keptFrom: { lte: keptFrom } });
    await updateExpiries(store, table, userId, now);
  }
  await updateVisitsOutOfHours(store, userId, now);
  await updateReplacedStays(store, userId, keptFrom, now);
}

/** Removes the history from before `keptFrom`, and sets the expiry of the rest. */
export async function applyHistoryPeriod(store: Store, userId: string, keptFrom: number, now: number): Promise<void> {
  for (const table of HISTORY_TABLES) await store.removeWhere(table, userId, { keptFrom: { lte: keptFrom } });
  // A newer chunk or dead letter can still hold some older fixes.
  await eraseFixes(store, userId, { from: 0, to: keptFrom });
  await applyJournalChoice(store, userId, keptFrom, now);
  for (const table of HISTORY_TABLES) await updateExpiries(store, table, userId, now);
}
