import type { TimeRange } from '../time/time.ts';
import type { DecisionContext } from './conclude.ts';
import { placeTimeId } from './ids.ts';
import type { RecordedVisit } from './late.ts';
import { STATE_MEMORY_MS } from './past-visits.ts';
import { isVisitTo, newestTime, type PastVisit, type TrackEvent, type TrackState, type VisitEnded } from './state.ts';

function isUnderWay({ visits }: TrackState, placeId: string, { to }: RecordedVisit): boolean {
  return visits.some((open) => isVisitTo(open, placeId) && open.arrivedAt <= to);
}

/** When an old backlog comes in parts, a visit is ended with the first part. The next part can show that it went on. */
function endedTooEarly({ to }: RecordedVisit, { visit }: VisitEnded, late: TimeRange, state: TrackState): boolean {
  return (
    to >= visit.arrivedAt && to < visit.seenAt && visit.seenAt >= late.from && to < newestTime(state) - STATE_MEMORY_MS
  );
}

/** A phone that went offline was assumed to have stayed, but its backlog shows that the person left earlier. */
function endedTooLate({ from, to }: RecordedVisit, { visit, goneBy }: VisitEnded, known: PastVisit[]): boolean {
  const isSeenLater = known.some(([id, at, seenAt]) => id === visit.placeId && at === from && seenAt > goneBy);
  return visit.away !== undefined && from <= visit.seenAt && goneBy < to && !isSeenLater;
}

/** Moves the estimated ends of stored visits to where a rerun over late fixes has found them. */
export function correctDepartures(
  { state, decisions }: DecisionContext,
  events: TrackEvent[],
  late: TimeRange,
  known: PastVisit[],
  recorded: RecordedVisit[],
): void {
  const estimated = recorded.filter(({ seenAt }) => seenAt !== undefined);
  for (const event of events) {
    if (event.kind !== 'left' || event.visit.dwell) continue;
    const { placeId } = event.visit;
    const wrong = estimated.find(
      (other) =>
        other.placeId === placeId &&
        !isUnderWay(state, placeId, other) &&
        (endedTooEarly(other, event, late, state) || endedTooLate(other, event, known)),
    );
    if (!wrong) continue;
    estimated.splice(estimated.indexOf(wrong), 1);
    const nextArrivals = known.flatMap(([id, at]) => (id === placeId && at > wrong.from ? [at] : []));
    const leftAt = Math.min(event.leftAt, ...nextArrivals);
    const uncertain = event.uncertain || leftAt < event.leftAt;
    decisions.push({
      kind: 'departure',
      visitId: placeTimeId(placeId, wrong.openedAt ?? wrong.from),
      placeId,
      leftAt,
      uncertain,
      late: true,
    });
  }
}
