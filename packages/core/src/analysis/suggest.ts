import type { Stay } from '../detection/decision.ts';
import { isPrivateStay } from '../detection/privacy.ts';
import { makeRules, placesNear } from '../detection/rules.ts';
import type { Position } from '../geo/fix.ts';
import { between, distanceMetres, METRES_PER_DEGREE, metresOutside } from '../geo/geometry.ts';
import { DEFAULT_RADIUS_METRES, type Place } from '../geo/place.ts';
import { HOUR, MINUTE, SECOND } from '../time/time.ts';
import { filterInSteps, type Steps } from './steps.ts';

/** Stays this close are at one spot. */
const SAME_SPOT_METRES = 100;
/** Two stays at one spot can be chance. */
const MIN_STAYS = 3;
/** Stays closer in time than this are one outing, or one stay reported twice. */
const SEPARATE_AFTER_MS = HOUR;
/** A shorter stay is not worth a suggestion. */
const SHORTEST_STAY_MS = 10 * MINUTE;
const MARGIN_METRES = 25;

export interface Suggestion extends Position {
  radius: number;
  stays: number;
  totalSeconds: number;
  firstAt: number;
  lastAt: number;
}

interface Cluster {
  centre: Position;
  stays: Stay[];
}

/** Sweeps from south to north, so that each stay is compared only with the clusters at its own latitude. */
function* cluster(stays: Stay[]): Steps<Cluster[]> {
  const clusters: Cluster[] = [];
  let reachable: Cluster[] = [];
  for (const stay of stays.toSorted((a, b) => a.lat - b.lat)) {
    reachable = reachable.filter(({ centre }) => (stay.lat - centre.lat) * METRES_PER_DEGREE <= SAME_SPOT_METRES);
    let found = reachable.find(({ centre }) => distanceMetres(centre, stay) <= SAME_SPOT_METRES);
    if (!found) {
      found = { centre: stay, stays: [] };
      clusters.push(found);
      reachable.push(found);
    }
    found.centre = between(found.centre, stay, 1 / found.stays.push(stay));
    yield;
  }
  return clusters;
}

function summarise({ centre, stays }: Cluster): Suggestion {
  const suggestion = {
    ...centre,
    radius: DEFAULT_RADIUS_METRES,
    stays: 0,
    totalSeconds: 0,
    firstAt: Infinity,
    lastAt: -Infinity,
  };
  for (const stay of stays.toSorted((a, b) => a.from - b.from)) {
    if (stay.from - suggestion.lastAt > SEPARATE_AFTER_MS) suggestion.stays++;
    suggestion.totalSeconds += Math.round(Math.max(0, stay.to - Math.max(stay.from, suggestion.lastAt)) / SECOND);
    suggestion.radius = Math.max(suggestion.radius, Math.ceil((distanceMetres(centre, stay) + MARGIN_METRES) / 5) * 5);
    suggestion.firstAt = Math.min(suggestion.firstAt, stay.from);
    suggestion.lastAt = Math.max(suggestion.lastAt, stay.to);
  }
  return suggestion;
}

/** Spots where the person often stays and has no place, the most frequent first. */
export function* suggestPlaces(stays: readonly Stay[], places: Place[]): Steps<Suggestion[]> {
  const rules = makeRules(places, []);
  const isFree = (position: Position): boolean =>
    !isPrivateStay(rules, position) && placesNear(rules, position).every((place) => metresOutside(place, position) > 0);
  const clusters = yield* cluster(
    yield* filterInSteps(stays, (stay) => stay.to - stay.from >= SHORTEST_STAY_MS && isFree(stay)),
  );
  const frequent = clusters.map(summarise).filter((suggestion) => suggestion.stays >= MIN_STAYS);
  return (yield* filterInSteps(frequent, isFree)).sort((a, b) => b.stays - a.stays || b.totalSeconds - a.totalSeconds);
}
