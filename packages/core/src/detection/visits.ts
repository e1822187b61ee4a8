import type { Fix, Position } from '../geo/fix.ts';
import { areaSquareMetres, distanceMetres, metresOutside } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';
import { MINUTE, SECOND } from '../time/time.ts';
import { groundOf } from './carry-over.ts';
import { accuracyOf, NEARBY_METRES, SHARP_METRES } from './motion.ts';
import { isForGroup, pauseDuring, placeById, predates, type Rules } from './rules.ts';
import { isVisitTo, type OpenVisit, type Spot, type TrackEvent, type Tracking, trackOf } from './state.ts';

/** A fix is elsewhere only if it clears the edge by its own accuracy and this much, as phones overstate accuracy. */
const EDGE_METRES = 50;
/** A shorter absence is a run of bad fixes or a step outside. */
export const ABSENCE_MS = 5 * MINUTE;
/** One fix may be an outlier, so on its own it ends a visit only after any phone would have reported again. */
const LONE_ABSENCE_MS = 30 * MINUTE;
/** A mast can be this far from the phone, whatever accuracy is claimed. */
export const MAST_METRES = 3000;
/** Hysteresis between overlapping places of one size: the visit under way wins unless the other is this much nearer. */
const HYSTERESIS_METRES = 40;
/** Places nest a few deep at most: a shop in a centre in a town. */
const MAX_OPEN_VISITS = 8;

/** One step of the tracking: what it changes, under which rules, and where its events go. */
export interface Step {
  tracking: Tracking;
  rules: Rules;
  events: TrackEvent[];
}

/** A trusted fix, with what is known of the time since the one before. */
export interface Move {
  fix: Fix;
  spot: Spot;
  /** When the previous fix was taken, and until when the person seems to have stayed there: 0 if unknown. */
  previousAt: number;
  stayedUntil: number;
  /** The likeliest time of leaving it. `stayedUntil` errs on the early side, as it counts towards a dwell. */
  leftAt: number;
}

function publicPlace(rules: Rules, id: string | undefined): Place | undefined {
  const place = id === undefined ? undefined : placeById(rules, id);
  return place?.mode === 'private' ? undefined : place;
}

/** Stands in for a group's place that went in mid-visit. */
function formerPlace({ placeId, ground }: OpenVisit): Place | undefined {
  return ground && { ...ground, id: placeId, name: '', dwell: 0, cooldown: 0, mode: 'auto', timeZone: 'UTC' };
}

/** A group hears of no arrival whose dwell touches a pause. The first fix after the pause starts the dwell again. */
export function isDwellPaused(rules: Rules, { dwell, arrivedAt }: OpenVisit, until: number): boolean {
  return dwell !== undefined && isForGroup(rules) && pauseDuring(rules, arrivedAt, until) !== undefined;
}

/**
 * The visit's place, unless that is deleted or private. Where its check-in was moved, it is the new place, or with
 * `position` whichever of the two is nearer.
 */
export function visitedPlace(rules: Rules, visit: OpenVisit, position?: Position): Place | undefined {
  const [found, chosen] = [publicPlace(rules, visit.placeId), publicPlace(rules, visit.movedTo)];
  if (!found || !chosen) return found ?? chosen ?? formerPlace(visit);
  return position && metresOutside(found, position) < metresOutside(chosen, position) ? found : chosen;
}

export function endVisit({ tracking, events }: Step, visit: OpenVisit, knownAt: number): void {
  tracking.visits = tracking.visits.filter((open) => open !== visit);
  if (visit.dwell && !visit.away) return;
  const { away, seenAt } = visit;
  const goneBy = Math.max(seenAt, away?.since ?? knownAt);
  const leftAt = Math.max(seenAt, away?.leftAt ?? seenAt);
  events.push({ kind: 'left', visit, leftAt, goneBy, knownAt, uncertain: !away || goneBy - seenAt > ABSENCE_MS });
}

/** Records that a fix lies outside a visit's place. Only if it is `far` can the silence after it end the visit. */
export function recordAbsence(step: Step, visit: OpenVisit, time: number, leftAt: number, far: boolean): void {
  const { away } = visit;
  const since = away?.since ?? time;
  const endsAt = far ? since + (away ? ABSENCE_MS : LONE_ABSENCE_MS) : null;
  visit.away = { since, leftAt: away?.leftAt ?? leftAt, endsAt };
  if (visit.dwell) visit.dwell = { counted: visit.dwell.counted, running: false };
  // Two brief stops with a trip between them are not one stay.
  const droveOff = visit.dwell && far && away?.endsAt;
  if (droveOff || time - since >= ABSENCE_MS) endVisit(step, visit, time);
}

/**
 * A coarse fix can end a visit but not advance one. It readily stops the dwell of someone who was still moving, but
 * must be kilometres away once the dwell is met.
 */
export function applyCoarseFix(step: Step, fix: Fix): void {
  const { visits, spot } = step.tracking;
  const accuracy = accuracyOf(fix);
  for (const visit of visits) {
    const place = visitedPlace(step.rules, visit, fix);
    if (!place) continue;
    const metres = metresOutside(place, fix);
    const moving = visit.dwell && spot && spot.gait !== 'resting';
    if (metres > (moving ? accuracy : 2 * accuracy + (visit.dwell ? EDGE_METRES : MAST_METRES))) {
      recordAbsence(step, visit, fix.time, visit.seenAt, true);
    } else if (moving && spot.gait === 'walking' && metres > EDGE_METRES) {
      step.tracking.spot = { ...spot, gait: 'slowing' };
    }
  }
}

/** Whether the fix shows the person inside: it is sharp and inside, or its whole circle of error is inside. */
export function isReliablyInside(place: Place, fix: Fix): boolean {
  const accuracy = accuracyOf(fix);
  return metresOutside(place, fix) <= (accuracy > SHARP_METRES ? -accuracy : fix.hint === 'entered' ? accuracy : 0);
}

export function meetDwell(
  step: Step,
  visit: OpenVisit,
  dwellEndedAt: number,
  knownAt: number,
  bySilence: boolean,
): void {
  const { tracking, rules, events } = step;
  const { spot, followed = '' } = tracking;
  // Having arrived here, the person has left wherever else they were.
  for (const other of tracking.visits) {
    const place = visitedPlace(rules, other, spot);
    if (other === visit || other.dwell || !place || !spot) continue;
    if (other.away || metresOutside(place, spot) > spot.error) endVisit(step, other, knownAt);
  }
  const weak = bySilence && visit.seenAt === visit.arrivedAt && trackOf(tracking, followed)?.hint !== 'stopped';
  visit.dwell = undefined;
  visit.ground = groundOf(rules, placeById(rules, visit.placeId));
  visit.seenAt = Math.max(visit.seenAt, dwellEndedAt);
  events.push({ kind: 'dwelt', visit, device: followed, dwellEndedAt, knownAt, bySilence, weak });
}

interface Candidate {
  visit: OpenVisit;
  place: Place;
}

/** Of the places that hold the person, the one that their time counts towards: the smallest, then the nearest. */
function winner(candidates: Candidate[], spot: Spot): OpenVisit | undefined {
  if (candidates.length < 2) return candidates[0]?.visit;
  const size = ({ place }: Candidate): number => Math.round(areaSquareMetres(place));
  const distance = ({ place, visit }: Candidate): number =>
    distanceMetres(place, spot) - (visit.dwell ? 0 : HYSTERESIS_METRES);
  return candidates.toSorted((a, b) => size(a) - size(b) || distance(a) - distance(b))[0]?.visit;
}

function openVisits(step: Step, near: readonly Place[], { fix, previousAt }: Move): void {
  const { tracking, rules } = step;
  for (const visit of tracking.visits) {
    const lapsed = visit.seenAt < previousAt || visit.away;
    const isAbandoned = visit.dwell && lapsed && fix.time - visit.seenAt > ABSENCE_MS;
    if (isAbandoned || isDwellPaused(rules, visit, fix.time)) endVisit(step, visit, fix.time);
  }
  for (const place of near) {
    if (place.mode === 'private' || tracking.visits.length >= MAX_OPEN_VISITS) continue;
    if (tracking.visits.some((visit) => isVisitTo(visit, place.id)) || !isReliablyInside(place, fix)) continue;
    const { time } = fix;
    if (isForGroup(rules) && time < (place.shared?.since ?? Infinity)) continue;
    if (predates(rules, fix, place)) continue;
    const dwell = { counted: 0, running: false };
    tracking.visits.push({ placeId: place.id, openedAt: time, arrivedAt: time, seenAt: time, dwell });
  }
}

function countDwell(step: Step, { visit, place }: Candidate, move: Move, running: boolean): void {
  if (!visit.dwell) return;
  const { fix, previousAt, stayedUntil } = move;
  let until = previousAt;
  if (visit.dwell.running && running) until = fix.time;
  else if (visit.dwell.running && metresOutside(place, fix) <= NEARBY_METRES) until = Math.max(until, stayedUntil);
  const counted = visit.dwell.counted + until - previousAt;
  const surplusMs = counted - place.dwell * SECOND;
  visit.dwell = { counted, running };
  if (surplusMs < 0 || !(running || until > previousAt)) return;
  meetDwell(step, visit, place.dwell === 0 ? visit.seenAt : until - surplusMs, fix.time, false);
}

/** Opens, advances and ends visits according to a trusted fix. */
export function applyFixToVisits(step: Step, near: readonly Place[], move: Move): void {
  const { fix, spot } = move;
  openVisits(step, near, move);
  const open: Candidate[] = [];
  const containing: Candidate[] = [];
  for (const visit of step.tracking.visits) {
    const place = visitedPlace(step.rules, visit, fix);
    if (!place) continue;
    open.push({ visit, place });
    // The spot's average lags behind someone walking in, so the fix alone counts while they move, when the place has no
    // dwell, and when the phone reports entering.
    const trustsFixAlone = spot.gait !== 'resting' || place.dwell === 0 || fix.hint === 'entered';
    const wasStillThere = !visit.dwell && !visit.away && predates(step.rules, fix, place);
    if (wasStillThere || metresOutside(place, spot) <= 0 || (trustsFixAlone && isReliablyInside(place, fix))) {
      containing.push({ visit, place });
      visit.seenAt = Math.max(visit.seenAt, fix.time);
      visit.away = undefined;
    }
  }
  const current = winner(containing, spot);
  for (const candidate of open) {
    const { visit, place } = candidate;
    if (!step.tracking.visits.includes(visit)) continue;
    countDwell(step, candidate, move, visit === current);
    if (visit.seenAt >= fix.time) continue;
    const clearanceMetres = metresOutside(place, fix) - accuracyOf(fix);
    if (clearanceMetres > EDGE_METRES)
      recordAbsence(step, visit, fix.time, move.leftAt, clearanceMetres > NEARBY_METRES);
    else visit.away = undefined;
  }
}
