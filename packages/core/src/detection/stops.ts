import type { Fix } from '../geo/fix.ts';
import { between, distanceMetres } from '../geo/geometry.ts';
import { MINUTE } from '../time/time.ts';
import { accuracyOf } from './motion.ts';
import type { OpenVisit, Spot } from './state.ts';
import { ABSENCE_MS, type Step } from './visits.ts';

/** Rests this close together are one stop, so that outliers and moving about a building do not split it. */
const STOP_METRES = 100;
/** Anything shorter may be someone strolling through, who takes about a minute to cross a spot. */
const SHORTEST_REST_MS = 1.5 * MINUTE;

export function finishStop({ tracking, events }: Step): void {
  if (tracking.stop) events.push({ kind: 'stopped', stop: tracking.stop });
  tracking.stop = undefined;
}

export function finishCoarseStop({ tracking, events }: Step): void {
  const stop = tracking.coarseStop;
  if (stop && stop.to > stop.from) events.push({ kind: 'stopped', stop });
  tracking.coarseStop = undefined;
}

export function runningDwell({ tracking }: Step): OpenVisit | undefined {
  return tracking.visits.find(({ dwell }) => dwell?.running);
}

/** Adds the time spent at a spot that the person has left to the stop there. The centre is weighted by time. */
export function leaveSpot(step: Step, spot: Spot, to: number, dwelling: OpenVisit | undefined): void {
  const { lat, lon, from } = spot;
  if (to - from < SHORTEST_REST_MS) return;
  const { tracking } = step;
  const { stop } = tracking;
  let progress = dwelling?.dwell && { placeId: dwelling.placeId, counted: dwelling.dwell.counted };
  if (stop && distanceMetres(stop, spot) <= STOP_METRES) {
    if ((stop.progress?.counted ?? 0) > (progress?.counted ?? 0)) progress = stop.progress;
    tracking.stop = { ...between(stop, spot, (to - from) / (to - stop.from)), from: stop.from, to, progress };
  } else {
    finishStop(step);
    tracking.stop = { lat, lon, from, to, progress };
  }
}

/** Finishes the stop once the person has been elsewhere for too long for it to be a run of outliers. */
export function finishStopIfAway(step: Step, spot: Spot, time: number): void {
  const { stop } = step.tracking;
  if (stop && time - stop.to > ABSENCE_MS && distanceMetres(stop, spot) > STOP_METRES) finishStop(step);
}

/** Follows a run of coarse fixes that agree, so that a stay seen only through them can be explained. */
export function extendCoarseStop(step: Step, fix: Fix): void {
  const stop = step.tracking.coarseStop;
  const accuracy = accuracyOf(fix);
  if (stop && distanceMetres(stop, fix) <= 2 * STOP_METRES) {
    // A phone in a tunnel repeats its last position, with ever less confidence.
    if (accuracy > 2 * (stop.accuracy ?? accuracy)) return;
    const best = accuracy < (stop.accuracy ?? 0) ? { lat: fix.lat, lon: fix.lon, accuracy } : stop;
    step.tracking.coarseStop = { ...best, from: stop.from, to: fix.time };
  } else {
    finishCoarseStop(step);
    step.tracking.coarseStop = { lat: fix.lat, lon: fix.lon, accuracy, from: fix.time, to: fix.time };
  }
}
