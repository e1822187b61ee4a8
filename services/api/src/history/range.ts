import type { User } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import type { StoreAndClock } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { visibleFixBatches } from '@sojourn/tracking';
import { z } from 'zod';
import { timeIn } from '../http/schemas.ts';

/** Two weeks at a fix every two seconds. The decision runs over them in about a second. */
export const MOST_FIXES = 600_000;

export const timeRange = z.strictObject({ from: timeIn, to: timeIn });

export function checkedRange({ from, to }: TimeRange): TimeRange {
  if (to <= from) throw new InputError('to: must be after "from"', { field: 'to' });
  return { from, to };
}

/** The kept fixes of a range, for work that needs them all in memory. */
export function readBoundedHistory(context: StoreAndClock, user: User, range: TimeRange): Promise<KeptFix[]> {
  return collectBounded(visibleFixBatches(context, user, range));
}

export async function collectBounded(batches: AsyncIterable<KeptFix[]>): Promise<KeptFix[]> {
  let fixes: KeptFix[] = [];
  for await (const batch of batches) {
    fixes = fixes.concat(batch);
    if (fixes.length <= MOST_FIXES) continue;
    throw new InputError(`from: that time holds over ${MOST_FIXES} fixes. Choose a later start.`, { field: 'from' });
  }
  return fixes;
}
