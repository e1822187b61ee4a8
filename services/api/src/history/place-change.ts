import type { NearMiss } from '@sojourn/core/decision';
import { metresOutside, stretchPolygon } from '@sojourn/core/geometry';
import { hoursIncluding, isWithinHours } from '@sojourn/core/hours';
import { MARGIN_METRES } from '@sojourn/core/near-miss';
import type { Place } from '@sojourn/core/place';
import { buildPlace } from '@sojourn/domain/places/build-place';
import type { PlaceFields } from '@sojourn/domain/places/fields';

/**
 * What is left to do of a near miss's change. The place may have been edited since, so the change only ever widens it
 * from where it stands: an old near miss never takes back a later edit.
 */
function remainingChange(place: Place, nearMiss: NearMiss): PlaceFields {
  const { radius, polygon, dwell, cooldown, hours } = nearMiss.change ?? {};
  const fields: PlaceFields = {};
  if (place.polygon) {
    const outside = (polygon || radius) && metresOutside(place, nearMiss) > 0;
    if (outside) fields.polygon = stretchPolygon(place.polygon, nearMiss, MARGIN_METRES);
  } else if (radius !== undefined && radius > place.radius) {
    fields.radius = radius;
  }
  if (dwell !== undefined && dwell < place.dwell) fields.dwell = dwell;
  if (cooldown !== undefined && cooldown < place.cooldown) fields.cooldown = cooldown;
  if (hours && place.hours && !isWithinHours(place.hours, nearMiss.from, place.timeZone)) {
    fields.hours = hoursIncluding(place.hours, nearMiss.from, place.timeZone);
  }
  return fields;
}

export function isApplied(place: Place, nearMiss: NearMiss): boolean {
  return nearMiss.change !== null && Object.keys(remainingChange(place, nearMiss)).length === 0;
}

export function withChange(place: Place, nearMiss: NearMiss): Place {
  return buildPlace(place.id, remainingChange(place, nearMiss), place);
}
