import { FOR_GOOD_DAYS } from '@sojourn/core/time';
import { ConflictError } from '@sojourn/runtime/errors';
import type { AnyTable, Store } from '@sojourn/store';
import type { Caps, User } from './tables.ts';

export const DEFAULT_CAPS: Caps = { places: 10_000, devices: 50, destinations: 50, historyDays: 3650 };

export function capsOf(user: User): Caps {
  return { ...DEFAULT_CAPS, ...user.caps };
}

/** A user can choose any period up to `mostDays`, or else `forGoodDays`, which an operator's shorter cap rules out. */
export function historyLimits(user: User): { mostDays: number; forGoodDays: number | null } {
  const isCapped = (user.caps?.historyDays ?? FOR_GOOD_DAYS) < FOR_GOOD_DAYS;
  return { mostDays: capsOf(user).historyDays, forGoodDays: isCapped ? null : FOR_GOOD_DAYS };
}

/** Call before adding rows. Requests that race can pass a cap by a few, which does no harm. */
export async function requireRoom(
  store: Store,
  user: User,
  { what, table, adding = 1 }: { what: keyof Caps; table: AnyTable; adding?: number },
): Promise<void> {
  const cap = capsOf(user)[what];
  if ((await store.count(table, user.id)) + adding <= cap) return;
  throw new ConflictError(`An account can hold ${cap} ${what}. Delete some, or ask the operator for more.`);
}
