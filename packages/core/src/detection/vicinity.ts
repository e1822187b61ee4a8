import type { Position } from '../geo/fix.ts';
import type { Place } from '../geo/place.ts';
import { type Box, boxOf, makeRules, overlap, type Pause, type Rules } from './rules.ts';
import type { Tracking } from './state.ts';

/**
 * The few places that bear on someone who stays put, so that their fixes can be decided without reading the others. It
 * takes in every private place, and so does not show which of them the person is in.
 */
export interface Vicinity {
  centre?: Position;
  places: Place[];
}

/** About 200 m north and south, which holds a resting phone's scatter. */
const REACH_DEGREES = 0.002;
/** So that rounding never leaves out a place at the very edge. */
const MARGIN_DEGREES = 1e-9;
const MOST_PLACES = 6;

function boxesKnown(rules: Rules, centre: Position | undefined): Box[] {
  const boxes = centre ? [{ lat: centre.lat, lon: centre.lon, height: REACH_DEGREES, width: REACH_DEGREES }] : [];
  for (let rank = 0; rules.places[rank]?.mode === 'private'; rank++) boxes.push(boxOf(rules, rank));
  return boxes;
}

/** Undefined for someone on the move, and where it would be too large to save anything. */
export function vicinityOf(rules: Rules, { spot, visits }: Tracking): Vicinity | undefined {
  if (spot && spot.gait !== 'resting') return undefined;
  const centre = spot && { lat: spot.lat, lon: spot.lon };
  const known = boxesKnown(rules, centre);
  if (known.length === 0 || known.length > MOST_PLACES) return undefined;
  const places = rules.places.filter(
    ({ id }, rank) =>
      visits.some(({ placeId }) => placeId === id) ||
      known.some((box) => overlap(box, boxOf(rules, rank), MARGIN_DEGREES)),
  );
  return places.length > MOST_PLACES || places.some(({ polygon }) => polygon) ? undefined : { centre, places };
}

/** Rules that give the same answers as the user's whole rules, or else throw `BeyondVicinity`. */
export function rulesWithin({ centre, places }: Vicinity, pauses: Pause[], historyDays = 0): Rules {
  const rules = makeRules(places, pauses, historyDays);
  return { ...rules, known: boxesKnown(rules, centre) };
}
