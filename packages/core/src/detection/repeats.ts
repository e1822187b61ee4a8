import type { Hint } from '../geo/fix.ts';
import { distanceMetres } from '../geo/geometry.ts';
import { SECOND } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { accuracyOf, isJump, SHARP_METRES } from './motion.ts';
import type { DeviceTrack } from './state.ts';

/** A region event that was triggered by the last fix comes within this time of it. */
const EVENT_DELAY_MS = 30 * SECOND;

function isRegionEvent(hint: Hint | undefined): boolean {
  return hint === 'entered' || hint === 'exited';
}

/** OwnTracks on iOS gives a region event the position of its last report, however long ago and far back that was. */
export function isStaleEvent({ last, suspect }: DeviceTrack, fix: KeptFix): boolean {
  const previous = suspect ?? last;
  if (!previous || fix.private || !isRegionEvent(fix.hint)) return false;
  return fix.lat === previous.lat && fix.lon === previous.lon && fix.time - previous.time > EVENT_DELAY_MS;
}

/** Whether a fix that shares its time with the device's newest gives a better position for that moment. */
export function supersedes({ last, suspect, hint, hidden, time }: DeviceTrack, fix: KeptFix): boolean {
  if (fix.private || fix.hint || accuracyOf(fix) > SHARP_METRES) return false;
  if (!last) return !hidden || isRegionEvent(hint);
  const metres = distanceMetres(last, fix);
  // Two outliers with the same time must not confirm each other.
  if (last.time < time) return suspect?.time !== time || !isJump(undefined, last, fix, metres);
  if (suspect || metres <= accuracyOf(fix)) return false;
  return isRegionEvent(hint) || 2 * accuracyOf(fix) <= last.accuracy;
}

/** Whether a fix that shares its time with the device's newest adds a hint, such as entering a region. */
export function addsHint({ last, hint, time }: DeviceTrack, fix: KeptFix): boolean {
  if (fix.private || !fix.hint || hint) return false;
  if (!isRegionEvent(fix.hint) || last?.time !== time) return true;
  return distanceMetres(last, fix) <= last.accuracy + accuracyOf(fix);
}
