import type { Hint } from '../geo/fix.ts';
import { subtractRanges, touchesMerged } from '../time/ranges.ts';
import { HOUR, SECOND, type TimeRange } from '../time/time.ts';
import type { KeptFix, OpenSilence, Silence } from './decision.ts';
import type { Rules } from './rules.ts';
import { type Tracking, trackOf } from './state.ts';
import { endsGap, LONGEST_SILENCE_MS } from './stops.ts';
import type { Step } from './visits.ts';

/** A phone at rest often skips reports for less than this, so only a longer silence makes time an estimate. */
export const QUIET_AFTER_MS = HOUR;
/** The newest fix of a backlog is old too, so a silence is not noted until the upload has stopped for this long. */
const UPLOAD_OVER_MS = 3 * SECOND;

function byTime(a: TimeRange, b: TimeRange): number {
  return a.from - b.from;
}

/** What the time between two fixes amounts to. Any part of it that is `offRecord` is a gap, however short. */
export function silencesBetween(from: number, to: number, offRecord: readonly TimeRange[] = []): Silence[] {
  if (to - from > LONGEST_SILENCE_MS) return [{ from, to, gap: true }];
  const onRecord = subtractRanges({ from, to }, offRecord);
  const gaps = subtractRanges<Silence>({ from, to, gap: true }, onRecord);
  return to - from > QUIET_AFTER_MS ? [...onRecord, ...gaps].sort(byTime) : gaps;
}

/** The silences with `added` in place of whatever they held of that time. Neighbours of one kind are joined. */
export function replaceSilences(known: readonly Silence[], added: readonly Silence[]): Silence[] {
  const joined: Silence[] = [];
  for (const next of [...known.flatMap((silence) => subtractRanges(silence, added)), ...added].sort(byTime)) {
    const last = joined.at(-1);
    if (last?.to === next.from && last.gap === next.gap && last.filled === next.filled) last.to = next.to;
    else joined.push({ ...next });
  }
  return joined;
}

/** As `replaceSilences`, but a known gap stands, and with it the user's choice to fill it. Safe to repeat. */
export function addSilences(known: readonly Silence[], added: readonly Silence[]): Silence[] {
  const gaps = known.filter(({ gap }) => gap);
  return replaceSilences(
    known,
    added.flatMap((silence) => subtractRanges(silence, gaps)),
  );
}

/** Whether two fixes in a row are the ends of a visit that a phone or a file states, which leaves nothing to estimate. */
export function isStated(before: { hint?: Hint }, fix: KeptFix): boolean {
  return before.hint === 'stopped' && !fix.private && fix.hint === 'resumed';
}

/** Tells the open visits of the silence that this fix ends, if it was long or partly off the record. */
export function noteSilence({ tracking, rules, events }: Step, fix: KeptFix): void {
  const last = tracking.visits.length > 0 ? trackOf(tracking, tracking.followed) : undefined;
  if (!last || isStated(last, fix)) return;
  if (fix.time - last.time <= QUIET_AFTER_MS && !touchesMerged(rules.unrecorded, last.time, fix.time)) return;
  const silences: Silence[] = endsGap(tracking, fix.time - last.time, fix)
    ? [{ from: last.time, to: fix.time, gap: true }]
    : silencesBetween(last.time, fix.time, rules.unrecorded);
  for (const visit of silences.length > 0 ? tracking.visits : []) events.push({ kind: 'silent', visit, silences });
}

/** When the followed device will have been silent for long, by the server's clock. */
export function quietAt(tracking: Tracking): number {
  const track = trackOf(tracking, tracking.followed);
  return track ? Math.max(track.time + QUIET_AFTER_MS, track.received + UPLOAD_OVER_MS) : Infinity;
}

/** The followed device's silence at `now`, if it is long or partly off the record. */
export function openSilenceAt(tracking: Tracking, { unrecorded }: Rules, now: number): OpenSilence | undefined {
  const from = trackOf(tracking, tracking.followed)?.time;
  if (from === undefined) return undefined;
  const pause = unrecorded.find((range) => range.to > from && range.from <= now);
  if (pause) return { from, gapFrom: Math.max(from, pause.from) };
  return quietAt(tracking) <= now ? { from } : undefined;
}
