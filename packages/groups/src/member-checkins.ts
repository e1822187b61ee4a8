import type { TimeRange } from '@sojourn/core/time';
import type { Transaction } from '@sojourn/store';
import { type GroupCheckIn, groupCheckIns, groupEvents } from './tables.ts';

/** A member's check-ins in a group that share some time with the range, whether or not they have been published. */
export async function checkInsDuring(
  store: Transaction,
  groupId: string,
  userId: string,
  { from, to }: TimeRange,
): Promise<GroupCheckIn[]> {
  // These are read first, or one that is being published could be missed.
  const waiting = await store.valuesWithUnsaved(groupEvents, groupId, { where: { userId, sequence: null } });
  const where = { userId, arrivedAt: { lte: to }, or: [{ leftAt: null }, { leftAt: { gte: from } }] };
  const published = await store.values(groupCheckIns, groupId, { where, orderBy: 'arrivedAt' });
  const known = new Map<string, GroupCheckIn>();
  for (const checkIn of [...published, ...waiting.flatMap(({ news }) => ('checkIn' in news ? news.checkIn : []))]) {
    if ((known.get(checkIn.id)?.leftAt ?? null) === null) known.set(checkIn.id, checkIn);
  }
  return [...known.values()].filter(({ arrivedAt, leftAt }) => arrivedAt <= to && (leftAt ?? Infinity) >= from);
}
