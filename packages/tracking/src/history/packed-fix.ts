import type { KeptFix } from '@sojourn/core/detection';
import type { Fix, Hint } from '@sojourn/core/geo';
import { isWithin, type TimeRange } from '@sojourn/core/time';

/** A fix without its field names, which would be half of every message and log record. A marker has no position. */
export type PackedFix = [
  time: number,
  receivedAfterMs: number,
  device: string,
  lat?: number,
  lon?: number,
  accuracy?: number | null,
  speed?: number | null,
  written?: number | null,
  hint?: Hint | null,
];

export function packFix(fix: KeptFix): PackedFix {
  if (fix.private) return [fix.time, fix.received - fix.time, fix.device];
  const { time, received, device, lat, lon, accuracy = null, speed = null, written = null, hint = null } = fix;
  if (written === null && hint === null) return [time, received - time, device, lat, lon, accuracy, speed];
  return [time, received - time, device, lat, lon, accuracy, speed, written, hint];
}

/** For erasing. A fix that is dated in the future was taken by the time that it was received. */
export function isFixWithin([time, receivedAfterMs]: PackedFix, range: TimeRange): boolean {
  return isWithin(time, range) || isWithin(time + Math.min(0, receivedAfterMs), range);
}

export function unpackFix([
  time,
  receivedAfterMs,
  device,
  lat,
  lon,
  accuracy,
  speed,
  written,
  hint,
]: PackedFix): KeptFix {
  const received = time + receivedAfterMs;
  if (lat === undefined || lon === undefined) return { private: true, time, received, device };
  const fix: Fix = { time, received, device, lat, lon };
  if (typeof accuracy === 'number') fix.accuracy = accuracy;
  if (typeof speed === 'number') fix.speed = speed;
  if (typeof written === 'number') fix.written = written;
  if (hint) fix.hint = hint;
  return fix;
}
