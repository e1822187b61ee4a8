import { getUser, type User } from '@sojourn/accounts';
import { visits } from '@sojourn/journal';
import { allFinished } from '@sojourn/runtime/promises';
import { EVERYONE, type Store, type Table } from '@sojourn/store';
import { keepsStays, type StoredStay, stayRetention, stays } from '@sojourn/tracking';

const ROWS_AT_ONCE = 200;

/** The rows that hold the stays which an import replaced. They last longer than those stays may. */
type Holders = Table<Pick<StoredStay, 'replaced'>, 'replacedUntil'>;
const HOLDERS = [visits, stays] as Holders[];

/** Those that the user still keeps, each with the expiry that their settings now give it. */
function stillKept(
  replaced: StoredStay[] | undefined,
  user: User,
  keptFrom: number,
  now: number,
): StoredStay[] | undefined {
  const kept = replaced?.flatMap((stay) => {
    const { expiresAt } = stayRetention(user, stay.keptFrom);
    const isWanted = user.keepsJournal || (keepsStays(user) && stay.keptFrom > keptFrom);
    if (!isWanted || Math.min(expiresAt, stay.expiresAt) <= now) return [];
    return { ...stay, expiresAt, replaced: stillKept(stay.replaced, user, keptFrom, now) };
  });
  return kept?.length ? kept : undefined;
}

function update(
  store: Store,
  table: Holders,
  userId: string,
  ids: string[],
  keptFrom: number,
  now: number,
): Promise<void> {
  return store.transaction(async (transaction) => {
    const user = await getUser(transaction, userId);
    await allFinished(
      ids.map((id) =>
        transaction.update(
          table,
          userId,
          id,
          (row) => row && { ...row, replaced: user && stillKept(row.replaced, user, keptFrom, now) },
        ),
      ),
    );
  });
}

/** What `applyJournalChoice` does for the user's other stays. */
export async function updateReplacedStays(store: Store, userId: string, keptFrom: number, now: number): Promise<void> {
  for (const table of HOLDERS) {
    for await (const rows of store.pages(table, userId, {
      where: { replacedUntil: { ne: null } },
      limit: ROWS_AT_ONCE,
    })) {
      await update(
        store,
        table,
        userId,
        rows.map(({ id }) => id),
        keptFrom,
        now,
      );
    }
  }
}

/** For maintenance. Says whether more may be waiting. */
export async function expireReplacedStays(store: Store, now: number): Promise<boolean> {
  const query = { where: { replacedUntil: { lte: now } }, orderBy: 'replacedUntil', limit: ROWS_AT_ONCE } as const;
  let hasMore = false;
  for (const table of HOLDERS) {
    const due = await store.list(table, EVERYONE, query);
    await allFinished(due.map(({ owner, id }) => update(store, table, owner, [id], -Infinity, now)));
    hasMore ||= due.length === ROWS_AT_ONCE;
  }
  return hasMore;
}
