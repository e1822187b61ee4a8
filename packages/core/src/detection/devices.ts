import type { Position } from '../geo/fix.ts';
import { distanceMetres } from '../geo/geometry.ts';
import { HOUR } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { accuracyOf, isUnderWay, SHARP_METRES } from './motion.ts';
import { type DeviceTrack, type Tracking, trackOf } from './state.ts';

const MAX_DEVICES = 8;
/** A device that lies still indoors seems to wander, but by less than this. */
const CARRIED_METRES = 150;
/** A new device that appears after the followed one has been silent for this long is its replacement. */
const REPLACED_AFTER_MS = 12 * HOUR;

/** Starts a track for a new device, forgetting the longest-silent one where there are too many. */
export function addDevice(tracking: Tracking, { device, time, received }: KeptFix): DeviceTrack {
  if (tracking.devices.length >= MAX_DEVICES) {
    const [stalest] = tracking.devices.filter(({ id }) => id !== tracking.followed).sort((a, b) => a.time - b.time);
    tracking.devices = tracking.devices.filter((track) => track !== stalest);
  }
  const track = { id: device, time, received };
  tracking.devices.push(track);
  return track;
}

/** Null stands for a private position, which is apart from any other. */
function isApart(parked: Position | null, now: Position | null, accuracy: number): boolean {
  return parked && now ? distanceMetres(parked, now) > CARRIED_METRES + accuracy : parked !== now;
}

/** Whether a fix from a device that is not followed gives any sign that it has moved. */
export function hasMoved({ parked }: DeviceTrack, fix: KeptFix): boolean {
  if (fix.private) return parked?.at !== null;
  return accuracyOf(fix) <= SHARP_METRES && (!parked || isApart(parked.at, fix, accuracyOf(fix)));
}

/** Whether the followed device was carried away from `at`, so that the person cannot have picked up a device there. */
function isOutOfReach(tracking: Tracking, at: Position | null): boolean {
  const followed = trackOf(tracking, tracking.followed);
  return followed?.carried === true && isApart(at, followed.last ?? null, followed.last?.accuracy ?? 0);
}

/**
 * Records a fix from a device that is not followed, and says whether to follow it from now on. That takes two fixes in
 * a row away from where it lay, while the followed device has not moved. A still device can give the same wrong
 * position twice, so one that lay out of the person's reach must also be seen moving.
 */
export function isCarriedOff(tracking: Tracking, track: DeviceTrack, fix: KeptFix): boolean {
  const accuracy = fix.private ? 0 : accuracyOf(fix);
  if (accuracy > SHARP_METRES) return false;
  const { parked, last, hidden } = track;
  const at = fix.private ? null : { lat: fix.lat, lon: fix.lon };
  let carried = false;
  if (!parked) {
    carried = fix.time - (trackOf(tracking, tracking.followed)?.time ?? fix.time) > REPLACED_AFTER_MS;
    track.parked = { at, time: fix.time };
  } else if (!isApart(parked.at, at, accuracy)) {
    track.parked = { at: parked.at, time: fix.time };
  } else if ((last || hidden) && isApart(parked.at, last ?? null, last?.accuracy ?? 0)) {
    const underWay = last && !fix.private ? isUnderWay(last, fix) : hidden !== fix.private;
    carried = (tracking.movedAt ?? 0) <= parked.time && (underWay || !isOutOfReach(tracking, parked.at));
    track.parked = { at, time: fix.time };
  }
  if (!carried) track.last = at ? { ...at, time: fix.time, accuracy } : undefined;
  return carried;
}

export function follow(tracking: Tracking, track: DeviceTrack, time: number): void {
  const former = trackOf(tracking, tracking.followed);
  if (former) {
    const { last, hidden } = former;
    if (last || hidden) former.parked = { at: last ? { lat: last.lat, lon: last.lon } : null, time: former.time };
    former.suspect = undefined;
    tracking.handover = { device: former.id, time };
  }
  track.parked = undefined;
  tracking.followed = track.id;
  tracking.movedAt = time;
}
