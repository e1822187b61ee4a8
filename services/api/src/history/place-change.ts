import { MARGIN_METRES, type NearMiss } from '@sojourn/core/detection';
import { metresOutside, outlineFault, type Place, type Ring, stretchPolygon } from '@sojourn/core/geo';
import { hoursIncluding, isWithinHours } from '@sojourn/core/time';
import type { PlaceFields } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';

/**
 * Tried in order. The smaller margins are for a stay in a narrow gap, where a wider one would make the outline cross
 * itself.
 */
const MARGINS_METRES = [MARGIN_METRES, MARGIN_METRES / 3, 1, 0.1];

function isStillOutside(place: Place, nearMiss: NearMiss): boolean {
  const { radius, polygon } = nearMiss.change ?? {};
  return Boolean(place.polygon && (polygon || radius)) && metresOutside(place, nearMiss) > 0;
}

function stretched(polygon: Ring[], nearMiss: NearMiss): Ring[] {
  const margin = MARGINS_METRES.find((metres) => !outlineFault(stretchPolygon(polygon, nearMiss, metres)));
  return stretchPolygon(polygon, nearMiss, margin ?? MARGIN_METRES);
}

/**
 * What is left to do of a near miss's change, other than to an outline. The place may have been edited since, so the
 * change only ever widens it from where it stands: an old near miss never takes back a later edit.
 */
function remainingChange(place: Place, nearMiss: NearMiss): PlaceFields {
  const { radius, dwell, cooldown, hours } = nearMiss.change ?? {};
  const fields: PlaceFields = {};
  if (!place.polygon && radius !== undefined && radius > place.radius) fields.radius = radius;
  if (dwell !== undefined && dwell < place.dwell) fields.dwell = dwell;
  if (cooldown !== undefined && cooldown < place.cooldown) fields.cooldown = cooldown;
  if (hours && place.hours && !isWithinHours(place.hours, nearMiss.from, place.timeZone)) {
    fields.hours = hoursIncluding(place.hours, nearMiss.from, place.timeZone);
  }
  return fields;
}

/** The suggested change. A polygon is computed from the place's current outline. */
export function shownChange(place: Place, nearMiss: NearMiss): NearMiss['change'] {
  if (!nearMiss.change?.polygon) return nearMiss.change;
  const { polygon } = place;
  return {
    polygon: polygon && isStillOutside(place, nearMiss) ? stretchPolygon(polygon, nearMiss, MARGIN_METRES) : polygon,
  };
}

export function isApplied(place: Place, nearMiss: NearMiss): boolean {
  if (nearMiss.change === null || isStillOutside(place, nearMiss)) return false;
  return Object.keys(remainingChange(place, nearMiss)).length === 0;
}

export function withChange(place: Place, nearMiss: NearMiss): Place {
  const polygon = place.polygon && isStillOutside(place, nearMiss) ? stretched(place.polygon, nearMiss) : undefined;
  return buildPlace(place.id, { ...remainingChange(place, nearMiss), polygon }, place);
}
