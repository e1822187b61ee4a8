import type { Position } from '@sojourn/core/geo';
import type { FileVenue, Findings } from '../findings.ts';
import { isObject, type JsonObject, listOf, nameOf, objectOf, textOf } from '../values/json.ts';
import { numberOf } from '../values/numbers.ts';
import { positionOf } from '../values/positions.ts';

/** A visit needs a name, and only a visit can hold a shout. */
const NO_VENUE = 'Unnamed spot';

function venueOf({ id, name, categories }: JsonObject): FileVenue {
  const kinds = listOf(categories).map(objectOf);
  const swarmId = textOf(id) || undefined;
  return {
    key: swarmId && `swarm/${swarmId}`,
    name: nameOf(name) || NO_VENUE,
    category: nameOf((kinds.find(({ primary }) => primary) ?? kinds[0])?.name) || undefined,
    swarmId,
  };
}

/** An API dump gives the venue's position. An export gives where the phone was, or nothing. */
function locate(record: JsonObject): Position | undefined {
  const venue = objectOf(record.venue);
  const { lat, lng } = objectOf(venue.location ?? record.location ?? venue);
  return positionOf(lat, lng) ?? positionOf(record.lat, record.lng);
}

/** An export's tips and photos have a venue and a time too. */
function isCheckin({ createdAt, timeZoneOffset, type, text, suffix }: JsonObject): boolean {
  if (createdAt === undefined) return false;
  return timeZoneOffset !== undefined || type === 'checkin' || (type ?? text ?? suffix) === undefined;
}

/** A check-in of a Swarm export or API dump. As places, they give each venue once. */
export function readSwarmCheckin(record: JsonObject, found: Findings): boolean {
  const { venue, createdAt, timeZoneOffset } = record;
  if (!isObject(venue) && (createdAt === undefined || timeZoneOffset === undefined)) return false;
  const position = locate(record);
  // A check-in with no position is still imported, so it must not be reported as skipped.
  const wantsPlace = found.kind === 'places' || !found.options.readsVisits;
  if (isObject(venue) && (wantsPlace || position?.lat)) {
    const name = textOf(venue.name);
    found.addPlace(position, { name }, textOf(venue.id) || `${name} ${position?.lat} ${position?.lon}`);
  } else if (wantsPlace) found.skip('a check-in with no venue', 'places');
  if (!isCheckin(record)) return true;
  found.addCheckin(createdAt, {
    position,
    venue: venueOf(isObject(venue) ? venue : { name: objectOf(record.location).name }),
    note: textOf(record.shout) || undefined,
    swarmId: textOf(record.id) || undefined,
    utcOffsetMinutes: numberOf(timeZoneOffset),
  });
  return true;
}

/** A stop that the app noticed by itself, from an export's visits.json or unconfirmed_visits.json. Times are UTC. */
export function readSwarmVisit(record: JsonObject, found: Findings): boolean {
  const { timeArrived, timeDeparted, venueId, startTime, endTime } = record;
  if (timeArrived !== undefined && record.latitude !== undefined) {
    found.addStay(positionOf(record.latitude, record.longitude), timeArrived, timeDeparted, { zone: 'UTC' });
  } else if (venueId !== undefined && startTime !== undefined && record.lng !== undefined) {
    const venue = { key: `swarm/${textOf(venueId)}`, name: '', isUnconfirmed: true };
    found.addStay(locate(record), startTime, endTime, { zone: 'UTC', venue });
  } else return false;
  return true;
}

/** Some exports hold each JSON file again as CSV. */
export function isSwarmTable(header: string[]): boolean {
  return [
    ['createdAt', 'timeZoneOffset', 'shout'],
    ['timeArrived', 'latitude'],
    ['venueId', 'startTime', 'lng'],
  ].some((names) => names.every((name) => header.includes(name)));
}
