import type { Position } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import type { FileVenue, Findings } from '../findings.ts';
import { isObject, type JsonObject, listOf, nameOf, objectOf, textOf } from '../values/json.ts';
import { accuracyOf, numberOf, speedOf } from '../values/numbers.ts';
import { positionOfE7, positionOfPair } from '../values/positions.ts';

/** The Timeline that Google Maps exports on the phone: Timeline.json on Android, location-history.json on iOS. */
export function readGoogleTimeline(record: JsonObject, found: Findings): boolean {
  const { startTime, endTime, visit, activity, timelinePath, position, placeLocation } = record;
  if (isObject(visit)) {
    const venue = googleVenue(visit.topCandidate);
    found.addStay(locate(objectOf(visit.topCandidate).placeLocation), startTime, endTime, { venue });
  } else if (isObject(activity) && startTime !== undefined) {
    found.addFix(locate(activity.start), startTime);
    found.addFix(locate(activity.end), endTime);
  } else if (isObject(position) && (position.LatLng ?? position.latLng) !== undefined) {
    const fix = found.addFix(locate(position), position.timestamp);
    if (fix) {
      fix.accuracy = accuracyOf(position.accuracyMeters);
      fix.speed = speedOf(position.speedMetersPerSecond);
    }
  } else if (placeLocation !== undefined) {
    const label = textOf(record.label);
    found.addPlace(locate(placeLocation), { name: label.slice(0, 1) + label.slice(1).toLowerCase() });
  } else if (!Array.isArray(timelinePath)) return false;
  for (const point of listOf(timelinePath).map(objectOf)) {
    found.addFix(locate(point.point), point.time ?? offsetTime(startTime, point, found));
  }
  return true;
}

/** The phone's exports give no name, but the same id as Takeout's, which did. */
export function googleVenue(place: unknown): FileVenue {
  const { name, placeId, placeID } = objectOf(place);
  const id = textOf(placeId ?? placeID);
  return { key: id ? `google/${id}` : undefined, name: nameOf(name) };
}

/** Android wraps most positions in an object; iOS gives the text alone; Takeout's edits give whole numbers. */
export function locate(value: unknown): Position | undefined {
  if (!isObject(value)) return positionOfPair(value);
  return positionOfE7(value.latE7, value.lngE7) ?? locate(value.latLng ?? value.LatLng);
}

function offsetTime(startTime: unknown, point: JsonObject, found: Findings): number | undefined {
  const start = found.times.read(startTime);
  const minutes = numberOf(point.durationMinutesOffsetFromStartTime);
  return start === undefined || minutes === undefined ? undefined : start + minutes * MINUTE;
}
