import { METRES_PER_DEGREE, metresPerDegreeEast, reachMetres } from '../geo/geometry.ts';
import type { Place } from '../geo/place.ts';

/** Beyond this distance from its edge, a position has no bearing on a place. */
export const NEAR_METRES = 200;

/** A place, with what decides an overlap. */
export interface Ranked {
  place: Place;
  area: number;
}

/** The order in which places win an overlap: private ones, then from the smallest. */
export function byRank(a: Ranked, b: Ranked): number {
  const privacy = Number(b.place.mode === 'private') - Number(a.place.mode === 'private');
  return privacy || a.area - b.area || (a.place.id < b.place.id ? -1 : 1);
}

/** Half the height and half the width, in degrees, of the box that holds every position near a place. */
export function boxOf(place: Place): [height: number, width: number] {
  const metres = reachMetres(place) + NEAR_METRES;
  const height = metres / METRES_PER_DEGREE;
  return [height, Math.min(180, metres / metresPerDegreeEast(Math.min(90, Math.abs(place.lat) + height)))];
}
