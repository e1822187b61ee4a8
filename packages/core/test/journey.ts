import { pairVisit } from '../src/analysis/evidence.ts';
import { Simulation } from '../src/analysis/simulate.ts';
import { makeRules } from '../src/detection/rules.ts';
import { offsetPosition, polygonCentre } from '../src/geo/geometry.ts';
import { MINUTE } from '../src/time/time.ts';

export const ORIGIN = { lat: 51.45, lon: -2.59 };
/** A Monday. */
const START = Date.parse('2025-06-02T10:00:00Z');

export const at = (minute) => START + Math.round(minute * MINUTE);
export const minuteOf = (time) => (time === null ? null : Math.round((time - START) / 6000) / 10);

const DEFAULTS = { dwell: 300, cooldown: 0, mode: 'auto', timeZone: 'Europe/London' };

/** A circle of 100 m, `east` metres from the origin. */
export function place(id, east = 0, fields = {}) {
  return { id, name: id, ...offsetPosition(ORIGIN, east, 0), radius: 100, ...DEFAULTS, ...fields };
}

/** Rings are corners in metres east and north of `origin`. */
export function polygonPlace(id, rings, origin = ORIGIN) {
  const polygon = rings.map((ring) =>
    [...ring, ring[0]].map(([east, north]) => {
      const { lat, lon } = offsetPosition(origin, east, north);
      return [lon, lat];
    }),
  );
  return { id, name: id, ...polygonCentre(polygon), polygon, ...DEFAULTS };
}

export function fix(minute, east, { north = 0, ...fields } = {}) {
  const time = at(minute);
  return { ...offsetPosition(ORIGIN, east, north), time, received: time, accuracy: 10, device: 'phone', ...fields };
}

/** Fixes from minute `from` to minute `to`, both included. */
export function stay(from, to, east, { every = 1, ...fields } = {}) {
  return Array.from({ length: Math.floor((to - from) / every + 1e-9) + 1 }, (_, n) =>
    fix(from + n * every, east, fields),
  );
}

/** A fix a minute, from one position to another at a steady speed. */
export function travel(from, to, fromEast, toEast, fields = {}) {
  const step = (toEast - fromEast) / (to - from);
  return Array.from({ length: to - from + 1 }, (_, n) =>
    fix(from + n, fromEast + n * step, { speed: Math.abs(step) / 60, ...fields }),
  );
}

/** The fixes as one backlog, received in the order given from `minute` on. */
export function uploaded(minute, fixes, apartMs = 1000) {
  return fixes.map((one, n) => ({ ...one, received: at(minute) + n * apartMs }));
}

function visitsIn(decisions) {
  const visits = new Map();
  for (const decision of decisions) pairVisit(visits, decision);
  return [...visits.values()];
}

export function summarise(decisions) {
  const ofKind = (kind, key) => decisions.filter((decision) => decision.kind === kind).map((d) => (key ? d[key] : d));
  const visits = visitsIn(decisions);
  return {
    decisions,
    visits,
    /** Each arrival as "place@minute". */
    arrivals: ofKind('arrival', 'visit').map(({ placeId, arrivedAt }) => `${placeId}@${minuteOf(arrivedAt)}`),
    kept: ofKind('keep', 'fix'),
    departures: ofKind('departure'),
    nearMisses: ofKind('near-miss', 'nearMiss'),
    stays: ofKind('stay', 'stay'),
    setAside: ofKind('set-aside', 'reason'),
  };
}

export const ALWAYS = { from: 0, to: Infinity };

/** Fixes of which nothing is on record. */
export const evidenceOf = (fixes, fields = {}) => ({ fixes, until: Infinity, visits: [], undone: [], ...fields });

export const inOrder = (fixes) => fixes.flat().toSorted((a, b) => a.received - b.received);

/** Feeds the fixes in order of `received`, and runs the clock on. */
export function run(places, fixes, pauses = []) {
  const simulation = new Simulation(makeRules(places, pauses));
  const decisions = inOrder(fixes).flatMap((one) => simulation.feed(one));
  return { ...summarise([...decisions, ...simulation.finish()]), state: simulation.state };
}

/** For tests that act between fixes. */
export function session(places, pauses = []) {
  const simulation = new Simulation(makeRules(places, pauses));
  const decisions = [];
  return {
    simulation,
    feed: (...fixes) => decisions.push(...inOrder(fixes).flatMap((one) => simulation.feed(one))),
    finish: () => summarise([...decisions, ...simulation.finish()]),
  };
}
