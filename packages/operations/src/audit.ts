import { randomUUID } from 'node:crypto';
import type { Platform } from '@sojourn/platform';
import { EVERYONE, type Store, SYSTEM, sortableTime } from '@sojourn/store';
import { retained } from '@sojourn/tracking';
import { type Reveal, reveals } from './tables.ts';

const KEPT_DAYS = 365;

/** Notes that an operator asked to see coordinates or place names. Await it before showing any. */
export async function recordReveal(
  { store, log, clock }: Pick<Platform, 'store' | 'log' | 'clock'>,
  asked: Pick<Reveal, 'tool' | 'userId' | 'adminId'>,
): Promise<void> {
  const now = clock.now();
  const reveal: Reveal = { id: `${sortableTime(now)}-${randomUUID()}`, ...asked, ...retained(now, KEPT_DAYS) };
  await store.put(reveals, asked.userId ?? SYSTEM, reveal.id, reveal);
  log.warn(asked, 'An operator asked to see coordinates or place names');
}

/** The newest first. */
export function listReveals(store: Store, limit: number): Promise<Reveal[]> {
  return store.values(reveals, EVERYONE, { orderBy: 'expiresAt', descending: true, limit });
}
