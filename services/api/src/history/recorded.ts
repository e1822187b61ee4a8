import type { User } from '@sojourn/accounts';
import { isOpenQuestion } from '@sojourn/checkins';
import type { FoundVisit } from '@sojourn/core/analysis';
import { formatMoment } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import type { TimeRange } from '@sojourn/core/time';
import { type VisitRecord, visits } from '@sojourn/journal';
import type { StoreAndClock } from '@sojourn/platform';
import { visitsMatching } from '../visits/filter.ts';

function outcomeOf(visit: VisitRecord, now: number): string {
  if (visit.origin === 'imported') return 'came from an import, so it was sent nowhere';
  if (visit.status === 'declined') return 'was not checked in, because you answered no';
  if (isOpenQuestion(visit, now)) return 'is waiting for your yes';
  if (visit.number === null) return 'was not checked in, because the question expired unanswered';
  return `is check-in ${visit.number}${visit.logOnly ? ', recorded for you alone' : ''}`;
}

/** What was really recorded at the time, which differs from what today's rules find where the place has changed. */
export async function describeRecorded(
  { store, clock }: StoreAndClock,
  user: User,
  place: Place,
  range: TimeRange,
  found: FoundVisit[],
): Promise<string[]> {
  if (place.mode === 'private') return [];
  const where = { ...visitsMatching({ ...range, placeId: place.id }, clock.now()), origin: { ne: 'trial' } };
  const sentences = (await store.values(visits, user.id, { where, orderBy: 'arrivedAt' })).map(
    (visit) =>
      `The visit recorded on ${formatMoment(visit.arrivedAt, place.timeZone)} ${outcomeOf(visit, clock.now())}.`,
  );
  if (sentences.length > 0 || found.length === 0) return sentences;
  return [
    'Nothing is recorded for it, though: the place was added or changed afterwards, or the check-in was deleted or moved.',
  ];
}
