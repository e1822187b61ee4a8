import type { Fix } from '../geo/fix.ts';
import { distanceMetres, metresOutside } from '../geo/geometry.ts';
import { MINUTE } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { addDevice, follow, isCarriedOff } from './devices.ts';
import { noteSilence } from './gaps.ts';
import {
  accuracyOf,
  isJump,
  isUnderWay,
  likeliestJourney,
  moveSpot,
  NEARBY_METRES,
  recordReport,
  SHARP_METRES,
  stayedUntil,
} from './motion.ts';
import { surroundsPrivate } from './privacy.ts';
import { isForGroup, placesNear } from './rules.ts';
import { applySilence } from './silence.ts';
import { type DeviceTrack, trackOf } from './state.ts';
import {
  confirmedUntil,
  endsGap,
  extendCoarseStop,
  finishCoarseStop,
  finishStop,
  finishStopIfAway,
  leaveSpot,
  runningDwell,
  skipSilence,
} from './stops.ts';
import {
  applyCoarseFix,
  applyFixToVisits,
  endVisit,
  isReliablyInside,
  MAST_METRES,
  recordAbsence,
  type Step,
  visitedPlace,
} from './visits.ts';

/** Two visits that a phone or file reports further apart than this are separate, even at one place. */
const BETWEEN_VISITS_MS = 30 * MINUTE;

/**
 * Drops the followed device's position, finishes its stops and abandons unfinished dwells, as tracking is interrupted.
 * A stay that silence had confirmed by `time` stands.
 */
export function interruptTracking(step: Step, time = -Infinity): void {
  const { tracking } = step;
  if (tracking.spot) leaveSpot(step, tracking.spot, confirmedUntil(tracking, time), runningDwell(step));
  finishStop(step);
  finishCoarseStop(step);
  tracking.spot = undefined;
  for (const visit of tracking.visits) if (visit.dwell) endVisit(step, visit, visit.seenAt);
}

/** Handles a fix at a private place, which counts as being away from any visited place that does not surround one. */
function takePrivateFix(step: Step, track: DeviceTrack, time: number): void {
  const { tracking, rules } = step;
  interruptTracking(step, time);
  if (!track.hidden) tracking.movedAt = time;
  track.last = undefined;
  track.suspect = undefined;
  for (const visit of tracking.visits) {
    const place = visitedPlace(rules, visit);
    if (place && !surroundsPrivate(rules, place)) recordAbsence(step, visit, time, visit.seenAt, true);
  }
}

/**
 * Handles a report of leaving a zone. That counts as leaving the places of about its size there, but not a much larger
 * one around it, such as a town.
 */
function takeZoneExit(step: Step, track: DeviceTrack, fix: Fix): void {
  const { tracking, rules } = step;
  const accuracy = accuracyOf(fix);
  if (track.last && distanceMetres(track.last, fix) <= accuracy) track.last = { ...track.last, time: fix.time };
  interruptTracking(step);
  track.last = undefined;
  track.suspect = undefined;
  for (const visit of tracking.visits) {
    const place = visitedPlace(rules, visit, fix);
    if (!place || visit.away) continue;
    const depth = -metresOutside(place, fix);
    if (depth < 0 || depth > accuracy + NEARBY_METRES) continue;
    visit.seenAt = fix.time;
    recordAbsence(step, visit, fix.time, fix.time, true);
  }
}

function acceptFix(step: Step, track: DeviceTrack, fix: Fix, metres: number): void {
  const { tracking, rules } = step;
  const { last } = track;
  const before = tracking.spot;
  const spot = moveSpot(before, last, fix, metres);
  const previousAt = last?.time ?? fix.time;
  const until = before && last ? stayedUntil(before, track, last, fix, metres) : previousAt;
  const leftAt = before && last ? stayedUntil(before, track, last, fix, metres, likeliestJourney) : until;
  // An estimate could fall in a pause, and would tell how far off this fix is. So a group gets only the times of fixes.
  const toldLeftAt = before && leftAt === previousAt ? leftAt : fix.time;
  const dwelling = runningDwell(step);
  tracking.spot = spot;
  track.last = { lat: fix.lat, lon: fix.lon, time: fix.time, accuracy: accuracyOf(fix) };
  const near = placesNear(rules, fix);
  if (near.length > 0 || tracking.visits.length > 0) {
    applyFixToVisits(step, near, {
      fix,
      spot,
      previousAt,
      stayedUntil: before ? until : 0,
      leftAt: isForGroup(rules) ? toldLeftAt : before ? leftAt : 0,
    });
  }
  if (spot.from !== before?.from) {
    if (before) leaveSpot(step, before, leftAt, dwelling);
    if (last && isUnderWay(last, fix)) track.carried = true;
    tracking.movedAt = fix.time;
  }
  finishCoarseStop(step);
  finishStopIfAway(step, spot, fix.time);
}

function takeCoarseFix(step: Step, track: DeviceTrack, fix: Fix): void {
  const { spot } = step.tracking;
  const metres = spot ? distanceMetres(spot, fix) : 0;
  // Even a coarse fix from this far off shows that the time until the next sharp one was not spent at the spot.
  if (spot && track.last && metres > 2 * accuracyOf(fix) + MAST_METRES) {
    leaveSpot(step, spot, stayedUntil(spot, track, track.last, fix, metres, likeliestJourney), runningDwell(step));
    step.tracking.spot = undefined;
    step.tracking.movedAt = fix.time;
  }
  applyCoarseFix(step, fix);
  extendCoarseStop(step, fix);
}

function takeLocatedFix(step: Step, track: DeviceTrack, fix: Fix): void {
  if (track.hint === 'resumed' && fix.hint === 'stopped' && fix.time - track.time > BETWEEN_VISITS_MS) {
    interruptTracking(step);
    for (const visit of step.tracking.visits) endVisit(step, visit, track.time);
  }
  if (accuracyOf(fix) > SHARP_METRES && !placesNear(step.rules, fix).some((place) => isReliablyInside(place, fix))) {
    takeCoarseFix(step, track, fix);
    return;
  }
  const { last, suspect } = track;
  const metres = last ? distanceMetres(last, fix) : 0;
  if (suspect) track.suspect = undefined;
  if (last && suspect && distanceMetres(suspect, fix) < metres) {
    acceptFix(step, track, suspect, distanceMetres(last, suspect));
    acceptFix(step, track, fix, distanceMetres(suspect, fix));
  } else if (last && isJump(step.tracking.spot, last, fix, metres)) {
    track.suspect = fix;
  } else {
    acceptFix(step, track, fix, metres);
  }
}

/** To a group, a private fix is silence. It only keeps that silence from confirming a dwell. */
function hidePrivateFix(step: Step, { device, time }: KeptFix): void {
  if (device !== step.tracking.followed) return;
  applySilence(step, time - 1);
  for (const visit of step.tracking.visits) if (visit.dwell) endVisit(step, visit, visit.seenAt);
}

/** Updates tracking with a fix that is its device's newest. */
export function observe(step: Step, fix: KeptFix): void {
  const { tracking } = step;
  if (fix.private && isForGroup(step.rules)) {
    hidePrivateFix(step, fix);
    return;
  }
  const track = trackOf(tracking, fix.device) ?? addDevice(tracking, fix);
  tracking.followed ??= track.id;
  const takesOver = tracking.followed !== track.id && isCarriedOff(tracking, track, fix);
  if (takesOver || tracking.followed === track.id) {
    // First fire the timers that would have been due before this fix, so that a backlog gives the same visits as live
    // fixes.
    applySilence(step, fix.time - 1);
    noteSilence(step, fix);
    if (takesOver) {
      interruptTracking(step, fix.time);
      follow(tracking, track, fix.time);
    } else if (endsGap(tracking, fix.time - track.time, fix)) {
      skipSilence(step, fix.time);
    }
    if (fix.private) takePrivateFix(step, track, fix.time);
    else if (fix.hint === 'left') takeZoneExit(step, track, fix);
    else takeLocatedFix(step, track, fix);
  }
  recordReport(track, fix);
  if (fix.private || accuracyOf(fix) <= SHARP_METRES) track.hidden = fix.private;
}
