import { getUser } from '@sojourn/accounts';
import type { TimeRange } from '@sojourn/core/time';
import { unopenedMessages } from '@sojourn/devices';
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
  nearMisses,
  retained,
  stays,
} from '@sojourn/tracking';

const ROWS_A_TRANSACTION = 200;
const RETAINED_TABLES = [
  fixChunks,
  nearMisses,
  stays,
  dismissedSpots,
  unopenedMessages,
  deadLetters,
] as Table<Retained>[];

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

export async function eraseHistoryBefore(store: Store, userId: string, time: number): Promise<void> {
  for (const table of RETAINED_TABLES) await store.removeWhere(table, userId, { keptFrom: { lte: time } });
  // A newer chunk or dead letter can still hold some older fixes.
  await eraseFixes(store, userId, { from: 0, to: time });
}

/** Null where the row must go. */
function withExpiry(table: Table<Retained>, row: Retained, historyDays: number, now: number): Retained | null {
  const wanted = historyDays === 0 ? 0 : retained(row.keptFrom, historyDays).expiresAt;
  // What had already expired stays gone, even where the user now keeps more. Dead letters never last longer.
  const earlier = Math.min(wanted, row.expiresAt);
  return earlier <= now ? null : { ...row, expiresAt: table.name === deadLetters.name ? earlier : wanted };
}

/** Each transaction reads the history period anew, so a slow run cannot undo a later change of it. */
export async function updateExpiries(store: Store, userId: string, now: number): Promise<void> {
  for (const table of RETAINED_TABLES) {
    for await (const rows of store.pages(table, userId, { limit: ROWS_A_TRANSACTION })) {
      await store.transaction(async (transaction) => {
        const user = await getUser(transaction, userId);
        const change = (row?: Retained): Retained | null | undefined =>
          row && user && withExpiry(table, row, user.historyDays, now);
        await allFinished(rows.map(({ id }) => transaction.update(table, userId, id, change)));
      });
    }
  }
}
