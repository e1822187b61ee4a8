import { type Shape, shapesOverlap } from '@sojourn/core/geo';
import { isWithin, type TimeRange } from '@sojourn/core/time';
import { withdrawCheckIn, withdrawEvent } from '@sojourn/delivery';
import { checkInsDuring, type GroupCheckIn, groupCheckIns, groupsOf } from '@sojourn/groups';
import { deletedVisits, timeOfVisit, type VisitRecord } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { type InTransaction, inTransaction, type Platform } from '@sojourn/platform';
import { chunksOf } from '@sojourn/runtime/collections';
import { trackForUpdate } from '@sojourn/tracking';
import { visitsWithin } from '../edits/editing.ts';

const CHECK_INS_A_TRANSACTION = 100;

function timeOf({ arrivedAt, leftAt }: GroupCheckIn, now: number): TimeRange {
  return { from: arrivedAt, to: leftAt ?? Math.max(now, arrivedAt) };
}

async function shapeOf(
  { store }: InTransaction,
  ownerId: string,
  { id, lat, lon }: VisitRecord['place'],
): Promise<Shape> {
  return (await store.get(places, ownerId, id)) ?? { lat, lon, radius: 1 };
}

/** Whether a visit at another place is the member's only record of what the group was told: its place took the visit. */
async function standsFor(
  transaction: InTransaction,
  groupId: string,
  visit: VisitRecord,
  checkIn: GroupCheckIn,
): Promise<boolean> {
  const { userId, place } = checkIn;
  const now = transaction.clock.now();
  const [own, told] = [timeOfVisit(visit, now), timeOf(checkIn, now)];
  const commonMs = Math.min(own.to, told.to) - Math.max(own.from, told.from);
  if (2 * commonMs < told.to - told.from) return false;
  if ((await visitsWithin(transaction, userId, place.id, told)).length > 0) return false;
  return shapesOverlap(await shapeOf(transaction, userId, visit.place), await shapeOf(transaction, groupId, place));
}

/**
 * Takes a member's check-in out of their groups' lists, as they have deleted it or moved it to the place `movedTo`. No
 * departure follows, and no rerun brings it back.
 */
export async function withdrawFromGroups(
  transaction: InTransaction,
  userId: string,
  visit: VisitRecord,
  movedTo?: string,
): Promise<void> {
  if (visit.origin === 'trial' || visit.status !== 'checked-in') return;
  const { store, clock } = transaction;
  for (const { group } of await groupsOf(store, userId)) {
    const shared = (await trackForUpdate(transaction, userId)).groups?.[group.id];
    for (const checkIn of await checkInsDuring(store, group.id, userId, timeOfVisit(visit, clock.now()))) {
      const { id, place, arrivedAt } = checkIn;
      if (place.id === movedTo) continue;
      if (place.id !== visit.place.id && !(await standsFor(transaction, group.id, visit, checkIn))) continue;
      await withdrawCheckIn(transaction, group.id, checkIn);
      await store.put(deletedVisits, userId, id, { id, ...timeOf(checkIn, clock.now()) });
      if (shared) shared.open = shared.open.filter((open) => open.placeId !== place.id || open.arrivedAt !== arrivedAt);
    }
  }
}

/** Does to a member's check-ins in their groups what an erasure does to their own. */
export async function eraseFromGroups(platform: Platform, userId: string, range: TimeRange): Promise<void> {
  for (const { group } of await groupsOf(platform.store, userId)) {
    const found = await platform.store.transaction((store) => checkInsDuring(store, group.id, userId, range));
    for (const some of chunksOf(found, CHECK_INS_A_TRANSACTION)) {
      await inTransaction(platform, async (transaction) => {
        const { store } = transaction;
        for (const checkIn of some) {
          if (isWithin(checkIn.arrivedAt, range)) await withdrawCheckIn(transaction, group.id, checkIn);
          else if (checkIn.leftAt !== null && isWithin(checkIn.leftAt, range)) {
            const end = { leftAt: range.from, leftUncertain: true };
            await store.update(groupCheckIns, group.id, checkIn.id, (told) => told && { ...told, ...end });
            await withdrawEvent(transaction, group.id, checkIn.id, 'departure');
          }
        }
      });
    }
  }
}
