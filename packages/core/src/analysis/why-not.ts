import type { KeptFix, NearMiss } from '../detection/decision.ts';
import { LEAD_IN_MS } from '../detection/late.ts';
import { accuracyOf, SHARP_METRES } from '../detection/motion.ts';
import { masked } from '../detection/privacy.ts';
import { pauseDuring, placeById, type Rules } from '../detection/rules.ts';
import { isReliablyInside } from '../detection/visits.ts';
import { countFixes, formatDistance, formatDuration, formatMoment } from '../detection/wording.ts';
import type { Fix } from '../geo/fix.ts';
import { metresOutside } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { DAY, MINUTE, SECOND, type TimeRange } from '../time/time.ts';
import { type FoundVisit, visitsIn } from './back-test.ts';
import { simulateHistory } from './simulate.ts';
import { filterInSteps, type Steps } from './steps.ts';

/** A whole short stay fits in a silence this long. */
const NOTABLE_SILENCE_MS = 20 * MINUTE;

export interface WhyNot {
  /** What was seen, then what was decided. */
  sentences: string[];
  fixes: number;
  fixesInside: number;
  visits: FoundVisit[];
  nearMisses: NearMiss[];
}

/**
 * The history that `whyNot` needs: the range, any visit or cooldown that began before it, and the departure after it.
 */
export function whyNotHistory(place: Place, { from, to }: TimeRange): TimeRange {
  return { from: from - Math.max(DAY, place.cooldown * SECOND + LEAD_IN_MS), to: to + LEAD_IN_MS };
}

function* describeSightings(place: Place, located: Fix[], inside: Fix[]): Steps<string[]> {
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

function describeSilence(place: Place, fixes: KeptFix[], range: TimeRange): string[] {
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

function describeVisit({ timeZone }: Place, { arrivedAt, action }: FoundVisit): string {
  const outcomes = { 'check-in': 'checks in', ask: 'waits for your yes', log: 'is recorded, and sent nowhere' };
  return `The visit that began on ${formatMoment(arrivedAt, timeZone)} meets this place's rules, and ${outcomes[action]}.`;
}

/** Why fixes inside made neither a visit nor a near miss. */
function* describePassing(rules: Rules, place: Place, inside: Fix[], visits: FoundVisit[]): Steps<string> {
  const [rival] = yield* filterInSteps(visits, (visit) =>
    inside.some(({ time }) => time >= visit.dwellEndedAt && time <= (visit.leftAt ?? Infinity)),
  );
  const other = rival && placeById(rules, rival.placeId);
  if (other && (yield* filterInSteps(inside, (fix) => isReliablyInside(other, fix))).length > 0) {
    return `That time counted towards ${other.name}: where places overlap, the smallest wins, then the nearest.`;
  }
  if (other) return `Those came from a device left behind, or were strays: another showed you at ${other.name}.`;
  const dwell = formatDuration(place.dwell * SECOND);
  return `They do not show a stay of the ${dwell} needed by the device that you carried, so it counts as passing by.`;
}

/** The fixes of a range, masked, each once and in order of time. */
function* distinctFixes(rules: Rules, { from, to }: TimeRange, history: readonly KeptFix[]): Steps<KeptFix[]> {
  const distinct = new Map<string, KeptFix>();
  for (const fix of history) {
    if (fix.time >= from && fix.time < to) distinct.set(`${fix.time} ${fix.device}`, masked(rules, fix, false));
    yield;
  }
  return [...distinct.values()].sort((a, b) => a.time - b.time);
}

/** What kept history shows of a place during a range, and what the present rules make of it. */
export function* whyNot(
  rules: Rules,
  place: Place,
  range: TimeRange,
  history: readonly KeptFix[],
  now = Infinity,
): Steps<WhyNot> {
  const nothing = { fixes: 0, fixesInside: 0, visits: [], nearMisses: [] };
  if (place.mode === 'private') {
    return { ...nothing, sentences: ['This place is private, so nothing is recorded or checked in there.'] };
  }
  const fixes = yield* distinctFixes(rules, range, history);
  const located = fixes.filter((fix) => !fix.private);
  const inside = yield* filterInSteps(located, (fix) => isReliablyInside(place, fix));
  const decisions = yield* simulateHistory(rules, history, now);
  const allVisits = visitsIn(decisions).filter(
    (visit) => visit.arrivedAt < range.to && (visit.leftAt ?? Infinity) >= range.from,
  );
  const visits = allVisits.filter(({ placeId }) => placeId === place.id);
  const nearMisses = decisions
    .flatMap((decision) => (decision.kind === 'near-miss' ? [decision.nearMiss] : []))
    .filter(({ placeId, from, to }) => placeId === place.id && from < range.to && to >= range.from);

  const sentences = [
    fixes.length === 0 ? 'No fixes arrived for this time, or none are kept.' : `${countFixes(fixes.length)} arrived.`,
  ];
  if (pauseDuring(rules, range.from, range.to - 1)?.record === false) {
    sentences.push('Recording was paused during this time.');
  }
  if (located.length < fixes.length) {
    sentences.push(
      `${countFixes(fixes.length - located.length)} fell in or about a private place, where nothing counts.`,
    );
  }
  sentences.push(...(yield* describeSightings(place, located, inside)));
  if (fixes.length > 0) sentences.push(...describeSilence(place, fixes, { ...range, to: Math.min(range.to, now) }));
  for (const visit of visits) {
    sentences.push(describeVisit(place, visit));
    yield;
  }
  for (const { sentence } of nearMisses) sentences.push(sentence);
  if (inside.length > 0 && visits.length + nearMisses.length === 0) {
    sentences.push(yield* describePassing(rules, place, inside, allVisits));
  }
  return { sentences, fixes: fixes.length, fixesInside: inside.length, visits, nearMisses };
}
