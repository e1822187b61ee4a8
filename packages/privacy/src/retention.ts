import { capsOf } from '@sojourn/accounts/users/caps';
import type { User } from '@sojourn/accounts/users/tables';
import { changeUser } from '@sojourn/accounts/users/users';
import { DAY, HOUR } from '@sojourn/core/time/time';
import { unopenedMessages } from '@sojourn/devices/phones/tables';
import type { Platform } from '@sojourn/operations/open';
import { deadLetters } from '@sojourn/operations/tables';
import { expiryClock } from '@sojourn/platform/expiry-clock';
import { InputError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store/store';
import type { Table } from '@sojourn/store/table';
import { amendTrack } from '@sojourn/tracking/amend';
import {
  dismissedSpots,
  fixChunks,
  nearMisses,
  type Retained,
  retained,
  stays,
} from '@sojourn/tracking/history/tables';
import { forgetLog } from '@sojourn/tracking/log/sealing';
import { wakeAfterChange } from '@sojourn/tracking/wake';
import { dropHistory } from './erasure.ts';

/** A chunk holds an hour of fixes and expires with its last, and maintenance comes round within the hour after. */
export const STORE_LAG_MS = 2 * HOUR;

/** The log's entries all expire at one age, so it takes only those who keep history for as long as it does. */
export function isLogged({ queue }: Platform, { historyDays }: User): boolean {
  return historyDays * DAY >= queue.log.retentionMs;
}

async function restamp<T extends Retained>(
  store: Store,
  table: Table<T>,
  userId: string,
  expiry: (row: T) => number,
  now: number,
): Promise<void> {
  for await (const rows of store.pages(table, userId)) {
    const changes = rows.map(({ owner, id, version, value }) => {
      const expiresAt = expiry(value);
      // What had already expired stays gone, even where the user now keeps more.
      const gone = Math.min(expiresAt, value.expiresAt) <= now;
      return { owner, id, expect: version, value: gone ? null : { ...value, expiresAt } };
    });
    await store.write(table, changes);
  }
}

/** Changes how long the user's history is kept, for what is already stored as well. */
export async function setHistoryDays(platform: Platform, before: User, historyDays: number): Promise<User> {
  const { store } = platform;
  const most = capsOf(before).historyDays;
  if (historyDays > most) throw new InputError(`days: can be at most ${most}`, { field: 'days' });
  const user = await changeUser(store, before.id, (current) => ({ ...current, historyDays }));
  const expiry = ({ keptFrom }: Retained): number =>
    historyDays === 0 ? 0 : retained(keptFrom, historyDays).expiresAt;
  const now = await expiryClock(store)();
  await amendTrack(platform, user, (track) => {
    const keptFrom = historyDays === 0 ? Number.POSITIVE_INFINITY : now - historyDays * DAY;
    dropHistory(track, { from: Number.NEGATIVE_INFINITY, to: keptFrom });
    if (historyDays <= before.historyDays) forgetLog(track);
  });
  await restamp(store, fixChunks, user.id, expiry, now);
  await restamp(store, nearMisses, user.id, expiry, now);
  await restamp(store, stays, user.id, expiry, now);
  await restamp(store, dismissedSpots, user.id, expiry, now);
  await restamp(store, unopenedMessages, user.id, expiry, now);
  await restamp(store, deadLetters, user.id, (letter) => Math.min(letter.expiresAt, expiry(letter)), now);
  await wakeAfterChange(platform, user.id);
  return user;
}
