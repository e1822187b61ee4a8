import type { KeptFix, NearMiss } from '../detection/decision.ts';
import { LEAD_IN_MS } from '../detection/late.ts';
import { masked } from '../detection/privacy.ts';
import { pauseDuring, placeById, type Rules } from '../detection/rules.ts';
import { dwellTimes } from '../detection/silence.ts';
import type { TrackState } from '../detection/state.ts';
import { ABSENCE_MS, isReliablyInside } from '../detection/visits.ts';
import { countFixes, formatDuration, formatMoment } from '../detection/wording.ts';
import type { Fix } from '../geo/fix.ts';
import { areaSquareMetres } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { DAY, isWithin, SECOND, type TimeRange } from '../time/time.ts';
import { type Evidence, type FoundVisit, isSameStay, overlaps, type TimeAtPlace, timeAt } from './evidence.ts';
import { missesDuring, type Rerun, rerun } from './rerun.ts';
import { type ReviewedMiss, reviewHistory, reviewMiss } from './review.ts';
import { describeSightings, describeSilence } from './sightings.ts';
import { filterInSteps, mapInSteps, type Steps } from './steps.ts';
import type { Whereabouts } from './whereabouts.ts';

type Dwell = NonNullable<Whereabouts['dwell']>;

export interface Question {
  place: Place;
  range: TimeRange;
  now: number;
  /** The live decision's, as a rerun cannot tell when that began to count or how long it will wait for the phone. */
  dwell: Dwell | null;
}

export interface WhyNot {
  /** What was seen, then what was decided. */
  sentences: string[];
  fixes: number;
  fixesInside: number;
  visits: Rerun['visits'];
  nearMisses: ReviewedMiss[];
}

/** The fixes that `whyNot` needs: the range, any stay that began before it, and the dwell or departure after it. */
export function whyNotHistory(place: Place, { from, to }: TimeRange): TimeRange {
  return { from: from - DAY - place.dwell * SECOND, to: to + LEAD_IN_MS + place.dwell * SECOND };
}

function describeVisit({ timeZone }: Place, { arrivedAt, action, fate }: Rerun['visits'][number]): string {
  const outcomes = { 'check-in': 'checks in', ask: 'asks for your yes', log: 'is recorded, and sent nowhere' };
  const outcome = fate === 'undone' ? 'but you deleted, declined or moved it' : `and ${outcomes[action]}`;
  return `The visit that began on ${formatMoment(arrivedAt, timeZone)} meets this place's rules, ${outcome}.`;
}

function describeKnown({ timeZone }: Place, { from }: TimeRange): string {
  return `The stay seen from ${formatMoment(from, timeZone)} was already on record, so it made no second visit.`;
}

function describeCounting({ timeZone, dwell }: Place, { arrivedAt, endsAt, decidesAt }: Dwell, now: number): string {
  const start = `The stay that began on ${formatMoment(arrivedAt, timeZone)} is still counting`;
  if (endsAt > now)
    return `${start}: ${formatDuration(endsAt - now)} left of the ${formatDuration(dwell * SECOND)} needed.`;
  const orSilence =
    decidesAt !== null && decidesAt > now ? `, or ${formatDuration(decidesAt - now)} more without one` : '';
  return `${start}: its time is up, and it waits for a fix to show that you stayed${orSilence}.`;
}

/** When a stay began that may yet meet its dwell. */
function unfinishedSince(state: TrackState, rules: Rules, place: Place, now: number): number | undefined {
  const visit = state.visits.find(({ placeId, dwell, away }) => placeId === place.id && dwell && !away);
  const mayGoOn = visit && (now - visit.seenAt <= ABSENCE_MS || (dwellTimes(state, rules, visit)?.dueAt ?? 0) > now);
  return mayGoOn ? visit.arrivedAt : undefined;
}

/** Whether the time of the fixes inside went to a stay at another place. One that surrounds this place takes none. */
function* describeRival(rules: Rules, place: Place, inside: Fix[], stays: TimeAtPlace[]): Steps<string | undefined> {
  for (const stay of stays) {
    const other = placeById(rules, stay.placeId);
    const during = yield* filterInSteps(inside, ({ time }) => time >= stay.from && time <= stay.to);
    if (!other || other.id === place.id || during.length === 0) continue;
    if ((yield* filterInSteps(during, (fix) => isReliablyInside(other, fix))).length === 0) {
      return `Those were strays, or came from a device left behind: other fixes showed you at ${other.name}.`;
    }
    if (Math.round(areaSquareMetres(other)) > Math.round(areaSquareMetres(place))) continue;
    return `That time counted towards ${other.name}: where places overlap, the smallest wins, then the nearest.`;
  }
  return undefined;
}

function describePassing(place: Place, fixes: KeptFix[], isUnfinished: boolean): string {
  const dwell = formatDuration(place.dwell * SECOND);
  if (isUnfinished) return `The stay may not be over, and the ${dwell} needed have not been counted yet.`;
  const whose = fixes.some(({ device }) => device !== fixes[0]?.device) ? ' by the device that you carried' : '';
  return `They do not show a stay of the ${dwell} needed${whose}, so it counts as passing by.`;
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

function* describeFixes(
  rules: Rules,
  { place, range, now }: Question,
  fixes: KeptFix[],
  inside: Fix[],
): Steps<string[]> {
  const located = fixes.filter((fix) => !fix.private);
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
  return sentences;
}

/** Reviews each near miss on the fixes around it. The visits found count as recorded, so that their cooldowns hold. */
function* reviewAll(
  rules: Rules,
  place: Place,
  misses: NearMiss[],
  evidence: Evidence,
  unrecorded: FoundVisit[],
): Steps<ReviewedMiss[]> {
  const visits = evidence.visits.concat(
    unrecorded.map((visit) => ({
      ...timeAt(visit),
      action: visit.action,
      isDetected: true,
      madeAt: Infinity,
      coolsUntil: pauseDuring(rules, visit.arrivedAt, visit.dwellEndedAt) ? 0 : Infinity,
    })),
  );
  const reviewed: ReviewedMiss[] = [];
  for (const miss of misses) {
    const range = reviewHistory(place, miss);
    const fixes = evidence.fixes.filter(({ time }) => isWithin(time, range));
    const until = Math.min(range.to, evidence.until);
    const review = yield* reviewMiss(rules, place, miss, { ...evidence, fixes, until, visits });
    if (!review.applied) reviewed.push(review);
  }
  return reviewed;
}

function whyUnjudged(rules: Rules, place: Place): string | undefined {
  if (place.mode === 'private') return 'This place is private, so nothing is recorded or checked in there.';
  if (place.peopleTag && !placeById(rules, place.id)) {
    return `This place is only for people with the tag "${place.peopleTag}", which this person does not have.`;
  }
  if (!place.shared || placeById(rules, place.id)) return undefined;
  return 'This place of a group overlaps another of your places, which takes your own check-ins. The group is still told of your arrivals here.';
}

/** What kept history shows of a place during a range, and what the present rules make of it. */
export function* whyNot(rules: Rules, question: Question, evidence: Evidence): Steps<WhyNot> {
  const { place, range, now, dwell } = question;
  const unjudged = whyUnjudged(rules, place);
  if (unjudged) {
    return { sentences: [unjudged], fixes: 0, fixesInside: 0, visits: [], nearMisses: [] };
  }
  const asked = { placeId: place.id, from: range.from, to: range.to - 1 };
  const fixes = yield* distinctFixes(rules, range, evidence.fixes);
  const located = fixes.filter((fix) => !fix.private);
  const inside = yield* filterInSteps(located, (fix) => isReliablyInside(place, fix));
  const result = yield* rerun(rules, evidence, asked);

  const counting = dwell && isSameStay({ ...dwell, from: dwell.arrivedAt, to: now }, asked) ? dwell : undefined;
  const undecidedFrom = counting?.arrivedAt ?? unfinishedSince(result.state, rules, place, now);
  const isDecided = ({ to }: TimeRange): boolean => undecidedFrom === undefined || to < undecidedFrom;
  const visits = result.visits.filter(
    (visit) => isSameStay(timeAt(visit, now), asked) && (visit.fate !== 'unrecorded' || isDecided(timeAt(visit))),
  );
  const misses = missesDuring(result, asked).filter(isDecided);
  const unrecorded = visits.filter(({ fate }) => fate === 'unrecorded');
  const nearMisses = yield* reviewAll(rules, place, misses, evidence, unrecorded);
  const stays = [...result.stays.values()].filter((stay) => overlaps(stay, asked));
  const checkedIn = yield* filterInSteps(
    stays,
    (stay) =>
      stay.placeId === place.id &&
      result.given.some((given) => isSameStay(given, stay)) &&
      ![...visits.map((visit) => timeAt(visit)), ...misses].some((decided) => isSameStay(decided, stay)),
  );

  const decided = [
    ...(yield* mapInSteps(visits, (visit) => describeVisit(place, visit))),
    ...(yield* mapInSteps(checkedIn, (stay) => describeKnown(place, stay))),
    ...nearMisses.map(({ sentence }) => sentence),
    ...(counting ? [describeCounting(place, counting, now)] : []),
  ];
  if (inside.length > 0 && decided.length === 0) {
    const rival = yield* describeRival(rules, place, inside, stays);
    decided.push(rival ?? describePassing(place, fixes, !isDecided(asked)));
  }
  const sentences = [...(yield* describeFixes(rules, question, fixes, inside)), ...decided];
  return { sentences, fixes: fixes.length, fixesInside: inside.length, visits, nearMisses };
}
