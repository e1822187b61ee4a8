import { isUsablePosition } from '../geo/fix.ts';
import { touches } from '../time/ranges.ts';
import { DAY, MINUTE } from '../time/time.ts';
import type { KeptFix, SetAsideReason } from './decision.ts';
import { STATE_MEMORY_MS } from './past-visits.ts';
import { addsHint, isStaleEvent, supersedes } from './repeats.ts';
import { pauseDuring, type Rules } from './rules.ts';
import { type DeviceTrack, type TrackState, trackOf } from './state.ts';

/** Clocks set by hand are often a few minutes out. */
const CLOCK_TOLERANCE_MS = 10 * MINUTE;
/** A fix older than this and than the user's history is misdated: a receiver's week counter can roll back by decades. */
export const MAX_FIX_AGE_MS = 365 * DAY;
/** A device's clock does not gain this much between two fixes. */
const CLOCK_LEAP_MS = 2 * MINUTE;
/** Eight hours of one fix a minute. They are kept in the user's state, which must stay small. */
const MAX_FUTURE_FIXES = 500;

/** How a fix relates to those before it, which decides what is done with it. */
export type FixClass = 'newest' | 'late' | 'repeat' | 'off-record' | SetAsideReason;

/** Whether any moment from `from` to `to` is in a pause without recording, or an erased range. */
export function isOffRecord({ erased }: Pick<TrackState, 'erased'>, rules: Rules, from: number, to = from): boolean {
  if (pauseDuring(rules, from, to)?.record === false) return true;
  return erased?.some((range) => touches(range, from, to)) ?? false;
}

/** Whether a fix from before `newest` is too old for a rerun, which needs the history around it. */
export function isTooLate({ historyMs }: Rules, { time, received }: KeptFix, newest: number): boolean {
  return time < newest - STATE_MEMORY_MS && time < received - historyMs;
}

/** Whether an off-record fix is the followed device's first since it was last located. */
export function interruptsTracking(state: TrackState, { device, time, received }: KeptFix): boolean {
  const track = trackOf(state, state.followed);
  return track?.id === device && track.last !== undefined && time > track.time && time <= received + CLOCK_TOLERANCE_MS;
}

export function isSetAside(fixClass: FixClass): fixClass is SetAsideReason {
  return fixClass === 'no-position' || fixClass === 'future' || fixClass === 'wrong-clock' || fixClass === 'too-late';
}

/** Whether to hold the fix as dated in the future. One a few minutes ahead is accepted if the device's last was too. */
function isAhead({ future }: TrackState, track: DeviceTrack | undefined, { device, time, received }: KeptFix): boolean {
  const leadMs = time - received;
  if (leadMs <= CLOCK_LEAP_MS) return false;
  if (leadMs > CLOCK_TOLERANCE_MS) return true;
  if (track && (time <= track.time || leadMs <= track.time - track.received + CLOCK_LEAP_MS)) return false;
  return !future?.some((held) => held.device === device && held.time < time);
}

/** Classifies a fix. `isDateConfirmed` is for one that was dated in the future, and that a later fix has confirmed. */
export function classifyFix(state: TrackState, rules: Rules, fix: KeptFix, isDateConfirmed = false): FixClass {
  const { time, received } = fix;
  const track = trackOf(state, fix.device);
  const hint = fix.private ? undefined : fix.hint;
  if (!fix.private && !isUsablePosition(fix)) return 'no-position';
  if (!isDateConfirmed && isAhead(state, track, fix)) {
    const held = state.future?.some((other) => other.time === time && other.device === fix.device);
    if (held || time === track?.time) return 'repeat';
    return isOffRecord(state, rules, received) || isOffRecord(state, rules, time) ? 'off-record' : 'future';
  }
  if (!(time >= received - Math.max(MAX_FIX_AGE_MS, rules.historyMs))) return 'wrong-clock';
  // A ping that does not say when it was written may be an old position under a new time.
  if (hint === 'ping' && !fix.private && fix.written === undefined) return 'repeat';
  if (track && time <= track.time) {
    // An old ping is a repeat. Other old fixes count as late, as a delayed one looks like a repeat, and rerunning a
    // repeat is harmless.
    if (hint === 'ping') return 'repeat';
    if (time === track.time && !addsHint(track, fix) && !supersedes(track, fix)) return 'repeat';
  }
  if (track && isStaleEvent(track, fix)) return 'repeat';
  if (isOffRecord(state, rules, time)) return 'off-record';
  if (track && time < track.time) return isTooLate(rules, fix, track.time) ? 'too-late' : 'late';
  return 'newest';
}

/** Keeps a fix dated in the future. At the limit, it drops the one whose neighbours are closest in time. */
export function holdFuture(state: TrackState, fix: KeptFix): void {
  const held = [...(state.future ?? []), fix].sort((a, b) => a.time - b.time);
  if (held.length > MAX_FUTURE_FIXES) {
    const gaps = held.map((_, index) => (held[index + 1]?.time ?? Infinity) - (held[index - 1]?.time ?? -Infinity));
    held.splice(gaps.indexOf(Math.min(...gaps)), 1);
  }
  state.future = held;
}

/**
 * Whether the device's clock was the wrong one. A wrong server clock affects every fix, or is seen to run backwards, so
 * a single fix far ahead is the device's fault.
 */
function isMisdated(held: KeptFix[], track: DeviceTrack | undefined): boolean {
  const [only, another] = held;
  if (!only || another || !track) return false;
  return only.time > only.received + CLOCK_TOLERANCE_MS && only.received >= track.received;
}

/**
 * Settles a device's future-dated fixes once a well-dated one arrives. Those dated before it were right, so the
 * server's clock was wrong, and they are returned. The rest are dropped.
 */
export function releaseFuture(state: TrackState, { device, time, received }: KeptFix): KeptFix[] {
  const own = state.future?.filter((fix) => fix.device === device) ?? [];
  const others = state.future?.filter((fix) => fix.device !== device) ?? [];
  state.future = others.length > 0 ? others : undefined;
  if (isMisdated(own, trackOf(state, device))) return [];
  return own.filter((fix) => fix.time < time).map((fix) => ({ ...fix, received }));
}
