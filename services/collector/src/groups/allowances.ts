import { type Group, groupCaps } from '@sojourn/groups';
import type { Platform } from '@sojourn/platform';
import { memoize } from '@sojourn/runtime/memoize';
import { LRUCache } from 'lru-cache';
import { Allowance } from '../push/allowance.ts';

const MAX_CACHED = 100_000;

const cacheOf = memoize(
  (_platform: Platform) => new LRUCache<string, Allowance>({ maxSize: MAX_CACHED, sizeCalculation: () => 1 }),
);

/**
 * What a group's fixes count against, whether a key or a person's phone sends them. The default rate is that of the
 * owner who answers for the sender as well as the group's, so neither more groups nor more keys multiply it.
 */
export function groupAllowances(platform: Platform, group: Group, ownerId: string): [Allowance, ...Allowance[]] {
  const { rate } = groupCaps(platform.config, group);
  const allowanceOf = (id: string): Allowance => {
    // A changed cap starts afresh.
    const key = `${id} ${rate}`;
    const allowance = cacheOf(platform).get(key) ?? new Allowance(rate);
    cacheOf(platform).set(key, allowance);
    return allowance;
  };
  return group.caps?.rate === undefined ? [allowanceOf(ownerId), allowanceOf(group.id)] : [allowanceOf(group.id)];
}
