import type { Vault } from '@sojourn/runtime/vault';
import type { Database, Transaction } from '@sojourn/store';
import { owners, SYSTEM } from '@sojourn/store';
import { rowConverter } from './convert.ts';
import type { NewRow, OldRow } from './rows.ts';
import type { IdentityClaims } from './sign-in.ts';

/** Gives the rows of the tables that `isWanted` picks, in batches small enough for one transaction each. */
export type OldRowSource = (isWanted: (table: string) => boolean) => AsyncIterable<OldRow[]>;

export interface LoadOptions {
  vault: Vault | undefined;
  /** Runs first in each transaction, and throws to stop the loading. */
  guard?(transaction: Transaction): Promise<void>;
}

/** Converts format 1 rows and stores them. Accounts that were being deleted are left out. Safe to repeat. */
export async function loadOldRows(database: Database, source: OldRowSource, options: LoadOptions): Promise<void> {
  const claims: IdentityClaims = new Map();
  for await (const rows of source((table) => table === 'identities')) {
    for (const { id, value } of rows as OldRow<{ userId: string }>[]) claims.set(id, value.userId);
  }
  const convert = rowConverter(database.tables, options.vault, claims);

  async function store(rows: NewRow[]): Promise<void> {
    await database.transaction(async (transaction) => {
      await options.guard?.(transaction);
      for (const { table, owner, id, value } of rows) await transaction.put(table, owner, id, value);
    });
  }

  async function copy(isWanted: (table: string) => boolean, isKept: (userId: string) => boolean): Promise<void> {
    // The next batch is read and converted while this one is written.
    let writing = Promise.resolve();
    try {
      for await (const batch of source(isWanted)) {
        const isOwned = ({ owner }: { owner: string }): boolean => owner === SYSTEM || isKept(owner);
        const rows = batch.filter(isOwned).flatMap(convert).filter(isOwned);
        await writing;
        writing = store(rows);
        writing.catch(() => {});
      }
    } finally {
      await writing;
    }
  }

  const deleted = new Set<string>();
  for await (const rows of source((table) => table === 'tombstones')) for (const { id } of rows) deleted.add(id);
  await copy(
    (table) => table === 'users',
    (userId) => !deleted.has(userId),
  );
  const live = new Set<string>();
  for await (const rows of database.pages(owners, SYSTEM)) for (const { id } of rows) live.add(id);
  await copy(
    (table) => table !== 'users',
    (userId) => live.has(userId),
  );
}
