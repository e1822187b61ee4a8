import type { Fix } from './fix.ts';
import { between, distanceMetres } from './geometry.ts';
import { accuracyOf } from './motion.ts';
import type { Spot } from './state.ts';
import { MINUTE } from './time.ts';
import { ABSENCE_MS, type Step } from './visits.ts';

/** Rests this close together are one stop, which strays and moving about a building do not split. */
const STOP_METRES = 100;
const SHORTEST_REST_MS = MINUTE;

export function finishStop({ tracking, events }: Step): void {
  if (tracking.stop) events.push({ kind: 'stopped', stop: tracking.stop });
  tracking.stop = undefined;
}

export function finishCoarseStop({ tracking, events }: Step): void {
  const stop = tracking.coarseStop;
  if (stop && stop.to > stop.from) events.push({ kind: 'stopped', stop });
  tracking.coarseStop = undefined;
}

/** Adds the time spent at a spot that the person has left to the stop there. The centre is weighted by time. */
export function leaveSpot(step: Step, { lat, lon, from }: Spot, to: number): void {
  if (to - from < SHORTEST_REST_MS) return;
  const { tracking } = step;
  const { stop } = tracking;
  if (stop && distanceMetres(stop, { lat, lon }) <= STOP_METRES) {
    tracking.stop = { ...between(stop, { lat, lon }, (to - from) / (to - stop.from)), from: stop.from, to };
  } else {
    finishStop(step);
    tracking.stop = { lat, lon, from, to };
  }
}

/** Finishes the stop once the person has been elsewhere for longer than strays last. */
export function reviewStop(step: Step, spot: Spot, time: number): void {
  const { stop } = step.tracking;
  if (stop && time - stop.to > ABSENCE_MS && distanceMetres(stop, spot) > STOP_METRES) finishStop(step);
}

/** Follows a run of coarse fixes that agree, so that a stay seen only through them can be explained. */
export function noteCoarseFix(step: Step, fix: Fix): void {
  const stop = step.tracking.coarseStop;
  const accuracy = accuracyOf(fix);
  if (stop && distanceMetres(stop, fix) <= 2 * STOP_METRES) {
    const best = accuracy < (stop.accuracy ?? 0) ? { lat: fix.lat, lon: fix.lon, accuracy } : stop;
    step.tracking.coarseStop = { ...best, from: stop.from, to: fix.time };
  } else {
    finishCoarseStop(step);
    step.tracking.coarseStop = { lat: fix.lat, lon: fix.lon, accuracy, from: fix.time, to: fix.time };
  }
}
