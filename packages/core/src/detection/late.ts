import { mergeRanges } from '../time/ranges.ts';
import { HOUR, MINUTE, SECOND, type TimeRange } from '../time/time.ts';
import type { KeptFix } from './decision.ts';
import { STATE_MEMORY_MS } from './past-visits.ts';
import { type LateFixes, newestTime, type TrackState } from './state.ts';

/** The rerun waits until no late fix has come for this long, so that one rerun covers a whole backlog. */
const DEBOUNCE_MS = 30 * SECOND;
/** The longest that a rerun is put off, so that a steady trickle of late fixes cannot starve it. */
const MAX_DEBOUNCE_MS = 10 * MINUTE;
/**
 * A rerun starts this long before the first late fix: enough to learn the device's pace, and to cover any usual dwell.
 */
export const LEAD_IN_MS = 2 * HOUR;
/** A rerun continues this long past the last late fix, to see how its visit ends and whether it joins a known one. */
export const LEAD_OUT_MS = STATE_MEMORY_MS;

/** A stored visit. One that was deleted, or moved to another place, is known only by its time. */
export interface RecordedVisit extends TimeRange {
  placeId: string | null;
  /** Set where `to` is an estimate: the last moment known to be there. */
  seenAt?: number;
  openedAt?: number;
  cools?: boolean;
  device?: string;
}

/** What the next rerun needs: the fixes of the range, and the visits that lasted to `visitsFrom` or later. */
export interface RerunRange extends TimeRange {
  visitsFrom: number;
}

export interface History {
  fixes: KeptFix[];
  visits: RecordedVisit[];
  /** The fixes are complete up to here. If that is short of the range's end, the next wake-up carries on from it. */
  until: number;
}

/** Notes that a rerun must cover the fix. */
export function markLate(state: TrackState, { time, received }: KeptFix): void {
  const { late } = state;
  const fresh = { from: time, to: time + 1 };
  const [first = fresh, ...later] = mergeRanges(late ? [late, ...(late.later ?? []), fresh] : [], LEAD_OUT_MS);
  const since = late?.since ?? received;
  state.late = {
    ...first,
    later: later.length > 0 ? later : undefined,
    since,
    wakeAt: Math.min(received + DEBOUNCE_MS, since + MAX_DEBOUNCE_MS),
    progress: late?.progress && time >= late.progress.until ? late.progress : undefined,
  };
}

/** What is left to rerun once the earliest group of late fixes is done. */
export function afterRerun({ later: [next, ...later] = [], since, wakeAt }: LateFixes): LateFixes | undefined {
  return next && { ...next, later, since, wakeAt };
}

export function rerunRange(state: TrackState, { from, to, progress }: LateFixes): RerunRange {
  const start = progress?.until ?? from - LEAD_IN_MS;
  const end = Math.max(to + LEAD_OUT_MS, progress?.endsAt ?? 0);
  return {
    from: start,
    to: Math.max(to, Math.min(end, newestTime(state) + 1)),
    visitsFrom: Math.min(start, ...(progress?.tracking.visits.map(({ arrivedAt }) => arrivedAt) ?? [])),
  };
}
