import type { User } from '@sojourn/accounts';
import { getUser } from '@sojourn/accounts';
import type { KeptFix } from '@sojourn/core/detection';
import { DAY } from '@sojourn/core/time';
import type { Delivery } from '@sojourn/delivery';
import { deliveries, readVisitDeliveries } from '@sojourn/delivery';
import type { VisitRecord } from '@sojourn/journal';
import { requireVisibleVisit, visits } from '@sojourn/journal';
import type { StoreAndClock } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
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

/** A person's check-in goes out through their group. */
async function findDeliveries(store: Store, { id, person }: User, checkinId: string): Promise<Delivery[]> {
  if (!person) return readVisitDeliveries(store, id, checkinId);
  const found: Delivery[] = [];
  for await (const rows of store.pages(deliveries, person.groupId, { where: { memberId: id } })) {
    found.push(...rows.map(({ value }) => value).filter(({ post }) => post.checkIn?.id === checkinId));
  }
  return found;
}

export async function latestCheckinId(store: Store, userId: string): Promise<string> {
  const [latest] = await store.list(visits, userId, { orderBy: 'number', descending: true, limit: 1 });
  if (!latest) throw new NotFoundError('check-in');
  return latest.id;
}

/** Gathers a check-in's path from the store, so that it works long after the log has moved on. */
export async function traceCheckin(context: StoreAndClock, checkinId: string): Promise<CheckinTrace> {
  const { store } = context;
  const [userId = ''] = checkinId.split('-');
  const user = await getUser(store, userId);
  if (!user) throw new NotFoundError('check-in');
  const visit = await requireVisibleVisit(store, user, checkinId);
  const [fixes, sent] = await Promise.all([
    visit.origin === 'detected' ? findFixes(context, user, visit) : {},
    findDeliveries(store, user, checkinId),
  ]);
  return { userId, visit, ...fixes, deliveries: sent };
}
