import { HOUR, isWithin, type TimeRange } from '@sojourn/core/time';
import type { Transaction } from '@sojourn/store';
import { groupCheckIns } from '../tables.ts';

/** An arrival this long before the deadline counts even if they left again. An earlier one was some other errand. */
const EARLIEST_ARRIVAL_MS = 2 * HOUR;
/**
 * What is further than this from a deadline belongs to another day's. It lets a phone sleep through a night, but one
 * that died at school yesterday does not vouch for this morning.
 */
export const SAME_OCCASION_MS = 12 * HOUR;

export function occasionOf(deadline: number): TimeRange {
  return { from: deadline - EARLIEST_ARRIVAL_MS, to: deadline + SAME_OCCASION_MS };
}

/** Whether the group has heard of the arrival that an alarm says is missing. `beganAt` is the alarm's deadline. */
export async function wasArrivalTold(
  store: Transaction,
  { groupId, userId, placeId, beganAt }: { groupId: string; userId: string; placeId: string; beganAt: number },
): Promise<boolean> {
  const occasion = occasionOf(beganAt);
  const where = { userId, arrivedAt: { gte: occasion.from, lte: occasion.to } };
  const told = await store.valuesWithUnsaved(groupCheckIns, groupId, { where, orderBy: 'arrivedAt' });
  return told.some((one) => one.userId === userId && one.place.id === placeId && isWithin(one.arrivedAt, occasion));
}
