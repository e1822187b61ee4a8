import { placeById, type Rules } from './rules.ts';
import { newestTime, type OpenVisit, type PastVisit, type TrackState } from './state.ts';
import { DAY, SECOND } from './time.ts';

/** How far out of order a fix may be and still yield a visit. */
export const LATE_LIMIT_MS = DAY;
/** Well over a day of a courier's stops. */
const MOST_PAST_VISITS = 200;

/** Remembers a finished visit, and forgets those that neither a late fix nor a cooldown can concern any more. */
export function remember(state: TrackState, rules: Rules, visit: PastVisit): void {
  const horizon = newestTime(state) - LATE_LIMIT_MS;
  const matters = ([placeId, arrivedAt, , goneBy, cools, manualId]: PastVisit): boolean =>
    goneBy >= horizon ||
    (manualId !== undefined && state.visits.some((open) => open.placeId === placeId)) ||
    (cools && arrivedAt + (placeById(rules, placeId)?.cooldown ?? 0) * SECOND >= horizon);
  const past = [...state.past.filter(matters), visit];
  if (past.length > MOST_PAST_VISITS) {
    const [oldest] = past.sort((a, b) => a[3] - b[3]).splice(0, 1);
    state.settledUntil = Math.max(state.settledUntil ?? 0, oldest?.[3] ?? 0);
  }
  state.past = past;
}

/** The finished visits, and the open ones that have met their dwell. */
export function knownVisits({ past, visits }: TrackState): PastVisit[] {
  const open = visits
    .filter(({ dwell }) => !dwell)
    .map(({ placeId, arrivedAt, seenAt, cools }): PastVisit => [placeId, arrivedAt, seenAt, Infinity, cools === true]);
  return [...past, ...open];
}

/** Whether one of the visits is to this place, and was seen at some moment from `from` to `to`. */
export function overlapsAny(visits: PastVisit[], placeId: string, from: number, to: number): boolean {
  return visits.some(([id, arrivedAt, seenAt]) => id === placeId && arrivedAt <= to && seenAt >= from);
}

/** The check-ins by hand that stand for this visit, and so end with it. */
export function manualIdsDuring({ past }: TrackState, visit: OpenVisit, goneBy: number): string[] {
  return past.flatMap(([placeId, at, seenAt, , , manualId]) =>
    manualId && placeId === visit.placeId && at < goneBy && seenAt >= visit.arrivedAt ? [manualId] : [],
  );
}
