import {
  addSilences,
  LONGEST_SILENCE_MS,
  QUIET_AFTER_MS,
  type Silence,
  silencesBetween,
} from '@sojourn/core/detection';
import { subtractRanges, type TimeRange } from '@sojourn/core/time';
import type { VisitRecord } from './tables.ts';

export interface TimeSpent extends TimeRange {
  estimated: boolean;
}

/** A check-in that nothing has given an end is a moment. */
function spanOf({ arrivedAt, leftAt, origin }: VisitRecord, now: number): TimeRange {
  return { from: arrivedAt, to: leftAt ?? (origin === 'detected' ? Math.max(now, arrivedAt) : arrivedAt) };
}

/** The visit's silences, with the one that is still going on. */
function silencesUntil({ silences = [], openSilence, leftAt }: VisitRecord, now: number): Silence[] {
  if (leftAt !== null || !openSilence) return silences;
  const { from, gapFrom = now } = openSilence;
  // A gap that the user has just filled does not open again at once.
  const justFilled = silences.find(({ filled, to }) => filled && to > from && now - to <= QUIET_AFTER_MS);
  const filling = justFilled && justFilled.to < now ? [{ ...justFilled, from: justFilled.to, to: now }] : [];
  return addSilences(addSilences(silences, filling), silencesBetween(from, now, [{ from: gapFrom, to: now }]));
}

function silencesWithin(visit: VisitRecord, span: TimeRange): Silence[] {
  const { leftUncertain, corrected } = visit;
  // A gap that the visit only reaches into is none: the user said when they left, or a dwell ran on in silence.
  const longestEndMs = corrected?.includes('leftAt') && !leftUncertain ? LONGEST_SILENCE_MS : QUIET_AFTER_MS;
  return silencesUntil(visit, span.to)
    .map((silence): Silence => {
      const part = { from: Math.max(silence.from, span.from), to: Math.min(silence.to, span.to) };
      return silence.to > span.to && part.to - part.from <= longestEndMs ? part : { ...silence, ...part };
    })
    .filter(({ from, to }) => to > from)
    .sort((a, b) => a.from - b.from);
}

/** The gaps that the user sees on the visit, filled or not. */
export function gapsOf(visit: VisitRecord, now: number): Silence[] {
  return silencesWithin(visit, spanOf(visit, now)).filter(({ gap }) => gap);
}

/** The gaps that the user has not filled. */
export function openGapsOf(visit: VisitRecord, now: number): TimeRange[] {
  return gapsOf(visit, now).filter(({ filled }) => !filled);
}

/** Whether the range lies in time that the visit does not count, so that another record of it doubles nothing. */
export function isInGap(visit: VisitRecord, { from, to }: TimeRange): boolean {
  return visit.silences?.some((one) => one.gap && !one.filled && one.from < from && to < one.to) ?? false;
}

/** The parts of a visit that count as time spent, in order. Every total goes by this. */
export function timeSpent(visit: VisitRecord, now: number): TimeSpent[] {
  const span = spanOf(visit, now);
  const silences = silencesWithin(visit, span);
  const quiet = silences.flatMap(({ from, to, gap, filled }) => (gap && !filled ? [] : { from, to, estimated: true }));
  return [...subtractRanges({ ...span, estimated: false }, silences), ...quiet].sort((a, b) => a.from - b.from);
}
