import { DAY, HOUR, isWithin, MINUTE, type TimeRange } from '@sojourn/core/time';
import { groupBy } from '@sojourn/runtime/collections';

const BUCKET_MS = 5 * MINUTE;
const SWEEP_EVERY_MS = 15 * MINUTE;
/** A sweep finds fixes that were uploaded late, up to this far behind the newest fix. */
const SWEEP_DEPTH_MS = 2 * HOUR;
/** The furthest back that a sweep reads, as it must fetch its whole range again. */
const MAX_SWEEP_DEPTH_MS = DAY;
const LONGEST_CATCH_UP_MS = 7 * DAY;
/** Phones' clocks run a little fast. A fix dated further ahead is left until its time has come. */
const CLOCK_TOLERANCE_MS = MINUTE;

/**
 * Servers filter on when a fix was measured, not on when it was uploaded. So the cursor follows the newest fix rather
 * than the clock, each poll overlaps the last, and now and then a sweep reads much further back. It holds no position.
 */
export interface Cursor {
  /** Nothing before this is read again. */
  floor: number;
  /** The time of the newest fix taken. */
  newest: number;
  /** How many fixes have been read from each five-minute bucket since the floor, by the bucket's number. */
  counts: Record<number, number>;
  sweptAt: number;
  /** `newest` at the last sweep. The next two reach back to it, so a gap of any length can be filled in meanwhile. */
  newestAtSweep: number;
  /** Set after a reply was too large: the next poll reads only up to here. */
  until?: number;
  /** The pauses that polling has not yet reached, in order. It skips the time of each. */
  pauses?: TimeRange[];
}

function bucketOf(time: number): number {
  return Math.floor(time / BUCKET_MS);
}

function bucketStart(time: number): number {
  return bucketOf(time) * BUCKET_MS;
}

/** By default a source brings only the last ten minutes, so that adding it checks nobody in for the past. */
export function newCursor(now: number, floor = now - 2 * BUCKET_MS): Cursor {
  return { floor, newest: floor - 1, counts: {}, sweptAt: now, newestAtSweep: floor };
}

export function withPause(cursor: Cursor, pause: TimeRange): Cursor {
  return { ...cursor, pauses: [...(cursor.pauses ?? []), pause] };
}

function isSweepDue({ sweptAt, until }: Cursor, now: number): boolean {
  return until === undefined && now - sweptAt >= SWEEP_EVERY_MS;
}

export function rangeToRead(cursor: Cursor, now: number): TimeRange {
  const overlap = isSweepDue(cursor, now) ? 0 : bucketStart(cursor.newest - BUCKET_MS);
  const from = Math.max(cursor.floor, overlap, bucketStart(now - LONGEST_CATCH_UP_MS));
  const to = Math.min(cursor.until ?? now + CLOCK_TOLERANCE_MS, cursor.pauses?.[0]?.from ?? Number.POSITIVE_INFINITY);
  return { from, to: Math.max(from + 1, to) };
}

/** The cursor to use after a reply that was too large: a sweep is skipped, and any other range is halved. */
export function narrowed(cursor: Cursor, now: number): Cursor {
  if (isSweepDue(cursor, now)) return { ...cursor, sweptAt: now };
  const { from, to } = rangeToRead(cursor, now);
  return { ...cursor, until: Math.max(from + BUCKET_MS, bucketStart((from + to) / 2)) };
}

function moveFloor(cursor: Cursor, now: number): Cursor {
  const { newest, newestAtSweep, until } = cursor;
  const [pause, ...pauses] = cursor.pauses ?? [];
  if (pause && pause.from <= (until ?? now + CLOCK_TOLERANCE_MS))
    return { ...cursor, floor: pause.to, until: undefined, pauses };
  // Move past the narrowed range even if it was empty, or it would be read for ever.
  if (until !== undefined) return { ...cursor, floor: Math.min(until, now), until: undefined };
  if (!isSweepDue(cursor, now)) return cursor;
  const reach = Math.max(Math.min(newest - SWEEP_DEPTH_MS, newestAtSweep), newest - MAX_SWEEP_DEPTH_MS);
  return { ...cursor, floor: Math.max(cursor.floor, bucketStart(reach)), sweptAt: now, newestAtSweep: newest };
}

/**
 * Picks the new fixes from the answer to `rangeToRead(cursor, now)`. If a bucket has gained fixes behind the newest,
 * all of it is passed on again, which is safe as history drops repeats.
 */
export function advance<Timed extends { time: number }>(
  cursor: Cursor,
  answer: Timed[],
  now: number,
): { cursor: Cursor; fresh: Timed[] } {
  const { from, to } = rangeToRead(cursor, now);
  const inRange = answer.filter(({ time }) => isWithin(time, { from, to })).sort((a, b) => a.time - b.time);
  const distinct = inRange.filter(({ time }, index) => time !== inRange[index - 1]?.time);
  const counts = { ...cursor.counts };
  const fresh = [...groupBy(distinct, ({ time }) => bucketOf(time))].flatMap(([bucket, readings]) => {
    const newer = readings.filter(({ time }) => time > cursor.newest);
    const hasLateFixes = readings.length - newer.length > (counts[bucket] ?? 0);
    counts[bucket] = readings.length;
    return hasLateFixes ? readings : newer;
  });
  const moved = moveFloor({ ...cursor, newest: Math.max(cursor.newest, distinct.at(-1)?.time ?? 0) }, now);
  const kept = Object.entries(counts).filter(([bucket]) => Number(bucket) >= bucketOf(moved.floor));
  return { cursor: { ...moved, counts: Object.fromEntries(kept) }, fresh };
}
