import type { Fix } from '../geo/fix.ts';
import { distanceMetres, metresOutside } from '../geo/geometry.ts';
import { MINUTE } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { addDevice, follow, isCarriedOff } from './devices.ts';
import {
  accuracyOf,
  isJump,
  isUnderWay,
  moveSpot,
  NEARBY_METRES,
  noteReport,
  SHARP_METRES,
  stayedUntil,
} from './motion.ts';
import { surroundsPrivate } from './privacy.ts';
import { placesNear } from './rules.ts';
import { passSilence } from './silence.ts';
import { type DeviceTrack, trackOf } from './state.ts';
import { finishCoarseStop, finishStop, leaveSpot, noteCoarseFix, reviewStop, runningDwell } from './stops.ts';
import {
  endVisit,
  MAST_METRES,
  noteAbsence,
  type Step,
  visitedPlace,
  vouchesFor,
  weighCoarseFix,
  weighFix,
} from './visits.ts';

/** A longer gap between two stated visits was not just the way from one part of a place to another. */
const BETWEEN_VISITS_MS = 30 * MINUTE;

/** Closes the books on the followed device's position, as nothing more will be known of it. */
export function loseSight(step: Step): void {
  const { tracking } = step;
  const last = trackOf(tracking, tracking.followed)?.last;
  if (tracking.spot && last) leaveSpot(step, tracking.spot, last.time, runningDwell(step));
  finishStop(step);
  finishCoarseStop(step);
  tracking.spot = undefined;
  for (const visit of tracking.visits) if (visit.dwell) endVisit(step, visit, visit.seenAt);
}

function hide(step: Step, track: DeviceTrack, time: number): void {
  const { tracking, rules } = step;
  loseSight(step);
  if (!track.hidden) tracking.movedAt = time;
  track.last = undefined;
  track.suspect = undefined;
  if (step.quiet) return;
  for (const visit of tracking.visits) {
    const place = visitedPlace(rules, visit);
    if (place && !surroundsPrivate(rules, place)) noteAbsence(step, visit, time, visit.seenAt, true);
  }
}

/** Leaving a circle is leaving the places of about its size there. It says nothing of a town around it. */
function depart(step: Step, track: DeviceTrack, fix: Fix): void {
  const { tracking, rules } = step;
  const accuracy = accuracyOf(fix);
  if (track.last && distanceMetres(track.last, fix) <= accuracy) track.last = { ...track.last, time: fix.time };
  loseSight(step);
  track.last = undefined;
  track.suspect = undefined;
  for (const visit of tracking.visits) {
    const place = visitedPlace(rules, visit, fix);
    if (!place || visit.away) continue;
    const depth = -metresOutside(place, fix);
    if (depth < 0 || depth > accuracy + NEARBY_METRES) continue;
    visit.seenAt = fix.time;
    noteAbsence(step, visit, fix.time, fix.time, true);
  }
}

function believe(step: Step, track: DeviceTrack, fix: Fix, metres: number): void {
  const { tracking, rules } = step;
  const { last } = track;
  const before = tracking.spot;
  const spot = moveSpot(before, last, fix, metres);
  const previousAt = last?.time ?? fix.time;
  const until = before && last ? stayedUntil(before, track, last, fix, metres) : previousAt;
  const dwelling = runningDwell(step);
  tracking.spot = spot;
  track.last = { lat: fix.lat, lon: fix.lon, time: fix.time, accuracy: accuracyOf(fix) };
  if (step.quiet) {
    for (const visit of tracking.visits) visit.seenAt = Math.max(visit.seenAt, fix.time);
  } else {
    const near = placesNear(rules, fix);
    if (near.length > 0 || tracking.visits.length > 0) {
      weighFix(step, near, { fix, spot, previousAt, stayedUntil: before ? until : 0 });
    }
  }
  if (spot.from !== before?.from) {
    if (before) leaveSpot(step, before, until, dwelling);
    if (last && isUnderWay(last, fix)) track.carried = true;
    tracking.movedAt = fix.time;
  }
  finishCoarseStop(step);
  reviewStop(step, spot, fix.time);
}

function takeCoarseFix(step: Step, track: DeviceTrack, fix: Fix): void {
  const { spot } = step.tracking;
  const metres = spot ? distanceMetres(spot, fix) : 0;
  // Even a coarse fix from this far off shows that the time until the next sharp one was not spent at the spot.
  if (spot && track.last && metres > 2 * accuracyOf(fix) + MAST_METRES) {
    leaveSpot(step, spot, stayedUntil(spot, track, track.last, fix, metres), runningDwell(step));
    step.tracking.spot = undefined;
    step.tracking.movedAt = fix.time;
  }
  weighCoarseFix(step, fix);
  noteCoarseFix(step, fix);
}

function locate(step: Step, track: DeviceTrack, fix: Fix): void {
  if (track.hint === 'resumed' && fix.hint === 'stopped' && fix.time - track.time > BETWEEN_VISITS_MS) {
    loseSight(step);
    for (const visit of step.tracking.visits) endVisit(step, visit, track.time);
  }
  if (accuracyOf(fix) > SHARP_METRES && !placesNear(step.rules, fix).some((place) => vouchesFor(place, fix))) {
    takeCoarseFix(step, track, fix);
    return;
  }
  const { last, suspect } = track;
  const metres = last ? distanceMetres(last, fix) : 0;
  if (suspect) track.suspect = undefined;
  if (last && suspect && distanceMetres(suspect, fix) < metres) {
    believe(step, track, suspect, distanceMetres(last, suspect));
    believe(step, track, fix, distanceMetres(suspect, fix));
  } else if (last && isJump(step.tracking.spot, last, fix, metres)) {
    track.suspect = fix;
  } else {
    believe(step, track, fix, metres);
  }
}

/** Takes in a fix that is its device's newest. */
export function observe(step: Step, fix: KeptFix): void {
  const { tracking } = step;
  const track = trackOf(tracking, fix.device) ?? addDevice(tracking, fix);
  tracking.followed ??= track.id;
  const takesOver = tracking.followed !== track.id && isCarriedOff(tracking, track, fix);
  if (takesOver || tracking.followed === track.id) {
    // A gap between a backlog's own times is the silence that a timer would have met, had the fixes come live.
    passSilence(step, fix.time - 1);
    if (takesOver) {
      loseSight(step);
      follow(tracking, track, fix.time);
    }
    if (fix.private) hide(step, track, fix.time);
    else if (fix.hint === 'left') depart(step, track, fix);
    else locate(step, track, fix);
  }
  noteReport(track, fix);
  if (fix.private || accuracyOf(fix) <= SHARP_METRES) track.hidden = fix.private;
}
