import type { Findings } from '../findings.ts';
import { isObject, type JsonObject, objectOf, textOf } from '../values/json.ts';
import { positionOf } from '../values/positions.ts';

/** Each venue in a Swarm export or API dump, once. An export gives only where the phone was at the check-in. */
export function readSwarmCheckin(record: JsonObject, found: Findings): boolean {
  const { venue } = record;
  if (isObject(venue)) {
    const location = objectOf(venue.location ?? venue);
    const position = positionOf(location.lat, location.lng) ?? positionOf(record.lat, record.lng);
    const name = textOf(venue.name);
    found.addPlace(position, { name }, textOf(venue.id) || `${name} ${position?.lat} ${position?.lon}`);
  } else if (record.createdAt !== undefined && record.timeZoneOffset !== undefined) {
    found.skip('a check-in with no venue', 'places');
  } else return false;
  return true;
}
