import type { Platform } from '@sojourn/platform';
import type { Store } from '@sojourn/store';
import { openRecord } from './records.ts';
import { sessions } from './tables.ts';

type Session = {
  id: string;
  createdAt: number;
  updatedAt: number;
  ipAddress?: string;
  userAgent?: string;
};

/** The latest first. */
export async function sessionsOf(
  { store, vault, clock }: Pick<Platform, 'store' | 'vault' | 'clock'>,
  userId: string,
): Promise<Session[]> {
  const where = { expiresAt: { gt: clock.now() } };
  const records = await store.values(sessions, userId, { where, orderBy: 'createdAt', descending: true });
  return records.map((record) => openRecord(vault, sessions, record) as Session);
}

export function endSessions(store: Store, userId: string, { except }: { except?: string } = {}): Promise<void> {
  return store.removeWhere(sessions, userId, { id: { ne: except } });
}
