import type { NearMiss, NearMissReason, PlaceChange } from '../detection/decision.ts';
import { LEAD_IN_MS } from '../detection/late.ts';
import { clausesOf, MARGIN_METRES } from '../detection/near-miss.ts';
import { makeRules, placesNear, type Rules } from '../detection/rules.ts';
import { polygonCentre, stretchPolygon } from '../geo/geometry.ts';
import { outlineFault } from '../geo/outline-fault.ts';
import type { Place } from '../geo/place.ts';
import { DAY, HOUR, SECOND, type TimeRange } from '../time/time.ts';
import { type Evidence, isSameStay, timeAt } from './evidence.ts';
import { missesDuring, rerun } from './rerun.ts';
import type { Steps } from './steps.ts';

/** One each for the edge, the dwell, the hours and the cooldown, and one for a change that falls short. */
const MOST_CHANGES = 5;
/** Tried in order. The smaller margins are for a stay in a narrow gap, where a wider one makes the outline cross itself. */
const MARGINS_METRES = [MARGIN_METRES, MARGIN_METRES / 3, 1, 0.1];

/** A near miss under the place as it is now. Unless it is `applied`, a rerun has shown that its change catches the stay. */
export interface ReviewedMiss extends NearMiss {
  /** Every cause, starting with `reason`. */
  reasons: NearMissReason[];
  /** The place catches the stay as it is. */
  applied: boolean;
}

/** The fixes that `reviewMiss` needs: the approach, the stay or its first day, and enough after it to decide. */
export function reviewHistory(place: Place, { from, to }: TimeRange): TimeRange {
  return { from: from - LEAD_IN_MS, to: Math.max(Math.min(to, from + DAY), from + place.dwell * SECOND) + HOUR };
}

export function withChange(place: Place, change: PlaceChange): Place {
  return { ...place, ...change, ...(change.polygon && polygonCentre(change.polygon)) } as Place;
}

/** The cause's own change, with an outline that the place can take. */
function* usableChange({ polygon }: Place, cause: NearMiss): Steps<PlaceChange | null> {
  if (!polygon || !cause.change?.polygon) return cause.change;
  for (const metres of MARGINS_METRES) {
    const stretched = stretchPolygon(polygon, cause, metres);
    yield;
    if (!outlineFault(stretched)) return { polygon: stretched };
  }
  return null;
}

/** Why the place misses the stay, where a rerun can tell. */
function* tryPlace(
  rules: Rules,
  place: Place,
  stay: NearMiss,
  evidence: Evidence,
): Steps<NearMiss | 'caught' | undefined> {
  const others = placesNear(rules, stay).filter(({ id }) => id !== place.id);
  const { paused, unrecorded } = rules;
  const result = yield* rerun({ ...makeRules([...others, place], []), paused, unrecorded }, evidence, stay);
  const misses = missesDuring(result, stay);
  if (result.visits.some((visit) => isSameStay(timeAt(visit), stay))) {
    return misses.find(({ reason }) => reason === 'paused') ?? 'caught';
  }
  return misses.find(({ id }) => id === stay.id) ?? misses[0];
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function describe(first: NearMiss, others: NearMiss[], isCaught: boolean): string {
  if (others.length === 0 && (isCaught || !first.change)) return first.sentence;
  const causes = [first, ...others];
  const facts = causes
    .filter((cause) => cause === causes.find(({ reason }) => reason === cause.reason))
    .map((cause) => clausesOf(cause).fact)
    .map((fact, index) => (index === 0 ? fact : `Also ${fact.charAt(0).toLowerCase()}${fact.slice(1)}`));
  // A later change to a field replaces an earlier one.
  const remedies = new Map(causes.map((cause) => [Object.keys(cause.change ?? {}).join(), clausesOf(cause).remedy]));
  const ending = isCaught
    ? `${capitalised([...remedies.values()].join(' and '))} would have matched`
    : 'No change to the place was found that catches it';
  return `${[...facts, ending].join('. ')}.`;
}

function reviewed(miss: NearMiss, [found = miss, ...others]: NearMiss[], change: PlaceChange | null): ReviewedMiss {
  // The live decision saw more than the rerun, so its account stands while it calls for the same change.
  const isAsBefore = found.reason === miss.reason && JSON.stringify(found.change) === JSON.stringify(miss.change);
  const first = isAsBefore ? miss : found;
  const reasons = [...new Set([first, ...others].map(({ reason }) => reason))];
  return { ...first, id: miss.id, reasons, sentence: describe(first, others, change !== null), change, applied: false };
}

function settled(miss: NearMiss, { polygon }: Place): ReviewedMiss {
  return {
    ...miss,
    reasons: [miss.reason],
    sentence: `${clausesOf(miss).fact}. As things stand now, it would have matched.`,
    change: miss.change?.polygon ? { polygon } : miss.change,
    applied: true,
  };
}

/**
 * Reruns a near miss's stay under the place as it is now, and again after each change that the decision suggests, until
 * the stay is caught. The decision itself stops at the first cause.
 */
export function* reviewMiss(rules: Rules, place: Place, miss: NearMiss, evidence: Evidence): Steps<ReviewedMiss> {
  const causes: NearMiss[] = [];
  let change: PlaceChange = {};
  while (causes.length <= MOST_CHANGES) {
    const changed = withChange(place, change);
    const cause = yield* tryPlace(rules, changed, miss, evidence);
    if (cause === 'caught') return causes.length === 0 ? settled(miss, place) : reviewed(miss, causes, change);
    if (!cause) break;
    causes.push(cause);
    const next = yield* usableChange(changed, cause);
    if (!next) break;
    change = { ...change, ...next };
  }
  return reviewed(miss, causes, null);
}
