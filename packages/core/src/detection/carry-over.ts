import { metresOutside, reachMetres } from '../geo/geometry.ts';
import type { Place, Shape } from '../geo/place.ts';
import { SURROUNDINGS_RATIO } from './privacy.ts';
import { isForGroup, placeById, placesNear, type Rules } from './rules.ts';
import { isVisitTo, type OpenVisit, type Tracking } from './state.ts';

/** For a visit of the member's own at a group's place, which others can change or remove at any time. */
export function groundOf(rules: Rules, place: Place | undefined): Shape | undefined {
  if (!place?.shared || isForGroup(rules)) return undefined;
  return { lat: place.lat, lon: place.lon, radius: Math.ceil(reachMetres(place)) };
}

/**
 * Where a group's place has taken over from another in mid-visit, or given way to one, the visit goes on at the new
 * place, which would otherwise check in again.
 */
export function carryOver({ spot, visits }: Tracking, rules: Rules, visit: OpenVisit): void {
  const { ground } = visit;
  if (!(ground || rules.groups) || visit.dwell || visit.away || !spot) return;
  if (placeById(rules, visit.movedTo ?? visit.placeId) || placeById(rules, visit.placeId)) return;
  const heir = placesNear(rules, spot).find(
    (place) =>
      place.mode !== 'private' &&
      (ground ? reachMetres(place) < SURROUNDINGS_RATIO * reachMetres(ground) : place.shared) &&
      metresOutside(place, spot) <= spot.error &&
      !visits.some((other) => isVisitTo(other, place.id)),
  );
  if (!heir) return;
  visit.movedTo = heir.id;
  visit.ground ??= groundOf(rules, heir);
}
