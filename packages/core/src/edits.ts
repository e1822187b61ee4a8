import type { Visit } from './decision.ts';
import { remember } from './memory.ts';
import type { Rules } from './rules.ts';
import { draftOf, type OpenVisit, type PastVisit, type TrackState } from './state.ts';
import { MINUTE, type TimeRange } from './time.ts';

/** A phone can take this long to report an arrival that the person has already checked in by hand. */
const REPORTED_WITHIN_MS = 15 * MINUTE;
const MOST_ERASED_RANGES = 32;

/**
 * Notes a check-in made by hand, so that the same visit is not checked in again, and its cooldown runs. Without a
 * `leftAt`, it gets the departure of the visit that it stands for.
 */
export function noteManualCheckin(
  before: TrackState,
  rules: Rules,
  { id, placeId, arrivedAt }: Pick<Visit, 'id' | 'placeId' | 'arrivedAt'>,
  leftAt: number | null,
): TrackState {
  const state = draftOf(before);
  const until = leftAt ?? arrivedAt + REPORTED_WITHIN_MS;
  const visit: PastVisit = [placeId, arrivedAt, until, until, true];
  if (leftAt === null) visit[5] = id;
  remember(state, rules, visit);
  return state;
}

/** At the limit the two oldest become one, which only hides more of the distant past from late uploads. */
function withRange(ranges: TimeRange[], range: TimeRange): TimeRange[] {
  const all = [...ranges, { from: range.from, to: range.to }].sort((a, b) => a.from - b.from);
  const [first, second, ...rest] = all;
  if (!first || !second || all.length <= MOST_ERASED_RANGES) return all;
  return [{ from: first.from, to: Math.max(first.to, second.to) }, ...rest];
}

/**
 * Drops what the state knows of a range, and refuses its fixes from now on, so the range should not reach into the
 * future. A visit still under way stays open, unannounced, so that being there does not check in afresh.
 */
export function forgetRange(before: TrackState, range: TimeRange): TrackState {
  const state = draftOf(before);
  const touches = (from: number, to = from): boolean => from < range.to && to >= range.from;
  for (const track of state.devices) {
    if (track.id === state.followed && state.spot && touches(state.spot.from, track.time)) {
      state.spot = undefined;
      state.visits = state.visits.filter(({ dwell }) => !dwell);
    }
    if (track.last && touches(track.last.time)) track.last = undefined;
    if (track.suspect && touches(track.suspect.time)) track.suspect = undefined;
    if (track.parked && touches(track.parked.time)) track.parked = undefined;
  }
  if (state.stop && touches(state.stop.from, state.stop.to)) state.stop = undefined;
  if (state.coarseStop && touches(state.coarseStop.from, state.coarseStop.to)) state.coarseStop = undefined;
  state.future &&= state.future.filter(({ time, received }) => !touches(time) && !touches(received));
  state.visits = state.visits.flatMap((visit): OpenVisit[] => {
    if (!touches(visit.arrivedAt)) return [visit];
    if (visit.dwell || (visit.away && touches(visit.seenAt))) return [];
    const { placeId, away } = visit;
    return [{ placeId, openedAt: range.to, arrivedAt: range.to, seenAt: Math.max(visit.seenAt, range.to), away }];
  });
  state.past = state.past.flatMap((visit): PastVisit[] => {
    const [placeId, arrivedAt, seenAt, goneBy] = visit;
    if (!touches(arrivedAt)) return [visit];
    return touches(seenAt) ? [] : [[placeId, range.to, seenAt, goneBy, false]];
  });
  state.erased = withRange(state.erased ?? [], range);
  return state;
}
