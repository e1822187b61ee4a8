import type { User } from '@sojourn/accounts/users/tables';
import { isWithin, type TimeRange } from '@sojourn/core/time/time';
import { withdrawDeliveries } from '@sojourn/delivery/plan';
import { isStanding, type VisitRecord, visits } from '@sojourn/journal/tables';
import { changeVisit, timeOfVisit } from '@sojourn/journal/visits';
import type { Platform } from '@sojourn/operations/open';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store/store';
import { corrected } from './corrections.ts';
import { reviseCheckin } from './revision.ts';

interface Options {
  /** Also take down its posts. */
  undo: boolean;
}

/** Keeps the visit's time from `keptFrom` on, and nothing else. A trial took no real time. */
async function leaveStub(store: Store, userId: string, id: string, keptFrom: number): Promise<void> {
  await store.update(visits, userId, id, (visit) => {
    if (!isStanding(visit)) return undefined;
    const { from, to } = timeOfVisit(visit, Date.now());
    const time = { from: Math.max(from, keptFrom), to: Math.max(to, keptFrom) };
    return { id, status: 'deleted' as const, ...(visit.origin !== 'trial' && time) };
  });
}

async function remove(platform: Platform, userId: string, id: string, options: Options, keptFrom = 0): Promise<void> {
  // Before, so that a crash loses no take-down. After, for a delivery that was being planned meanwhile.
  await withdrawDeliveries(platform, userId, id, options);
  await leaveStub(platform.store, userId, id, keptFrom);
  await withdrawDeliveries(platform, userId, id, options);
}

/** Safe to repeat, so that a request which failed halfway can be sent again. The number is never used again. */
export async function deleteVisit(platform: Platform, user: User, id: string, options: Options): Promise<void> {
  const visit = await platform.store.get(visits, user.id, id);
  if (!visit) throw new NotFoundError('check-in');
  if (isStanding(visit)) await reviseCheckin(platform, user, visit);
  await remove(platform, user.id, id, options);
}

/** Deletes the visits that began in the range, and gives their count. One that only ended in it loses its end. */
export async function eraseVisits(platform: Platform, user: User, range: TimeRange, options: Options): Promise<number> {
  const { store } = platform;
  let deleted = 0;
  const erase = async (visit: VisitRecord): Promise<void> => {
    if (isWithin(visit.arrivedAt, range)) {
      // The erasure itself keeps the visit from coming back, so its times within the range can go.
      await remove(platform, user.id, visit.id, options, range.to);
      deleted++;
    } else if (visit.leftAt !== null && isWithin(visit.leftAt, range)) {
      await changeVisit(store, user.id, visit.id, (earlier) => ({
        ...corrected(earlier, { leftAt: range.from }),
        leftUncertain: true,
      }));
    }
  };
  for await (const rows of store.pages(visits, user.id, { order: 'arrival', to: range.to })) {
    await Promise.all(rows.map(({ value }) => isStanding(value) && erase(value)));
  }
  return deleted;
}
