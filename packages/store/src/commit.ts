import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError, NotFoundError } from '@sojourn/runtime/errors';
import type { Batcher } from './batcher.ts';
import type { Expectation, Write } from './port.ts';
import { owners } from './store.ts';
import { type AnyTable, type Key, SYSTEM } from './table.ts';

/** A write would have given two rows the same value in a unique index. */
export class DuplicateError extends ConflictError {}

/** Random, so that a row removed and made again never has a version that someone still holds. */
export function newVersion(): number {
  return Math.floor(Math.random() * 2 ** 52);
}

/** Waits a random time, up to twice as long with each try, so that writers who collided do not meet again. */
export function backOff(tries: number, longestMs: number): Promise<void> {
  return sleep(Math.random() * Math.min(2 ** tries, longestMs));
}

export function writeOf(
  table: AnyTable,
  { owner, id }: Key,
  expect: Expectation,
  version: number,
  value: unknown,
): Write {
  if (value === null) return { table, owner, id, expect, action: 'remove' };
  return { table, owner, id, expect, action: 'save', version, value };
}

function ownerLocks(writes: Write[]): Write[] {
  const adding = writes.filter(({ action, expect }) => action === 'save' && typeof expect !== 'number');
  const ids = new Set(adding.map(({ owner }) => owner));
  ids.delete(SYSTEM);
  for (const { table, id } of adding) if (table === owners) ids.delete(id);
  return Array.from(ids, (id) => ({ table: owners, owner: SYSTEM, id, expect: 'any', action: 'lock' }));
}

/** Writes all or nothing. False where a row was not as expected. */
export async function commit(batcher: Batcher, writes: Write[]): Promise<boolean> {
  const [rejection] = await batcher.commit([[...writes, ...ownerLocks(writes)]]);
  if (!rejection) return true;
  if ('error' in rejection) throw rejection.error;
  if ('duplicate' in rejection) throw new DuplicateError('That exists already.');
  if (rejection.unmet.action === 'lock') throw new NotFoundError('account');
  return false;
}
