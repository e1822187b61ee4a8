import type { Fix, Position } from '../geo/fix.ts';
import { between, distanceMetres } from '../geo/geometry.ts';
import { MINUTE, SECOND } from '../time/time.ts';
import type { DeviceTrack, Gait, Sighting, Spot } from './state.ts';

/** Satellite and Wi-Fi positions claim this or better. Anything worse comes from masts. */
export const SHARP_METRES = 100;
/** A source that gives no accuracy is nearly always a satellite receiver. */
const ASSUMED_ACCURACY_METRES = 20;
/** Moving about a room or a platform is not moving on. */
const SPOT_METRES = 30;
/** A spot is the average of about this long, so it follows a move from one side of a wall to the other. */
const SPOT_MEMORY_MS = 5 * MINUTE;
/** How fast the doubt about a resting person's position grows, in square metres a second. */
const DRIFT = 10;
/** Someone who stays in a spot for longer than it takes to leave it at this speed, in metres a second, is resting. */
const DAWDLE_SPEED = 0.8;
/** Speeds, in metres a second: a stroll, the briskest walk, and more than anyone does just before parking. */
const STROLL_SPEED = 1.2;
const WALK_SPEED = 2.5;
const TRAVEL_SPEED = 7;
/** Faster than road traffic. Trains and aircraft are borne out by their next fix. */
const JUMP_SPEED = 60;
/** Nobody gets up, drives off and parks again within this. */
const SHORTEST_TRIP_MS = 90 * SECOND;
/** Positions closer in time than this say more about noise than speed, so they are blended. */
const SPEED_BASELINE_MS = 30 * SECOND;
/** The slower of two speeds that agree is at least this share of the faster. Knots for metres a second give 0.51. */
const AGREEING_SHARE = 0.6;
/** Braking or pulling away puts the reported and the implied speed at odds for less than this. */
const MISREPORTED_MS = 45 * SECOND;
/** A longer gap is the phone asleep or offline, not its pace. */
const LONGEST_PACE_MS = 20 * MINUTE;
/** Apps can be set to upload as seldom as once an hour. */
const LONGEST_HOLD_MS = 65 * MINUTE;
/** The weight of the newest gap in the pace. */
const PACE_WEIGHT = 0.3;
/** One missed report is common. Two and a half mean that the phone has stopped reporting. */
const MISSED_REPORTS = 2.5;
/** A pause between two uploads, not within one. */
const UPLOAD_GAP_MS = 20 * SECOND;
/** Most tunnels are passed, and the 500 m between an economical phone's reports strolled, within this. */
const LONGEST_WAIT_MS = 12 * MINUTE;
/** A phone that takes a walker to have stopped can stay quiet for five minutes before it notices otherwise. */
const WALKING_WAIT_MS = 6 * MINUTE;
/** A next fix this close shows that the silence was spent here, however fast the person came in. */
export const NEARBY_METRES = 300;

export function accuracyOf({ accuracy }: Fix): number {
  return accuracy || ASSUMED_ACCURACY_METRES;
}

/** Learns how often the device measures and uploads, and makes `fix` its newest. */
export function noteReport(track: DeviceTrack, fix: Pick<Fix, 'time' | 'received' | 'hint'>): void {
  const gap = fix.time - track.time;
  if (gap > 0 && gap <= LONGEST_PACE_MS) {
    const pace = track.pace ?? gap / SECOND;
    track.pace = Math.round(pace + (gap / SECOND - pace) * PACE_WEIGHT);
  }
  const quiet = fix.received - track.received;
  const startsUpload = quiet > UPLOAD_GAP_MS || (gap > 0 && quiet >= gap / 2);
  if (startsUpload && fix.hint !== 'ping') {
    const held = Math.min(quiet, fix.received - fix.time);
    // One long hold is a spell out of coverage. Two running are the phone's habit.
    const longest = track.heldLong ? LONGEST_HOLD_MS : LONGEST_PACE_MS;
    track.holdBack = held > UPLOAD_GAP_MS && held <= longest ? Math.round(held / SECOND) : undefined;
    track.heldLong = held > LONGEST_PACE_MS / 2 || undefined;
  }
  track.time = fix.time;
  track.received = fix.received;
  track.hint = fix.hint;
}

/** Whether the fix is too far from the last to have been reached in the time. */
export function isJump(spot: Spot | undefined, last: Sighting, fix: Fix, metres: number): boolean {
  // The phone's own visit report rests on many measurements, and no further fix may come to bear it out.
  if (fix.hint === 'stopped') return false;
  const gap = fix.time - last.time;
  const restToRest = spot?.gait === 'resting' && (fix.speed ?? Infinity) <= WALK_SPEED && gap <= SHORTEST_TRIP_MS;
  const speed = restToRest ? TRAVEL_SPEED : Math.max(JUMP_SPEED, 2 * (fix.speed ?? 0));
  return metres - last.accuracy - accuracyOf(fix) > Math.max(NEARBY_METRES, (speed * gap) / SECOND);
}

/** Whether the fix shows movement, by its own speed or by lying further from the last than their errors explain. */
export function isUnderWay(last: Sighting, fix: Fix): boolean {
  return (fix.speed ?? 0) >= DAWDLE_SPEED || distanceMetres(last, fix) > SPOT_METRES + last.accuracy + accuracyOf(fix);
}

/** An app may send its speed in another unit than the protocol's, or go on sending an old one. */
function misreportOf(before: Spot | undefined, { speed, time }: Fix, impliedSpeed: number): Spot['misreported'] {
  if (!before || speed === undefined) return undefined;
  const faster = Math.max(speed, impliedSpeed);
  if (faster < TRAVEL_SPEED || Math.min(speed, impliedSpeed) >= AGREEING_SHARE * faster) return undefined;
  const as = speed < impliedSpeed ? 'slow' : 'fast';
  return before.misreported?.as === as ? before.misreported : { as, since: time };
}

function gaitOf(fix: Fix, impliedSpeed: number, restedMs: number, misreported: Spot['misreported']): Gait {
  const { speed, hint } = fix;
  if (hint === 'stopped') return 'resting';
  if (hint === 'resumed') return 'travelling';
  const rested = (restedMs / SECOND) * DAWDLE_SPEED >= SPOT_METRES + accuracyOf(fix);
  const contradicted = misreported !== undefined && fix.time - misreported.since >= MISREPORTED_MS;
  const believed = contradicted ? undefined : speed;
  // A phone that reports entering a region will also report leaving it, so its silence counts for more.
  if ((believed ?? (rested ? 0 : impliedSpeed)) >= TRAVEL_SPEED) return hint === 'entered' ? 'slowing' : 'travelling';
  if (hint === 'exited' || (speed ?? 0) > WALK_SPEED) return 'slowing';
  if (rested) return 'resting';
  // Android reports a speed of 0 when it has none, so a fast approach casts doubt on it.
  return impliedSpeed >= TRAVEL_SPEED ? 'slowing' : 'walking';
}

/** Averages the fix into the spot, or starts a new spot. `metres` is the fix's distance from `last`. */
export function moveSpot(spot: Spot | undefined, last: Sighting | undefined, fix: Fix, metres: number): Spot {
  const accuracy = accuracyOf(fix);
  let centre: Position = fix;
  let from = fix.time;
  let error = accuracy;
  let speed = 0;
  if (spot && last) {
    const gap = fix.time - last.time;
    const weight = Math.min(1, gap / SPEED_BASELINE_MS);
    speed = gap > 0 ? spot.speed + ((metres * SECOND) / gap - spot.speed) * weight : spot.speed;
    if (distanceMetres(spot, fix) <= SPOT_METRES + Math.max(accuracy, spot.error)) {
      const variance = spot.error ** 2 + (DRIFT * gap) / SECOND;
      // No fix weighs more than its share of the time, or frequent ones would drag the spot along a road.
      const share = gap / Math.min(SPOT_MEMORY_MS, fix.time - spot.from || 1);
      const gain = Math.min(share, variance / (variance + accuracy ** 2));
      centre = between(spot, fix, gain);
      from = spot.from;
      error = Math.sqrt((variance * accuracy ** 2) / (variance + accuracy ** 2));
    }
  }
  const misreported = misreportOf(spot, fix, speed);
  const gait = gaitOf(fix, speed, fix.time - from, misreported);
  const { lat, lon } = centre;
  return { lat, lon, from, error: Math.ceil(error), speed: Math.round(speed * 10) / 10, gait, misreported };
}

/** How long a silence must last to mean that the person stayed. Null where no silence does: it may be a tunnel. */
export function patienceMs(gait: Gait, track: DeviceTrack): number | null {
  const paceMs = (track.pace ?? 0) * SECOND;
  // However long that takes, the next regular report gets its chance.
  const longest = Math.max(LONGEST_WAIT_MS, paceMs + MINUTE);
  if (gait === 'travelling') return null;
  if (gait === 'slowing') return longest;
  if (gait === 'resting') return track.hint === 'stopped' ? 0 : Math.max(UPLOAD_GAP_MS, paceMs);
  return Math.min(longest, Math.max(WALKING_WAIT_MS, MISSED_REPORTS * paceMs));
}

/** When the person left `last`, judged from the next fix: as late as still leaves time for the journey. */
export function stayedUntil(spot: Spot, track: DeviceTrack, last: Sighting, fix: Fix, metres: number): number {
  if (track.hint === 'resumed') return last.time;
  const patience = patienceMs(metres <= NEARBY_METRES ? 'walking' : spot.gait, track);
  if (patience === null || fix.time - last.time <= Math.max(patience, WALKING_WAIT_MS)) return last.time;
  const journeyMs = (metres / Math.max(STROLL_SPEED, fix.speed ?? 0)) * SECOND;
  return Math.max(last.time, Math.round(fix.time - journeyMs));
}
