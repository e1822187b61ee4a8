import { groupBy } from '@sojourn/runtime/collections';
import { gathered } from '@sojourn/runtime/gather';
import type { StoreAdapter, StoredRow, Write } from './port.ts';
import { type AnyTable, type Key, keyText } from './table.ts';

const MAX_ROWS_A_CALL = 2000;
const MAX_OWNERS_A_CALL = 1000;

/** One table's keyed calls, merged so that concurrent callers share round trips. Results line up with arguments. */
export interface BulkTable {
  read(keys: Key[]): Promise<(StoredRow | undefined)[]>;
  readOwned(owners: string[]): Promise<string[]>;
  write(writes: Write[]): Promise<boolean[]>;
}

/** Writes to one row keep their order: the second goes in a later call than the first. */
async function writeInRounds(adapter: StoreAdapter, table: AnyTable, writes: Write[]): Promise<boolean[]> {
  if (new Set(writes.map(keyText)).size === writes.length) return adapter.write(table, writes);
  const seen = new Map<string, number>();
  const rounds = groupBy(writes.entries(), ([, write]) => {
    const key = keyText(write);
    const round = seen.get(key) ?? 0;
    seen.set(key, round + 1);
    return round;
  });
  const applied = new Array<boolean>(writes.length);
  for (const round of rounds.values()) {
    const results = await adapter.write(
      table,
      round.map(([, write]) => write),
    );
    for (const [i, [position]] of round.entries()) applied[position] = results[i] === true;
  }
  return applied;
}

export function bulkTable(adapter: StoreAdapter, table: AnyTable): BulkTable {
  return {
    read: gathered((keys) => adapter.read(table, keys), MAX_ROWS_A_CALL),
    readOwned: gathered((owners) => adapter.readOwned(table, owners), MAX_OWNERS_A_CALL),
    write: gathered((writes) => writeInRounds(adapter, table, writes), MAX_ROWS_A_CALL),
  };
}
