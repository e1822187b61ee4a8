import type { User } from '@sojourn/accounts';
import { isOpenQuestion } from '@sojourn/checkins';
import { type FoundVisit, isSameStay, timeAt } from '@sojourn/core/analysis';
import { formatMoment, type NearMiss } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { type VisitRecord, visits } from '@sojourn/journal';
import type { StoreAndClock } from '@sojourn/platform';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { nearMisses } from '@sojourn/tracking';
import { visitsMatching } from '../visits/filter.ts';

function outcomeOf(visit: VisitRecord, now: number): string {
  if (visit.origin === 'imported') return 'came from an import, so it was sent nowhere';
  if (visit.status === 'declined') return 'was not checked in, because you answered no';
  if (isOpenQuestion(visit, now)) return 'is waiting for your yes';
  if (visit.number === null && visit.status === 'checked-in') {
    return 'was not checked in, because this place was added or changed afterwards';
  }
  if (visit.number === null) return 'was not checked in, because the question expired unanswered';
  const how = visit.origin === 'manual' ? ', made by hand' : '';
  return `is check-in ${visit.number}${how}${visit.logOnly ? ', recorded for you alone' : ''}`;
}

/** Why a visit that today's rules find was not recorded. `missed` are the near misses made at the time. */
function describeUnrecorded(place: Place, visit: FoundVisit, missed: NearMiss[]): string {
  const cause = missed.some((miss) => miss.reason === 'cooldown' && isSameStay(miss, timeAt(visit)))
    ? 'at the time it fell within the cooldown, which has since been shortened or lifted'
    : 'this place or a neighbour was added or changed afterwards';
  return `Nothing is recorded for the visit of ${formatMoment(visit.arrivedAt, place.timeZone)}, though: ${cause}.`;
}

/** What was really recorded at the time, which differs from what today's rules find where the place has changed. */
export async function describeRecorded(
  { store, clock }: StoreAndClock,
  user: User,
  place: Place,
  range: TimeRange,
  unrecorded: FoundVisit[],
): Promise<string[]> {
  if (place.mode === 'private') return [];
  const where = {
    ...visitsMatching({ ...range, placeId: place.id }, clock.now()),
    origin: { ne: 'trial' },
    unannounced: null,
  };
  const recorded = await mapInSlices(
    user.id,
    await store.values(visits, user.id, { where, orderBy: 'arrivedAt' }),
    (visit) =>
      `The visit recorded on ${formatMoment(visit.arrivedAt, place.timeZone)} ${outcomeOf(visit, clock.now())}.`,
  );
  const [first] = unrecorded;
  if (!first) return recorded;
  const missed = await store.values(nearMisses, user.id, {
    where: { placeId: place.id, from: { lt: range.to }, to: { gte: first.arrivedAt } },
    orderBy: 'from',
  });
  return recorded.concat(await mapInSlices(user.id, unrecorded, (visit) => describeUnrecorded(place, visit, missed)));
}
