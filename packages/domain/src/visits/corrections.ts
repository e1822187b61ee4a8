import type { Place } from '@sojourn/core/place';
import { isWithin, type TimeRange } from '@sojourn/core/time';
import { InputError, NotFoundError } from '@sojourn/runtime/errors';
import { planDeliveries, withdrawDeliveries } from '../deliveries/plan.ts';
import type { Platform } from '../platform.ts';
import type { User } from '../users/tables.ts';
import { isStanding, type VisitRecord, visits } from './tables.ts';
import { changeVisit, placeSummary } from './visits.ts';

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

function corrected(visit: VisitRecord, { place, arrivedAt, leftAt }: Correction): VisitRecord {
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

/** The visit keeps its id and number, which is why nothing that is processed again can undo the correction. */
export async function correctVisit(
  platform: Platform,
  user: User,
  visitId: string,
  correction: Correction,
): Promise<VisitRecord> {
  if (correction.place) refusePrivatePlace(correction.place);
  const visit = await changeVisit(platform.store, user.id, visitId, (before) => corrected(before, correction));
  if (!visit) throw new NotFoundError('check-in');
  if (visit.status === 'checked-in') await planDeliveries(platform, user, visit, 'correction');
  return visit;
}

/** Safe to repeat, so that a request which failed halfway can be sent again. The number is never used again. */
export async function deleteVisit(
  platform: Platform,
  userId: string,
  id: string,
  options: { undo: boolean },
): Promise<void> {
  const stub = await platform.store.update(visits, userId, id, (visit) => visit && { id, status: 'deleted' as const });
  if (!stub) throw new NotFoundError('check-in');
  await withdrawDeliveries(platform, userId, id, options);
}

/** Deletes the visits that began in the range, and gives their count. One that only ended in it loses its end. */
export async function eraseVisits(
  platform: Platform,
  user: User,
  range: TimeRange,
  options: { undo: boolean },
): Promise<number> {
  let deleted = 0;
  const erase = async (visit: VisitRecord): Promise<void> => {
    if (isWithin(visit.arrivedAt, range)) {
      await deleteVisit(platform, user.id, visit.id, options);
      deleted++;
    } else if (visit.leftAt !== null && isWithin(visit.leftAt, range)) {
      await changeVisit(platform.store, user.id, visit.id, (earlier) => ({
        ...corrected(earlier, { leftAt: range.from }),
        leftUncertain: true,
      }));
    }
  };
  for await (const rows of platform.store.pages(visits, user.id, { order: 'arrival', to: range.to })) {
    await Promise.all(rows.map(({ value }) => isStanding(value) && erase(value)));
  }
  return deleted;
}
