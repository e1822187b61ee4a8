import { isSameRange } from '../time/ranges.ts';
import type { TimeRange } from '../time/time.ts';
import { shouldMask } from './privacy.ts';
import type { Rules } from './rules.ts';
import { type DeviceTrack, draftOf, type OpenVisit, type PastVisit, type TrackState } from './state.ts';

export function isErased({ erased = [] }: TrackState, range: TimeRange): boolean {
  return erased.some((other) => isSameRange(other, range));
}

/** Drops, from a draft of the state, each position that was held over a time for which `isGone` is true. */
function dropPositions(state: TrackState, isGone: (from: number, to?: number) => boolean): void {
  for (const track of state.devices) {
    if (track.id === state.followed && state.spot && isGone(state.spot.from, track.time)) {
      state.spot = undefined;
      state.visits = state.visits.filter(({ dwell }) => !dwell);
    }
    if (track.last && isGone(track.last.time)) track.last = undefined;
    if (track.suspect && isGone(track.suspect.time)) track.suspect = undefined;
    if (track.parked && isGone(track.parked.time)) track.parked = undefined;
  }
  if (state.stop && isGone(state.stop.from, state.stop.to)) state.stop = undefined;
  if (state.coarseStop && isGone(state.coarseStop.from, state.coarseStop.to)) state.coarseStop = undefined;
  state.future &&= state.future.filter(({ time, received }) => !isGone(time) && !isGone(received));
  // A rerun's progress may hold such positions, so it starts again.
  state.late &&= { ...state.late, progress: undefined };
}

/** Drops the positions that were last seen before `time`, such as that of a phone which has been silent since. */
export function forgetPositionsBefore(before: TrackState, time: number): TrackState {
  const state = draftOf(before);
  dropPositions(state, (from, to = from) => to < time);
  return state;
}

/** Drops the positions that a new private place hides. A group's state needs this, as no private fix replaces them. */
export function forgetPrivatePositions(before: TrackState, rules: Rules): TrackState {
  const isHidden = ({ last }: DeviceTrack): boolean =>
    last !== undefined && shouldMask(rules, last, last.accuracy, false);
  if (!before.devices.some(isHidden)) return before;
  const state = draftOf(before);
  for (const track of state.devices.filter(isHidden)) {
    track.last = track.suspect = undefined;
    track.parked &&= { at: null, time: track.parked.time };
    if (track.id !== state.followed) continue;
    state.spot = state.stop = state.coarseStop = undefined;
    state.visits = state.visits.filter(({ dwell }) => !dwell);
  }
  return state;
}

/**
 * Drops what the state knows of a range. Fixes in it are refused from now on, so it should not reach into the future. A
 * visit that is under way stays open but unannounced, so that staying there makes no new check-in.
 */
export function forgetRange(before: TrackState, range: TimeRange): TrackState {
  const state = draftOf(before);
  const touches = (from: number, to = from): boolean => from < range.to && to >= range.from;
  dropPositions(state, touches);
  state.visits = state.visits.flatMap((visit): OpenVisit[] => {
    if (!touches(visit.arrivedAt)) return [visit];
    if (visit.dwell || (visit.away && touches(visit.seenAt))) return [];
    const { placeId, movedTo, ground, away } = visit;
    const seenAt = Math.max(visit.seenAt, range.to);
    return [{ placeId, movedTo, ground, openedAt: range.to, arrivedAt: range.to, seenAt, away }];
  });
  state.past = state.past.flatMap((visit): PastVisit[] => {
    const [placeId, arrivedAt, seenAt, goneBy] = visit;
    if (!touches(arrivedAt)) return [visit];
    return touches(seenAt) ? [] : [[placeId, range.to, seenAt, goneBy, false]];
  });
  if (!isErased(state, range)) state.erased = [...(state.erased ?? []), { from: range.from, to: range.to }];
  return state;
}

/** Lets an erased range be recorded again. */
export function withoutErasure(state: TrackState, range: TimeRange): TrackState {
  return { ...state, erased: state.erased?.filter((other) => !isSameRange(other, range)) };
}
