import type { User } from '@sojourn/accounts';
import type { Place } from '@sojourn/core/geo';
import { planDeliveries } from '@sojourn/delivery';
import { placeSummary, requireVisit, type VisitRecord, visits } from '@sojourn/journal';
import { inTransaction, type Platform } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { reviseCheckin } from './revision.ts';

export interface Correction {
  place?: Place;
  arrivedAt?: number;
  leftAt?: number;
}

export function refusePrivatePlace({ mode }: Place): void {
  if (mode === 'private') throw new InputError('placeId: a private place has no check-ins', { field: 'placeId' });
}

export function refuseBackwardVisit({ arrivedAt, leftAt }: Pick<VisitRecord, 'arrivedAt' | 'leftAt'>): void {
  if (leftAt !== null && leftAt < arrivedAt) throw new InputError('leftAt: is before the arrival', { field: 'leftAt' });
}

export function corrected(visit: VisitRecord, { place, arrivedAt, leftAt }: Correction): VisitRecord {
  const given = (['place', 'arrivedAt', 'leftAt'] as const).filter((field) => ({ place, arrivedAt, leftAt })[field]);
  const after: VisitRecord = {
    ...visit,
    ...(place && { place: placeSummary(place), logOnly: visit.logOnly || place.mode === 'log' }),
    ...(arrivedAt !== undefined && { arrivedAt }),
    ...(leftAt !== undefined && { leftAt, leftUncertain: false }),
    corrected: [...new Set([...(visit.corrected ?? []), ...given])],
  };
  refuseBackwardVisit(after);
  return after;
}

/** The visit keeps its id and number, so fixes that are processed again cannot recreate the uncorrected visit. */
export async function correctVisit(
  platform: Platform,
  user: User,
  visitId: string,
  correction: Correction,
): Promise<VisitRecord> {
  if (correction.place) refusePrivatePlace(correction.place);
  return inTransaction(platform, async (transaction) => {
    const before = await requireVisit(transaction.store, user.id, visitId);
    const visit = corrected(before, correction);
    await transaction.store.put(visits, user.id, visitId, visit);
    if (visit.status === 'checked-in') await planDeliveries(transaction, user, visit, 'correction');
    await reviseCheckin(transaction, user, before, visit);
    return visit;
  });
}
