import type { KeptFix } from '../detection/decision.ts';
import { observe } from '../detection/observe.ts';
import { makeRules } from '../detection/rules.ts';
import { type Sighting, type Tracking, trackOf } from '../detection/state.ts';
import type { Step } from '../detection/visits.ts';
import type { Position } from '../geo/fix.ts';
import { distanceMetres } from '../geo/geometry.ts';
import { MINUTE, type TimeRange } from '../time/time.ts';
import type { Steps } from './steps.ts';

/** A step shorter than this, plus the errors of its two fixes, may be jitter. */
const STEP_METRES = 20;
/** A phone that saves its battery reports a trip this seldom. */
export const LONGEST_STEP_MS = 20 * MINUTE;

/** Where the person was from one fix to the last that agreed with it. Null in or near a private place. */
export interface Waypoint extends TimeRange {
  at: Position | null;
  accuracy: number;
}

/** Whether `middle` is a lone fix far out between two that lie close together. */
function isSpike(before: Waypoint | undefined, middle: Waypoint, next: Position): boolean {
  if (!before?.at || !middle.at || middle.to > middle.from) return false;
  const shorter = Math.min(distanceMetres(before.at, middle.at), distanceMetres(middle.at, next));
  return shorter > 2 * distanceMetres(before.at, next);
}

function extend(path: Waypoint[], { lat, lon, time, accuracy }: Sighting): void {
  const at = { lat, lon };
  const agrees = (point: Waypoint | undefined): point is Waypoint =>
    point?.at != null && distanceMetres(point.at, at) <= STEP_METRES + point.accuracy + accuracy;
  const newest = path.at(-1);
  if (newest && isSpike(path.at(-2), newest, at)) path.pop();
  const last = path.at(-1);
  if (agrees(last) && time - last.to <= LONGEST_STEP_MS) last.to = time;
  else path.push({ at, accuracy, from: time, to: time });
}

/** The way that the person took: the fixes that tracking trusts, of the device that it follows, less their jitter. */
export function* followedPath(fixes: readonly KeptFix[]): Steps<Waypoint[]> {
  const tracking: Tracking = { devices: [], visits: [] };
  const step: Step = { tracking, rules: makeRules([], []), events: [] };
  const path: Waypoint[] = [];
  for (const fix of fixes) {
    yield;
    const { followed, movedAt = 0 } = tracking;
    observe(step, fix);
    // The former device has only been lying somewhere since it last moved.
    if (tracking.followed !== followed) path.length = path.findLastIndex(({ from }) => from < movedAt) + 1;
    if (fix.device !== tracking.followed) continue;
    const [sighting, last] = [trackOf(tracking, fix.device)?.last, path.at(-1)];
    if (sighting?.time === fix.time) extend(path, sighting);
    else if (fix.private && last?.at === null) last.to = fix.time;
    else if (fix.private) path.push({ at: null, accuracy: 0, from: fix.time, to: fix.time });
  }
  return path;
}
