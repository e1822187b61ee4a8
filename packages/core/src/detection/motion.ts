import type { Fix, Position } from '../geo/fix.ts';
import { between, distanceMetres } from '../geo/geometry.ts';
import { MINUTE, SECOND } from '../time/time.ts';
import type { DeviceTrack, Gait, Sighting, Spot } from './state.ts';

/**
 * A fix is "sharp" up to this accuracy, which satellite and Wi-Fi positions reach. A "coarse" one comes from phone
 * masts.
 */
export const SHARP_METRES = 100;
/** A source that gives no accuracy is nearly always a satellite receiver. */
const ASSUMED_ACCURACY_METRES = 20;
/** Fixes this close, plus their accuracy, are one spot, so that moving about a room still counts as resting. */
const SPOT_METRES = 30;
/** A spot averages the fixes of about this long, so that it still follows a short move across a place's edge. */
const SPOT_WINDOW_MS = 5 * MINUTE;
/** How fast the variance of a resting person's position grows: the process noise of a Kalman filter. */
const DRIFT_SQUARE_METRES_PER_SECOND = 10;
/**
 * Someone who stays in a spot for longer than it takes to leave it at this speed is resting. MPS is metres a second.
 */
const DAWDLE_MPS = 0.8;
/** A stroll, the briskest walk, and more than anyone does just before parking. */
const STROLL_MPS = 1.2;
const WALK_MPS = 2.5;
const TRAVEL_MPS = 7;
/** The likeliest speed of a short journey that went unseen, which may have been partly a ride. */
const UNSEEN_MPS = 2;
/** Few people walk further than this, so the rest of an unseen journey is taken for a ride. */
const LONGEST_WALK_METRES = 1000;
/** Faster than road traffic. A real train or aircraft is confirmed by its next fix. */
const JUMP_MPS = 60;
/** Nobody gets up, drives off and parks again within this. */
const SHORTEST_TRIP_MS = 90 * SECOND;
/** Positions closer in time than this say more about noise than speed, so they are blended. */
const SPEED_BASELINE_MS = 30 * SECOND;
/**
 * Two speeds agree if the slower is at least this share of the faster. Knots mistaken for metres a second give 0.51.
 */
const AGREEING_SHARE = 0.6;
/** Braking or pulling away makes the reported and the implied speed disagree, but for less time than this. */
const MISREPORTED_MS = 45 * SECOND;
/** A longer gap means that the phone was asleep or offline, so it is left out of the pace. */
const LONGEST_PACE_MS = 20 * MINUTE;
/** Apps can be set to upload as seldom as once an hour. */
const LONGEST_UPLOAD_DELAY_MS = 65 * MINUTE;
/** The pace is an exponential moving average of the gaps between fixes, in which the newest has this weight. */
const PACE_WEIGHT = 0.3;
/** One missed report is common. Two and a half mean that the phone has stopped reporting. */
const MISSED_REPORTS = 2.5;
/** Fixes received further apart than this came in separate uploads. */
const UPLOAD_GAP_MS = 20 * SECOND;
/** Long enough to pass most tunnels, or to stroll the 500 m between the reports of a phone in battery-saving mode. */
const LONGEST_WAIT_MS = 12 * MINUTE;
/** A phone that takes a walker to have stopped can stay quiet for five minutes before it notices otherwise. */
const WALKING_WAIT_MS = 6 * MINUTE;
/** If the next fix is this close, the silence before it was spent here, however fast the person arrived. */
export const NEARBY_METRES = 300;

export function accuracyOf({ accuracy }: Fix): number {
  return accuracy || ASSUMED_ACCURACY_METRES;
}

/** Learns how often the device measures and uploads, and makes `fix` its newest. */
export function recordReport(track: DeviceTrack, fix: Pick<Fix, 'time' | 'received' | 'hint'>): void {
  const gapMs = fix.time - track.time;
  if (gapMs > 0 && gapMs <= LONGEST_PACE_MS) {
    const pace = track.pace ?? gapMs / SECOND;
    track.pace = Math.round(pace + (gapMs / SECOND - pace) * PACE_WEIGHT);
  }
  const sinceUploadMs = fix.received - track.received;
  const startsUpload = sinceUploadMs > UPLOAD_GAP_MS || (gapMs > 0 && sinceUploadMs >= gapMs / 2);
  if (startsUpload && fix.hint !== 'ping') {
    const delayMs = Math.min(sinceUploadMs, fix.received - fix.time);
    // One long delay may be a gap in coverage. Two in a row mean that the phone uploads that seldom.
    const longestMs = track.heldLong ? LONGEST_UPLOAD_DELAY_MS : LONGEST_PACE_MS;
    track.holdBack = delayMs > UPLOAD_GAP_MS && delayMs <= longestMs ? Math.round(delayMs / SECOND) : undefined;
    track.heldLong = delayMs > LONGEST_PACE_MS / 2 || undefined;
  }
  track.time = fix.time;
  track.received = fix.received;
  track.hint = fix.hint;
}

/** Whether the fix is too far from the last to have been reached in the time. */
export function isJump(spot: Spot | undefined, last: Sighting, fix: Fix, metres: number): boolean {
  // The phone's own visit report is based on many measurements, and no further fix may come to confirm it.
  if (fix.hint === 'stopped') return false;
  const gapMs = fix.time - last.time;
  const restToRest = spot?.gait === 'resting' && (fix.speed ?? Infinity) <= WALK_MPS && gapMs <= SHORTEST_TRIP_MS;
  const speed = restToRest ? TRAVEL_MPS : Math.max(JUMP_MPS, 2 * (fix.speed ?? 0));
  return metres - last.accuracy - accuracyOf(fix) > Math.max(NEARBY_METRES, (speed * gapMs) / SECOND);
}

/** Whether the fix shows movement, by its own speed or by lying further from the last than their errors explain. */
export function isUnderWay(last: Sighting, fix: Fix): boolean {
  return (fix.speed ?? 0) >= DAWDLE_MPS || distanceMetres(last, fix) > SPOT_METRES + last.accuracy + accuracyOf(fix);
}

/** Tracks a reported speed that contradicts the positions. An app may use the wrong unit, or repeat an old speed. */
function misreportOf(before: Spot | undefined, { speed, time }: Fix, impliedSpeed: number): Spot['misreported'] {
  if (!before || speed === undefined) return undefined;
  const faster = Math.max(speed, impliedSpeed);
  if (faster < TRAVEL_MPS || Math.min(speed, impliedSpeed) >= AGREEING_SHARE * faster) return undefined;
  const as = speed < impliedSpeed ? 'slow' : 'fast';
  return before.misreported?.as === as ? before.misreported : { as, since: time };
}

function gaitOf(fix: Fix, impliedSpeed: number, restedMs: number, misreported: Spot['misreported']): Gait {
  const { speed, hint } = fix;
  if (hint === 'stopped') return 'resting';
  if (hint === 'resumed') return 'travelling';
  const rested = (restedMs / SECOND) * DAWDLE_MPS >= SPOT_METRES + accuracyOf(fix);
  const contradicted = misreported !== undefined && fix.time - misreported.since >= MISREPORTED_MS;
  const trustedSpeed = contradicted ? undefined : speed;
  // A phone that reports entering a region will also report leaving it, so its silence can confirm a visit.
  if ((trustedSpeed ?? (rested ? 0 : impliedSpeed)) >= TRAVEL_MPS) return hint === 'entered' ? 'slowing' : 'travelling';
  if (hint === 'exited' || (speed ?? 0) > WALK_MPS) return 'slowing';
  if (rested) return 'resting';
  // Android reports a speed of 0 when it has none, so a fast approach casts doubt on it.
  return impliedSpeed >= TRAVEL_MPS ? 'slowing' : 'walking';
}

/** Averages the fix into the spot, or starts a new spot. `metres` is the fix's distance from `last`. */
export function moveSpot(spot: Spot | undefined, last: Sighting | undefined, fix: Fix, metres: number): Spot {
  const accuracy = accuracyOf(fix);
  let centre: Position = fix;
  let from = fix.time;
  let error = accuracy;
  let speed = 0;
  if (spot && last) {
    const gapMs = fix.time - last.time;
    const weight = Math.min(1, gapMs / SPEED_BASELINE_MS);
    speed = gapMs > 0 ? spot.speed + ((metres * SECOND) / gapMs - spot.speed) * weight : spot.speed;
    if (distanceMetres(spot, fix) <= SPOT_METRES + Math.max(accuracy, spot.error)) {
      const variance = spot.error ** 2 + (DRIFT_SQUARE_METRES_PER_SECOND * gapMs) / SECOND;
      // Cap a fix's weight at its share of the time, or frequent fixes would drag the spot along a road.
      const share = gapMs / Math.min(SPOT_WINDOW_MS, fix.time - spot.from || 1);
      const gain = Math.min(share, variance / (variance + accuracy ** 2));
      centre = between(spot, fix, gain);
      from = spot.from;
      error = Math.sqrt((variance * accuracy ** 2) / (variance + accuracy ** 2));
    }
  }
  const misreported = misreportOf(spot, fix, speed);
  const gait = gaitOf(fix, speed, fix.time - from, misreported);
  const { lat, lon } = centre;
  const weak = (from === fix.time && gait !== 'resting') || undefined;
  return { lat, lon, from, error: Math.ceil(error), speed: Math.round(speed * 10) / 10, gait, misreported, weak };
}

/** How long a silence must last to mean that the person stayed. Null where no silence does: it may be a tunnel. */
function requiredSilenceMs(gait: Gait, track: DeviceTrack): number | null {
  const paceMs = (track.pace ?? 0) * SECOND;
  // Always wait long enough for the device's next regular report.
  const longestMs = Math.max(LONGEST_WAIT_MS, paceMs + MINUTE);
  if (gait === 'travelling') return null;
  if (gait === 'slowing') return longestMs;
  if (gait === 'resting') return track.hint === 'stopped' ? 0 : Math.max(UPLOAD_GAP_MS, paceMs);
  return Math.min(longestMs, Math.max(WALKING_WAIT_MS, MISSED_REPORTS * paceMs));
}

/** As `requiredSilenceMs`, allowing for a jump away that the next fix may yet confirm. */
export function silenceToStayMs(spot: Spot, track: DeviceTrack): number | null {
  // One fix here and one far away: either may be the outlier, so only another fix can decide.
  if (track.suspect && spot.from === track.last?.time) return null;
  return requiredSilenceMs(track.suspect && spot.gait === 'resting' ? 'walking' : spot.gait, track);
}

/** How long an unseen journey takes that ends at `speed`. */
type JourneySeconds = (metres: number, speed: number) => number;

/** A dwell assumes a stroll, so that its time errs on the short side. */
const stroll: JourneySeconds = (metres, speed) => metres / Math.max(STROLL_MPS, speed);

export const likeliestJourney: JourneySeconds = (metres, speed) => {
  const walked = Math.min(metres, LONGEST_WALK_METRES);
  return walked / Math.max(UNSEEN_MPS, speed) + (metres - walked) / Math.max(TRAVEL_MPS, speed);
};

/** When the person left `last`, judged from the next fix: as late as still leaves time for the journey. */
export function stayedUntil(
  spot: Spot,
  track: DeviceTrack,
  last: Sighting,
  fix: Fix,
  metres: number,
  journeySeconds = stroll,
): number {
  if (track.hint === 'resumed') return last.time;
  const waitMs = requiredSilenceMs(metres <= NEARBY_METRES ? 'walking' : spot.gait, track);
  if (waitMs === null || fix.time - last.time <= Math.max(waitMs, WALKING_WAIT_MS)) return last.time;
  const journeyMs = journeySeconds(metres, fix.speed ?? 0) * SECOND;
  return Math.max(last.time, Math.round(fix.time - journeyMs));
}
