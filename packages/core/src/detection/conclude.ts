import { metresOutside } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { isWithinHours } from '../time/hours.ts';
import { MINUTE, SECOND } from '../time/time.ts';
import type { Decision, NearMiss, Silence, UnannouncedReason, Visit } from './decision.ts';
import { placeTimeId } from './ids.ts';
import {
  missedInCooldown,
  missedInPause,
  missedOutOfHours,
  missedOutside,
  missedTooCoarse,
  missedTooShort,
} from './near-miss.ts';
import { asPastVisits, knownVisits, manualIdsDuring, overlapsAny, remember } from './past-visits.ts';
import { isPrivateStay } from './privacy.ts';
import { pauseDuring, placeById, placesNear, type Rules } from './rules.ts';
import type { OpenVisit, PastVisit, Stop, TrackEvent, TrackState } from './state.ts';
import { staysIn } from './stays.ts';

/** After this, "I am here" may well be untrue. It allows for a phone that uploads every ten minutes. */
export const LATE_AFTER_MS = 15 * MINUTE;
/** Longer than a red light or a train's halt, so that passing by makes no near miss. */
const SHORTEST_MISS_MS = 3 * MINUTE;
/** A traveller's phone can report one mast's position for several minutes. */
const SHORTEST_COARSE_MISS_MS = 10 * MINUTE;
/** A stay further out than this was a visit to somewhere else, and no near miss. */
const JUST_OUTSIDE_METRES = 100;

/** The inputs of `conclude`, and the list to which it adds its decisions. */
export interface DecisionContext {
  state: TrackState;
  rules: Rules;
  /** By the server's clock. */
  now: number;
  decisions: Decision[];
  /**
   * Set when the events come from a rerun of late fixes: the stored visits of that time, which the state may have
   * dropped.
   */
  rerun?: { visits: PastVisit[] };
}

type EventOf<Kind> = Extract<TrackEvent, { kind: Kind }>;

function idOf({ placeId, openedAt }: OpenVisit): string {
  return placeTimeId(placeId, openedAt);
}

function visitsKnownTo({ state, rerun }: DecisionContext, except?: OpenVisit): PastVisit[] {
  const known = knownVisits({ ...state, visits: state.visits.filter((open) => open !== except) });
  return rerun ? known.concat(rerun.visits) : known;
}

/** The nearest other arrival whose cooldown covers `time`. For a late visit, that can be a later one. */
function arrivalInCooldown(known: PastVisit[], place: Place, time: number): number | undefined {
  return known
    .filter(([id, at, , , cools]) => cools && id === place.id && Math.abs(time - at) < place.cooldown * SECOND)
    .map(([, at]) => at)
    .sort((a, b) => Math.abs(time - a) - Math.abs(time - b))[0];
}

function concludeArrival(context: DecisionContext, event: EventOf<'dwelt'>): void {
  const { state, rules, now, decisions, rerun } = context;
  const { visit, device, dwellEndedAt, knownAt, weak } = event;
  const { placeId, arrivedAt } = visit;
  const place = placeById(rules, placeId);
  const pause = pauseDuring(rules, arrivedAt, knownAt);
  const known = visitsKnownTo(context, visit);
  if (!place || overlapsAny(known, placeId, arrivedAt, Math.max(visit.seenAt, rerun ? 0 : knownAt))) return;
  if (pause && pauseDuring(rules, arrivedAt, dwellEndedAt)?.record === false) return;
  const stop = { lat: place.lat, lon: place.lon, from: arrivedAt, to: dwellEndedAt };
  // A visit confirmed by silence is late only if its timer fired late. One found after the person left always is.
  const gone = visit.away !== undefined || !state.visits.includes(visit);
  const late = gone || now - (event.bySilence ? knownAt : dwellEndedAt) > LATE_AFTER_MS;
  const moved = visit.openedAt !== arrivedAt && { openedAt: visit.openedAt };
  const found = { id: idOf(visit), placeId, arrivedAt, ...moved, dwellEndedAt, decidedAt: now, device, weak, late };
  const holdBack = (unannounced: UnannouncedReason, nearMiss: NearMiss): void => {
    decisions.push({ kind: 'unannounced-arrival', visit: { ...found, action: 'log', unannounced } });
    decisions.push({ kind: 'near-miss', nearMiss });
  };
  if (place.hours && !isWithinHours(place.hours, arrivedAt, place.timeZone)) {
    holdBack('hours', missedOutOfHours(place, stop));
    return;
  }
  const otherArrival = arrivalInCooldown(known, place, arrivedAt);
  if (otherArrival !== undefined) {
    holdBack('cooldown', missedInCooldown(place, stop, otherArrival));
    return;
  }
  const action: Visit['action'] = pause || place.mode === 'log' ? 'log' : place.mode === 'ask' ? 'ask' : 'check-in';
  visit.announced = true;
  visit.cools = !pause;
  decisions.push({ kind: 'arrival', visit: { ...found, action } });
  if (pause && place.mode !== 'log') decisions.push({ kind: 'near-miss', nearMiss: missedInPause(place, stop) });
}

function concludeSilence({ state, decisions }: DecisionContext, visit: OpenVisit, silences: Silence[]): void {
  const ids = manualIdsDuring(state, visit, silences.at(-1)?.to ?? visit.seenAt);
  if (!visit.dwell) ids.unshift(idOf(visit));
  for (const visitId of ids) decisions.push({ kind: 'silence', visitId, silences });
}

function concludeDeparture(context: DecisionContext, event: EventOf<'left'>): void {
  const { state, rules, now, decisions, rerun } = context;
  const { visit, leftAt, goneBy, knownAt, uncertain } = event;
  const { placeId } = visit;
  const ids = manualIdsDuring(state, visit, goneBy);
  if (visit.announced) ids.unshift(idOf(visit));
  for (const past of visit.dwell ? [] : asPastVisits(visit, goneBy)) {
    remember(state, rules, past);
    rerun?.visits.push(past);
  }
  const late = rerun !== undefined || now - knownAt > LATE_AFTER_MS;
  const departure = { placeId, leftAt, uncertain, late };
  for (const visitId of ids) decisions.push({ kind: 'departure', visitId, ...departure });
  if (!visit.dwell && !visit.announced)
    decisions.push({ kind: 'unannounced-departure', visitId: idOf(visit), ...departure });
  if (uncertain && leftAt > visit.seenAt) concludeSilence(context, visit, [{ from: visit.seenAt, to: leftAt }]);
}

function concludeNearMiss(context: DecisionContext, stop: Stop): void {
  const { rules, decisions } = context;
  const { from, to, accuracy } = stop;
  if (to - from < SHORTEST_MISS_MS || isPrivateStay(rules, stop)) return;
  if (pauseDuring(rules, from, to)?.record === false) return;
  const near = placesNear(rules, stop)
    .map((place) => ({ place, metres: metresOutside(place, stop) }))
    .filter(({ place, metres }) => place.mode !== 'private' && metres <= (accuracy ?? JUST_OUTSIDE_METRES));
  const known = visitsKnownTo(context);
  const wasVisited = ({ id }: Place): boolean =>
    known.some(([placeId, arrivedAt, , goneBy]) => placeId === id && arrivedAt <= to && goneBy > from);
  const containing = near.filter(({ metres }) => metres <= 0).map(({ place }) => place);
  const container = containing.find(({ id }) => id === stop.progress?.placeId) ?? containing[0];
  // A stay that checked in nearby is no near miss, unless it was too short for a small place inside the visited one.
  if (near.some(({ place, metres }) => wasVisited(place) && (!container || place === container || metres > 0))) return;
  const place = container ?? near.sort((a, b) => a.metres - b.metres)[0]?.place;
  const longEnough = place !== undefined && to - from >= place.dwell * SECOND;
  if (accuracy !== undefined) {
    if (!longEnough || to - from < SHORTEST_COARSE_MISS_MS) return;
    decisions.push({ kind: 'near-miss', nearMiss: missedTooCoarse(place, stop, accuracy) });
  } else if (container) {
    const counted = stop.progress?.placeId === container.id ? stop.progress.counted : 0;
    if (counted < SHORTEST_MISS_MS || counted >= container.dwell * SECOND) return;
    decisions.push({ kind: 'near-miss', nearMiss: missedTooShort(container, stop, counted) });
  } else if (longEnough) {
    decisions.push({ kind: 'near-miss', nearMiss: missedOutside(place, stop) });
  }
}

/** Applies the user's modes, hours, cooldowns and pauses to what was tracked. */
export function conclude(context: DecisionContext, events: TrackEvent[]): void {
  for (const event of events) {
    if (event.kind === 'dwelt') concludeArrival(context, event);
    if (event.kind === 'left') concludeDeparture(context, event);
  }
  for (const event of events) {
    if (event.kind === 'silent') concludeSilence(context, event.visit, event.silences);
    if (event.kind !== 'stopped') continue;
    concludeNearMiss(context, event.stop);
    // A rerun's stays must fit those known, which is for `rerun-stays.ts`.
    if (context.rerun) continue;
    for (const stay of staysIn(context.state, context.rules, event.stop))
      context.decisions.push({ kind: 'stay', stay });
  }
}
