import type { Position } from '../geo/fix.ts';
import { distanceMetres } from '../geo/geometry.ts';
import { subtractRanges } from '../time/ranges.ts';
import { HOUR, MINUTE, SECOND, type TimeRange } from '../time/time.ts';
import { LONGEST_STEP_MS, type Waypoint } from './path.ts';

/** A longer silence is still part of a trip if it covers the ground of a train or an aircraft. */
const RIDE_MPS = 15;
export const LONGEST_RIDE_MS = 12 * HOUR;
/** Someone who does not move for longer than this is not on a trip. */
const LONGEST_HALT_MS = 10 * MINUTE;
/** Anything less is moving about one spot. */
const SHORTEST_TRIP_METRES = 100;
const SHORTEST_GAP_MS = 5 * MINUTE;

/** A visit or a stay. */
export interface Halt extends TimeRange, Position {}

export interface Trip extends TimeRange {
  metres: number;
}

/**
 * The path through a time between halts. A place can be kilometres wide, so its centre stands in only for a fix that
 * is missing.
 */
function pathThrough({ from, to }: TimeRange, halts: readonly Halt[], path: readonly Waypoint[]): Waypoint[] {
  const end = (time: number, halt: Halt | undefined, nearest: Waypoint | undefined): Waypoint[] => {
    const wasThere = halt && nearest && nearest.to >= halt.from && nearest.from <= halt.to;
    return halt ? [{ at: wasThere ? nearest.at : halt, accuracy: 0, from: time, to: time }] : [];
  };
  const [left, reached] = [halts.find((halt) => halt.to === from), halts.find((halt) => halt.from === to)];
  const [before, after] = [path.findLast((point) => point.from <= from), path.find((point) => point.to >= to)];
  const within = path
    .filter((point) => point.to > from && point.from < to)
    .map((point) => ({ ...point, from: Math.max(from, point.from), to: Math.min(to, point.to) }));
  return [...end(from, left, before), ...within, ...end(to, reached, after)];
}

/** The steps of each unbroken run of movement. */
function runsOf(path: readonly Waypoint[]): Trip[][] {
  const runs: Trip[][] = [[]];
  for (const [index, point] of path.entries()) {
    const next = path[index + 1];
    if (point.at && point.to - point.from <= LONGEST_HALT_MS) runs.at(-1)?.push({ ...point, metres: 0 });
    else runs.push([]);
    const metres = point.at && next?.at ? distanceMetres(point.at, next.at) : 0;
    const longestMs = Math.min(LONGEST_RIDE_MS, LONGEST_STEP_MS + (metres / RIDE_MPS) * SECOND);
    if (point.at && next?.at && next.from - point.to <= longestMs)
      runs.at(-1)?.push({ from: point.to, to: next.from, metres });
    else runs.push([]);
  }
  return runs;
}

/** The part of a run that lies in the range, so that the days of a trip over midnight add up to it. */
function tripWithin(steps: Trip[], range: TimeRange): Trip[] {
  const from = Math.max(range.from, steps[0]?.from ?? Infinity);
  const to = Math.min(range.to, steps.at(-1)?.to ?? -Infinity);
  if (to <= from || steps.reduce((sum, { metres }) => sum + metres, 0) < SHORTEST_TRIP_METRES) return [];
  const shareOf = (step: Trip): number =>
    step.to === step.from
      ? Number(step.from >= from && step.from <= to)
      : Math.max(0, Math.min(step.to, to) - Math.max(step.from, from)) / (step.to - step.from);
  return [{ from, to, metres: Math.round(steps.reduce((sum, step) => sum + step.metres * shareOf(step), 0)) }];
}

/**
 * Divides the time of a range that no halt takes into trips, and gaps of which nothing can be told. With no path, as
 * once fixes have expired, a short way from one halt to the next is a trip in a straight line.
 */
export function tripsAndGaps(
  range: TimeRange,
  halts: readonly Halt[],
  path: readonly Waypoint[],
  offRecord: readonly TimeRange[] = [],
): { trips: Trip[]; gaps: TimeRange[] } {
  const trips = subtractRanges({ from: -Infinity, to: Infinity }, [...halts, ...offRecord])
    .filter(({ from, to }) => from < range.to && to > range.from)
    .flatMap((between) => runsOf(pathThrough(between, halts, path)))
    .flatMap((steps) => tripWithin(steps, range));
  const gaps = subtractRanges(range, [...halts, ...trips]);
  return { trips, gaps: gaps.filter(({ from, to }) => to - from >= SHORTEST_GAP_MS) };
}
