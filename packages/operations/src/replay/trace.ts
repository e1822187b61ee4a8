import type { User } from '@sojourn/accounts';
import { getUser } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import { DAY } from '@sojourn/core/time';
import type { Delivery } from '@sojourn/delivery';
import { readVisitDeliveries } from '@sojourn/delivery';
import type { VisitRecord } from '@sojourn/journal';
import { requireVisibleVisit } from '@sojourn/journal';
import type { StoreAndClock } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { visibleFixBatches } from '@sojourn/tracking';

export interface CheckinTrace {
  userId: string;
  visit: VisitRecord;
  /** The fix that it arrived with, and the last before the decision. Absent where history no longer holds them. */
  firstFix?: KeptFix;
  lastFix?: KeptFix;
  deliveries: Delivery[];
}

async function findFixes(
  context: StoreAndClock,
  user: User,
  visit: VisitRecord,
): Promise<Pick<CheckinTrace, 'firstFix' | 'lastFix'>> {
  const { arrivedAt, dwellEndedAt, decidedAt, leftAt, device } = visit;
  let firstFix: KeptFix | undefined;
  let lastFix: KeptFix | undefined;
  for await (const fixes of visibleFixBatches(context, user, { from: arrivedAt, to: dwellEndedAt + DAY })) {
    for (const fix of fixes) {
      if (fix.device !== device || fix.received > decidedAt || fix.time > (leftAt ?? Infinity)) continue;
      firstFix ??= fix;
      // A batch is received at one moment, and of its fixes the one that met the dwell decided.
      if (!lastFix || fix.received > lastFix.received || lastFix.time < dwellEndedAt) lastFix = fix;
    }
  }
  return { firstFix, lastFix };
}

/** Gathers a check-in's path from the store, so that it works long after the log has moved on. */
export async function traceCheckin(context: StoreAndClock, checkinId: string): Promise<CheckinTrace> {
  const { store } = context;
  const [userId = ''] = checkinId.split('-');
  const user = await getUser(store, userId);
  if (!user) throw new NotFoundError('check-in');
  const visit = await requireVisibleVisit(store, user, checkinId);
  const [fixes, deliveries] = await Promise.all([
    visit.origin === 'detected' ? findFixes(context, user, visit) : {},
    readVisitDeliveries(store, userId, checkinId),
  ]);
  return { userId, visit, ...fixes, deliveries };
}
