import { subtractRanges } from '../time/ranges.ts';
import { HOUR, type TimeRange } from '../time/time.ts';
import type { Silence } from './decision.ts';
import { LONGEST_SILENCE_MS } from './stops.ts';

/** A phone at rest often skips reports for less than this, so only a longer silence makes time an estimate. */
export const QUIET_AFTER_MS = HOUR;

/** What the time between two fixes amounts to. Any part of it that is `offRecord` is a gap, however short. */
export function silencesBetween(from: number, to: number, offRecord: readonly TimeRange[] = []): Silence[] {
  if (to - from > LONGEST_SILENCE_MS) return [{ from, to, gap: true }];
  const onRecord = subtractRanges({ from, to }, offRecord);
  const gaps = subtractRanges<Silence>({ from, to, gap: true }, onRecord);
  return to - from > QUIET_AFTER_MS ? [...onRecord, ...gaps].sort((a, b) => a.from - b.from) : gaps;
}
