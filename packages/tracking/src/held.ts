import { chunksOf, groupBy } from '@sojourn/runtime/collections';
import { newId } from '@sojourn/runtime/tokens';
import type { Range } from '@sojourn/store/port';
import type { Change } from '@sojourn/store/store';
import { SYSTEM } from '@sojourn/store/table';
import { partitionOf } from './partitions.ts';
import type { HeldFix } from './tables.ts';

/** About 50 kB. */
const MOST_FIXES_A_ROW = 500;

export function heldRange(partition: number): Range {
  return { from: `${partition}.`, to: `${partition}/` };
}

export function heldRows(fixes: HeldFix[], partitions: number): (Change<HeldFix[]> & { partition: number })[] {
  return [...groupBy(fixes, ([userId]) => partitionOf(userId, partitions))].flatMap(([partition, group]) =>
    Array.from(chunksOf(group, MOST_FIXES_A_ROW), (value) => {
      return { partition, owner: SYSTEM, id: `${partition}.${newId()}`, expect: 'any' as const, value };
    }),
  );
}
