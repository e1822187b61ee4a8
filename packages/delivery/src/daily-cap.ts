import { DAY } from '@sojourn/core/time';
import type { InTransaction, Platform } from '@sojourn/platform';
import { dailyCounts } from './tables.ts';

/**
 * Counts `key` against the last 24 hours of the user's `counter`, and says whether it fits. A key counts once. Call it in
 * the transaction that stores what it counts.
 */
export async function fitsDailyCap(
  { store, clock }: InTransaction<Pick<Platform, 'store' | 'clock'>>,
  userId: string,
  { counter, key, cap }: { counter: string; key: string; cap: number },
): Promise<boolean> {
  const now = clock.now();
  const counted = await store.update(dailyCounts, userId, counter, (found) => {
    const countedAt = found?.countedAt ?? {};
    const recent = Object.entries(countedAt).filter(([, at]) => at > now - DAY);
    if (key in countedAt || recent.length >= cap) return undefined;
    return { countedAt: { ...Object.fromEntries(recent), [key]: now } };
  });
  return counted !== undefined && key in counted.countedAt;
}
