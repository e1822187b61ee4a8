import { batched } from '@sojourn/runtime/batched';
import { groupBy } from '@sojourn/runtime/collections';
import { memoize } from '@sojourn/runtime/memoize';
import type { Rejection, StoreAdapter, StoredRow, Write } from './port.ts';
import { type AnyTable, type Key, keyText } from './table.ts';

const MOST_A_CALL = 1000;

/** Merges the calls that are made at the same time into one round trip. Results line up with arguments. */
export interface Batcher {
  adapter: StoreAdapter;
  read(table: AnyTable): (keys: Key[]) => Promise<(StoredRow | undefined)[]>;
  readOwned(table: AnyTable): (owners: string[]) => Promise<StoredRow[][]>;
  commit(transactions: Write[][]): Promise<(Rejection | undefined)[]>;
}

export function batcherOf(adapter: StoreAdapter): Batcher {
  return {
    adapter,
    read: memoize((table) =>
      batched(async (keys: Key[]) => {
        const found = new Map((await adapter.read(table, keys)).map((row) => [keyText(row), row]));
        return keys.map((key) => found.get(keyText(key)));
      }, MOST_A_CALL),
    ),
    readOwned: memoize((table) =>
      batched(async (owners: string[]) => {
        const found = groupBy(await adapter.readOwned(table, [...new Set(owners)]), ({ owner }) => owner);
        return owners.map((owner) => found.get(owner) ?? []);
      }, MOST_A_CALL),
    ),
    commit: batched((transactions: Write[][]) => adapter.commit(transactions), MOST_A_CALL),
  };
}
