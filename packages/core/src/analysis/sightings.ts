import type { KeptFix } from '../detection/decision.ts';
import { accuracyOf, SHARP_METRES } from '../detection/motion.ts';
import { countFixes, formatDistance, formatDuration, formatMoment } from '../detection/wording.ts';
import type { Fix } from '../geo/fix.ts';
import { metresOutside } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { MINUTE, type TimeRange } from '../time/time.ts';
import type { Steps } from './steps.ts';

/** A whole short stay fits in a silence this long. */
const NOTABLE_SILENCE_MS = 20 * MINUTE;

export function* describeSightings(place: Place, located: Fix[], inside: Fix[]): Steps<string[]> {
  const at = ({ time }: Fix): string => formatMoment(time, place.timeZone);
  const [first, last] = [inside[0], inside.at(-1)];
  if (first && last) {
    const when = first === last ? `on ${at(first)}` : `from ${at(first)} to ${at(last)}`;
    return [`${countFixes(inside.length)} lay inside, ${when}.`];
  }
  let nearest: { fix: Fix; metres: number } | undefined;
  for (const fix of located) {
    const metres = metresOutside(place, fix);
    if (!nearest || metres < nearest.metres) nearest = { fix, metres };
    yield;
  }
  if (!nearest) return [];
  const { fix, metres } = nearest;
  const accuracy = formatDistance(accuracyOf(fix));
  if (metres <= 0)
    return [`A fix lay inside on ${at(fix)}, but was only accurate to ${accuracy}, too coarse to count.`];
  const doubt = accuracyOf(fix) > SHARP_METRES ? `, and only accurate to ${accuracy}` : '';
  return [`None lay inside. The nearest, on ${at(fix)}, was ${formatDistance(metres)} outside${doubt}.`];
}

export function describeSilence(place: Place, fixes: KeptFix[], range: TimeRange): string[] {
  let longest = { from: range.from, to: range.from };
  let from = range.from;
  for (const to of [...fixes.map(({ time }) => time), range.to]) {
    if (to - from > longest.to - longest.from) longest = { from, to };
    from = to;
  }
  if (longest.to - longest.from < NOTABLE_SILENCE_MS) return [];
  const since = formatMoment(longest.from, place.timeZone);
  return [`The longest silence lasted ${formatDuration(longest.to - longest.from)}, from ${since}.`];
}
