import { DAY, SECOND } from '../time/time.ts';
import { placeById, type Rules } from './rules.ts';
import { isVisitTo, newestTime, type OpenVisit, type PastVisit, type TrackState } from './state.ts';

/** How long the state remembers a finished visit. A rerun of older fixes needs the stored visits passed in. */
export const STATE_MEMORY_MS = DAY;
/** Well over a day of a courier's stops. */
const MAX_PAST_VISITS = 200;

/** Remembers a finished visit, and forgets old ones whose cooldown is over. */
export function remember(state: TrackState, rules: Rules, visit: PastVisit): void {
  const horizon = newestTime(state) - STATE_MEMORY_MS;
  const matters = ([placeId, arrivedAt, , goneBy, cools, manualId]: PastVisit): boolean =>
    goneBy >= horizon ||
    (manualId !== undefined && state.visits.some((open) => isVisitTo(open, placeId))) ||
    (cools && arrivedAt + (placeById(rules, placeId)?.cooldown ?? 0) * SECOND >= horizon);
  const past = [...state.past.filter(matters), visit];
  state.past = past.length > MAX_PAST_VISITS ? past.sort((a, b) => a[3] - b[3]).slice(1) : past;
}

/** The visit as a past one, with a second entry if its check-in was corrected to another place. */
export function asPastVisits({ placeId, movedTo, arrivedAt, seenAt, cools }: OpenVisit, goneBy: number): PastVisit[] {
  const own: PastVisit = [placeId, arrivedAt, seenAt, goneBy, cools === true];
  return movedTo ? [own, [movedTo, arrivedAt, seenAt, goneBy, false]] : [own];
}

/** The finished visits, and the open ones that have met their dwell. */
export function knownVisits({ past, visits }: TrackState): PastVisit[] {
  return [...past, ...visits.flatMap((visit) => (visit.dwell ? [] : asPastVisits(visit, Infinity)))];
}

/** Whether one of the visits is to this place, and was seen at some moment from `from` to `to`. */
export function overlapsAny(visits: PastVisit[], placeId: string, from: number, to: number): boolean {
  return visits.some(([id, arrivedAt, seenAt]) => id === placeId && arrivedAt <= to && seenAt >= from);
}

/** The ids of the manual check-ins that overlap this visit, and so end with it. */
export function manualIdsDuring({ past }: TrackState, visit: OpenVisit, goneBy: number): string[] {
  const ids = past.flatMap(([placeId, at, seenAt, , , manualId]) =>
    manualId && isVisitTo(visit, placeId) && at < goneBy && seenAt >= visit.arrivedAt ? [manualId] : [],
  );
  return [...new Set(ids)];
}
