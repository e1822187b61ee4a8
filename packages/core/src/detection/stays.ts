import { distanceMetres, metresOutside } from '../geo/geometry.ts';
import { subtractRanges } from '../time/ranges.ts';
import type { TimeRange } from '../time/time.ts';
import type { Decision, Stay } from './decision.ts';
import { isPrivateStay } from './privacy.ts';
import { placesNear, type Rules } from './rules.ts';
import { uploadDelayMs } from './silence.ts';
import { type Stop, type Tracking, type TrackState, trackOf } from './state.ts';
import {
  confirmedUntil,
  LONGEST_SILENCE_MS,
  openStops,
  SHORTEST_STAY_MS,
  STOP_METRES,
  shortestStayMs,
  silenceConfirmsAt,
  stopStart,
} from './stops.ts';

function isLongEnough({ from, to }: TimeRange): boolean {
  return to - from >= SHORTEST_STAY_MS;
}

/** The times of the open visits that have met their dwell, each up to the first sign of being elsewhere. */
export function openVisitTimes({ visits }: Tracking): TimeRange[] {
  return visits.flatMap(({ dwell, arrivedAt, away }) =>
    dwell ? [] : { from: arrivedAt, to: away?.since ?? Infinity },
  );
}

/** The stays in a stop: the parts of it that are on the record and belong to no visit, if they are long enough. */
export function staysIn(state: TrackState, rules: Rules, stop: Stop, otherVisits: TimeRange[] = []): Stay[] {
  const { from, to, lat, lon, accuracy } = stop;
  if (accuracy !== undefined || !isLongEnough(stop) || isPrivateStay(rules, stop)) return [];
  const visited = state.past.map(([, arrivedAt, , goneBy]) => ({ from: arrivedAt, to: goneBy }));
  const taken = visited.concat(openVisitTimes(state), otherVisits, rules.unrecorded, state.erased ?? []);
  return subtractRanges({ from, to, lat, lon }, taken).filter((part) => part.to - part.from >= shortestStayMs(stop));
}

/** Time inside a place goes towards its dwell, so it proves to be a stay only by ending too soon. */
function isInPlace(rules: Rules, stay: Stay): boolean {
  return placesNear(rules, stay).some((place) => metresOutside(place, stay) <= 0);
}

/** Whether the person is still at a stop: their spot is part of it, and they were not last seen driving off. */
function isStillAt({ spot }: Tracking, stop: Stop): boolean {
  return spot !== undefined && spot.gait !== 'travelling' && distanceMetres(stop, spot) <= STOP_METRES;
}

export interface OpenStays {
  /** Those that seem to be over, but await a further fix. */
  ended: Stay[];
  /** Its `to` is the present. */
  underWay: Stay | null;
}

/**
 * The stays that the state still holds at `now`, by the server's clock. They follow from the state alone, so showing
 * them takes no timer, and they outlast a phone that never reports again.
 */
export function openStays(state: TrackState, rules: Rules, now: number): OpenStays {
  const track = trackOf(state, state.followed);
  const heardUntil = now - uploadDelayMs(state);
  const isLost = !track || now - track.time > LONGEST_SILENCE_MS;
  const isQuiet = !isLost && (silenceConfirmsAt(state) ?? Infinity) <= heardUntil;
  const stops = openStops(state, isQuiet ? heardUntil : confirmedUntil(state, heardUntil));
  const stays = stops.flatMap((stop) => staysIn(state, rules, stop));
  const last = stays.at(-1);
  const isHere = last && last.to === stops.at(-1)?.to && isStillAt(state, last);
  if (!isHere || isLost) return { ended: stays, underWay: null };
  const ended = stays.slice(0, -1);
  const [present = last] = staysIn(state, rules, { ...last, to: Math.max(last.to, now) });
  if (present.to < now) return { ended: stays, underWay: null };
  return { ended, underWay: isInPlace(rules, last) ? null : present };
}

function isAnnounced(state: TrackState, from: number): boolean {
  return from <= (state.announcedAt ?? -Infinity);
}

function awaitsAnnouncement(state: TrackState, rules: Rules): boolean {
  return rules.announcesStays && !state.late && state.spot !== undefined && !isAnnounced(state, stopStart(state));
}

/** When silence would give a stay to announce, by the device's clock. */
export function announcementDue(state: TrackState, rules: Rules): number | null {
  const due = awaitsAnnouncement(state, rules) ? silenceConfirmsAt(state) : null;
  return due !== null && stayToAnnounce(state, rules, due) ? due : null;
}

/** The stay under way at `time`, by the device's clock, unless it has been announced or the user wants none to be. */
export function stayToAnnounce(state: TrackState, rules: Rules, time: number): Stay | undefined {
  if (!awaitsAnnouncement(state, rules)) return undefined;
  const stop = openStops(state, confirmedUntil(state, time)).at(-1);
  if (!stop || !isStillAt(state, stop)) return undefined;
  const stay = staysIn(state, rules, stop).at(-1);
  return stay?.to === stop.to && !isInPlace(rules, stay) ? stay : undefined;
}

/** What is left of some stays once a range is taken out of them. */
export function staysWithout<Kept extends Stay>(stays: readonly Kept[], range: TimeRange): Kept[] {
  return stays.flatMap((stay) => subtractRanges(stay, [range])).filter(isLongEnough);
}

/** Adds a stay to those known. It is joined with any that it meets at the same spot, and takes its time from the others. */
export function mergeStay<Kept extends Stay>(known: readonly Kept[], found: Stay): { stay: Stay; others: Kept[] } {
  const isSame = (other: Stay): boolean =>
    other.from <= found.to && other.to >= found.from && distanceMetres(other, found) <= STOP_METRES;
  const same = [found, ...known.filter(isSame)];
  // The longest has averaged the most fixes.
  const { lat, lon } = same.reduce((best, next) => (next.to - next.from > best.to - best.from ? next : best));
  const from = Math.min(...same.map((one) => one.from));
  const stay = { from, to: Math.max(...same.map((one) => one.to)), lat, lon };
  const others = known.filter((other) => !isSame(other));
  return { stay, others: staysWithout(others, stay) };
}

/** The stays, in order of time, after a decision. For a caller that holds them all in memory. */
export function reviseStays(known: Stay[], decision: Decision): Stay[] {
  if (decision.kind === 'clear-stays') return staysWithout(known, decision);
  if (decision.kind !== 'stay') return known;
  if (decision.stay.from > (known.at(-1)?.to ?? -Infinity)) return [...known, decision.stay];
  const { stay, others } = mergeStay(known, decision.stay);
  return [...others, stay].sort((a, b) => a.from - b.from);
}
