import type { Fix } from '../geo/fix.ts';
import { between, distanceMetres } from '../geo/geometry.ts';
import { DAY, HOUR, MINUTE } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { accuracyOf, silenceToStayMs } from './motion.ts';
import { type OpenVisit, type Spot, type Stop, type Tracking, trackOf } from './state.ts';
import { ABSENCE_MS, type Step } from './visits.ts';

/** Rests this close together are one stop, so that outliers and moving about a building do not split it. */
export const STOP_METRES = 100;
/** Anything shorter may be someone strolling through, who takes about a minute to cross a spot. */
export const SHORTEST_REST_MS = 1.5 * MINUTE;
export const SHORTEST_STAY_MS = 5 * MINUTE;
/** A slow walk between two reports of a phone that saves its battery can look like a stay of less than this. */
const SHORTEST_WEAK_STAY_MS = 10 * MINUTE;
/** A phone can lie quiet for a long weekend, such as Easter's. After a longer silence, nothing says where the time was spent. */
export const LONGEST_SILENCE_MS = 5 * DAY;

/** Longer than a night, and further than a phone that wakes on leaving gets before it reports. */
const SWITCHED_OFF = { afterMs: 16 * HOUR, beyondMetres: 3000 };

type StopStep = Pick<Step, 'tracking' | 'events'>;

export function finishStop({ tracking, events }: StopStep): void {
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

function restStart({ resumedAt }: Tracking, { from }: Spot): number {
  return Math.max(from, resumedAt ?? from);
}

/** Adds the time spent at a spot that the person has left to the stop there. The centre is weighted by time. */
export function leaveSpot(step: StopStep, spot: Spot, to: number, dwelling?: OpenVisit): void {
  const { tracking } = step;
  const { lat, lon } = spot;
  const from = restStart(tracking, spot);
  if (to - from < SHORTEST_REST_MS) return;
  const { stop } = tracking;
  let progress = dwelling?.dwell && { placeId: dwelling.placeId, counted: dwelling.dwell.counted };
  if (stop && distanceMetres(stop, spot) <= STOP_METRES) {
    if ((stop.progress?.counted ?? 0) > (progress?.counted ?? 0)) progress = stop.progress;
    tracking.stop = { ...between(stop, spot, (to - from) / (to - stop.from)), from: stop.from, to, progress };
  } else {
    finishStop(step);
    tracking.stop = { lat, lon, from, to, progress, weak: spot.weak };
  }
}

/** The unfinished stops, as they would be if the person left their spot at `to`. It changes nothing. */
export function openStops(tracking: Tracking, to: number): Stop[] {
  const step: StopStep = { tracking: { ...tracking }, events: [] };
  if (tracking.spot) leaveSpot(step, tracking.spot, to);
  finishStop(step);
  return step.events.flatMap((event) => (event.kind === 'stopped' ? event.stop : []));
}

/** When the stop began that the time at the present spot belongs to. */
export function stopStart(tracking: Tracking): number {
  const { spot, stop } = tracking;
  if (!spot) return Infinity;
  return stop && distanceMetres(stop, spot) <= STOP_METRES ? stop.from : restStart(tracking, spot);
}

export function shortestStayMs({ weak }: Pick<Stop, 'weak'>): number {
  return weak ? SHORTEST_WEAK_STAY_MS : SHORTEST_STAY_MS;
}

/** When silence makes a stay of the time at the present spot, by the device's clock. Null if only a fix can. */
export function silenceConfirmsAt(tracking: Tracking): number | null {
  const { spot } = tracking;
  const track = trackOf(tracking, tracking.followed);
  const waitMs = spot && track ? silenceToStayMs(spot, track) : null;
  if (waitMs === null || !spot || !track?.last) return null;
  const [from, restedFrom] = [stopStart(tracking), restStart(tracking, spot)];
  const shortestMs = from < restedFrom ? SHORTEST_STAY_MS : shortestStayMs(spot);
  return Math.max(track.last.time + waitMs, restedFrom + SHORTEST_REST_MS, from + shortestMs);
}

/** Until when the person is known to have been at their spot, if nothing more is heard of it up to `time`. */
export function confirmedUntil(tracking: Tracking, time: number): number {
  const due = silenceConfirmsAt(tracking);
  return due !== null && due <= time ? due : (trackOf(tracking, tracking.followed)?.last?.time ?? -Infinity);
}

/**
 * Whether the silence that a fix ends says nothing of where the time was spent: it lasted for days, or it is a logger's
 * that was switched off on the move and on again far away.
 */
export function endsGap({ spot }: Tracking, silentMs: number, fix: KeptFix): boolean {
  if (silentMs > LONGEST_SILENCE_MS) return true;
  if (silentMs <= SWITCHED_OFF.afterMs || !spot || spot.gait === 'resting' || fix.private) return false;
  return distanceMetres(spot, fix) > SWITCHED_OFF.beyondMetres;
}

/** Finishes the stop before a gap that ends at `time`, so that it is no part of a stop. */
export function skipSilence(step: Step, time: number): void {
  const { tracking } = step;
  if (tracking.spot) leaveSpot(step, tracking.spot, confirmedUntil(tracking, time), runningDwell(step));
  finishStop(step);
  finishCoarseStop(step);
  tracking.resumedAt = time;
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
