import { LONGEST_SILENCE_MS, QUIET_AFTER_MS, silencesBetween } from '@sojourn/core/detection';
import { subtractRanges, type TimeRange } from '@sojourn/core/time';
import type { VisitRecord, VisitSilence } from './tables.ts';

export interface TimeSpent extends TimeRange {
  estimated: boolean;
}

/** A check-in that nothing has given an end is a moment. */
function spanOf({ arrivedAt, leftAt, origin }: VisitRecord, now: number): TimeRange {
  return { from: arrivedAt, to: leftAt ?? (origin === 'detected' ? Math.max(now, arrivedAt) : arrivedAt) };
}

/** The visit's silences, with the one still going on, cut to its ends. */
function silencesWithin(visit: VisitRecord, span: TimeRange): VisitSilence[] {
  const { silences = [], silentSince, leftAt, leftUncertain, corrected } = visit;
  const ongoing = leftAt === null && silentSince !== undefined ? silencesBetween(silentSince, span.to) : [];
  // A gap that the visit only reaches into is none: the user said when they left, or a dwell ran on in silence.
  const longestEndMs = corrected?.includes('leftAt') && !leftUncertain ? LONGEST_SILENCE_MS : QUIET_AFTER_MS;
  return [...silences, ...ongoing.flatMap((silence) => subtractRanges(silence, silences))]
    .map((silence): VisitSilence => {
      const part = { from: Math.max(silence.from, span.from), to: Math.min(silence.to, span.to) };
      return silence.to > span.to && part.to - part.from <= longestEndMs ? part : { ...silence, ...part };
    })
    .filter(({ from, to }) => to > from)
    .sort((a, b) => a.from - b.from);
}

/** The gaps that the user sees on the visit, filled or not. */
export function gapsOf(visit: VisitRecord, now: number): VisitSilence[] {
  return silencesWithin(visit, spanOf(visit, now)).filter(({ gap }) => gap);
}

/** The parts of a visit that count as time spent, in order. Every total goes by this. */
export function timeSpent(visit: VisitRecord, now: number): TimeSpent[] {
  const span = spanOf(visit, now);
  const silences = silencesWithin(visit, span);
  const quiet = silences.flatMap(({ from, to, gap, filled }) => (gap && !filled ? [] : { from, to, estimated: true }));
  return [...subtractRanges({ ...span, estimated: false }, silences), ...quiet].sort((a, b) => a.from - b.from);
}
