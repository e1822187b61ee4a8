import type { Transaction } from '@sojourn/store';
import { dismissNotice } from './notices.ts';
import { NOTICE_KINDS, type Notice, notices } from './tables.ts';

/** Call once a fault of a phone or polled source is over. */
export async function dismissDeviceNotices(
  transaction: Transaction,
  userId: string,
  deviceId: string,
  kinds: readonly Notice['kind'][] = NOTICE_KINDS,
): Promise<void> {
  const query = { where: { deviceId, dismissed: null }, orderBy: 'createdAt' } as const;
  for (const notice of await transaction.valuesWithUnsaved(notices, userId, query))
    if (notice.deviceId === deviceId && kinds.includes(notice.kind))
      await dismissNotice(transaction, userId, notice.id);
}
