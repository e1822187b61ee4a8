import type { Position } from './fix.ts';
import { wrapDegrees } from './geometry.ts';
import type { Ring } from './place.ts';

/** Sides this close touch. It is about a micrometre, a thousand times the rounding of a coordinate. */
const TOUCH_DEGREES = 1e-11;
/** A corner within about a millimetre of the one before repeats it. */
const REPEAT_DEGREES = 1e-8;
/** Each side that passes through a corner is sorted again there. A slit to a hole makes two. */
const MOST_SIDES_THROUGH = 8;
const OVERLAPS = 'overlaps itself, or has a hole that is not inside it,';
/** The sweep runs at an angle at which nobody draws, so that no side lies along it. */
const [COS, SIN] = [Math.cos(1), Math.sin(1)];

export interface OutlineFault extends Position {
  /** Follows the word "polygon", and says where. */
  reason: string;
}

interface Corner extends Position {
  x: number;
  y: number;
  /** The sides that lead on from here, in the sweep's direction. */
  starts: Side[];
}

interface Side {
  start: Corner;
  end: Corner;
  slope: number;
  /** What passing over it, towards greater `x`, adds to the number of times that the ground is covered. */
  step: number;
  /** That number, just past it. */
  cover: number;
}

function distinctCorners(ring: Ring, [originLon, originLat]: [number, number]): Corner[] {
  const isRepeat = (a: Corner, b: Corner | undefined): boolean =>
    b !== undefined && Math.abs(a.x - b.x) + Math.abs(a.y - b.y) < REPEAT_DEGREES;
  const corners: Corner[] = [];
  for (const [lon, lat] of ring) {
    const [east, north] = [wrapDegrees(lon - originLon), lat - originLat];
    const corner = { lat, lon, x: east * COS - north * SIN, y: east * SIN + north * COS, starts: [] };
    if (!isRepeat(corner, corners.at(-1))) corners.push(corner);
  }
  while (corners.length > 1 && isRepeat(corners[0] as Corner, corners.at(-1))) corners.pop();
  return corners;
}

/** An outline adds one to the cover and a hole takes one away, whichever way round each was drawn. */
function joinCorners(corners: Corner[], isHole: boolean): void {
  const pairs = corners.map((from, i): [Corner, Corner] => [from, corners[(i + 1) % corners.length] as Corner]);
  const isClockwise = pairs.reduce((area, [a, b]) => area + a.x * b.y - b.x * a.y, 0) < 0;
  for (const [from, to] of pairs) {
    if (from.y === to.y) continue;
    const [start, end] = from.y < to.y ? [from, to] : [to, from];
    const step = (start === from) === (isClockwise !== isHole) ? 1 : -1;
    start.starts.push({ start, end, slope: (end.x - start.x) / (end.y - start.y), step, cover: 0 });
  }
}

function xAt({ start, end, slope }: Side, y: number): number {
  return y === end.y ? end.x : start.x + (y - start.y) * slope;
}

function gapAt(left: Side, right: Side, y: number): number {
  return xAt(right, y) - xAt(left, y);
}

/** The gap between two neighbours where the first of them ends. */
function lastGap(left: Side, right: Side): number {
  return gapAt(left, right, Math.min(left.end.y, right.end.y));
}

function crossingOf(left: Side | undefined, right: Side | undefined): Position | undefined {
  if (!left || !right || lastGap(left, right) >= -TOUCH_DEGREES) return undefined;
  const { start, end } = left;
  const share = gapAt(left, right, start.y) / (left.slope - right.slope) / (end.y - start.y);
  return {
    lat: start.lat + (end.lat - start.lat) * share,
    lon: wrapDegrees(start.lon + wrapDegrees(end.lon - start.lon) * share),
  };
}

/** How many of the open sides lie before `x`. */
function countBefore(open: Side[], x: number, y: number): number {
  let [low, high] = [0, open.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (xAt(open[middle] as Side, y) < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The covers between sides that meet at a corner. Sides that run along each other have no ground between them. */
function coversBetween(sides: Side[], gapOf: (left: Side, right: Side) => number): number[] {
  return sides
    .filter((side, i) => i + 1 === sides.length || gapOf(side, sides[i + 1] as Side) > TOUCH_DEGREES)
    .map(({ cover }) => cover);
}

/** Takes the sweep past a corner. Gives any fault that this brings to light, and the covers round the corner. */
function pass(open: Side[], corner: Corner): { found: OutlineFault | undefined; covers: number[] } {
  const { x, y, starts } = corner;
  const first = countBefore(open, x - TOUCH_DEGREES, y);
  const before = open.slice(first, countBefore(open, x + TOUCH_DEGREES, y));
  const after = [...before.filter(({ end }) => end.y > y), ...starts].sort((a, b) => a.slope - b.slope);
  if (after.length - starts.length > MOST_SIDES_THROUGH) return { found: fault(OVERLAPS, corner), covers: [] };
  let cover = open[first - 1]?.cover ?? 0;
  const covers = [cover, ...coversBetween(before, (a, b) => gapAt(a, b, Math.max(a.start.y, b.start.y)))];
  for (const side of after) side.cover = cover += side.step;
  covers.push(...coversBetween(after, lastGap));
  open.splice(first, before.length, ...after);
  const last = first + after.length;
  // Sides that only touch at a corner have two covers round it. Sides that cross there have three.
  const crossing =
    Math.max(...covers) - Math.min(...covers) > 1
      ? corner
      : (crossingOf(open[first - 1], open[first]) ?? crossingOf(open[last - 1], open[last]));
  return { found: crossing && fault('has sides that cross', crossing), covers };
}

function fault(what: string, { lat, lon }: Position): OutlineFault {
  return { lat, lon, reason: `${what} at latitude ${lat.toFixed(6)}, longitude ${lon.toFixed(6)}` };
}

/**
 * Why a polygon has no plain inside, if so. Rings may touch themselves and each other, and repeat corners. A line
 * sweeps over the corners and compares only neighbouring sides, as in the test of Shamos and Hoey.
 */
export function outlineFault(polygon: Ring[]): OutlineFault | undefined {
  const rings = polygon.map((ring) => distinctCorners(ring, polygon[0]?.[0] ?? [0, 0]));
  for (const [index, ring] of rings.entries()) joinCorners(ring, index > 0);
  const corners = rings.flat().sort((a, b) => a.y - b.y || a.x - b.x);
  const open: Side[] = [];
  let miscovered: Corner | undefined;
  for (const [index, corner] of corners.entries()) {
    const next = corners[index + 1];
    if (next?.x === corner.x && next.y === corner.y) {
      corner.starts.push(...next.starts);
      next.starts = corner.starts;
      continue;
    }
    const { found, covers } = pass(open, corner);
    if (found) return found;
    if (covers.some((cover) => cover < 0 || cover > 1)) miscovered ??= corner;
  }
  return miscovered && fault(OVERLAPS, miscovered);
}
