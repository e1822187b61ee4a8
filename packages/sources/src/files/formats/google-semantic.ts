import { isUsablePosition, type Position } from '@sojourn/core/geo';
import type { Findings } from '../findings.ts';
import { isObject, type JsonObject, listOf, objectOf, textOf } from '../values/json.ts';
import { accuracyOf } from '../values/numbers.ts';
import { positionOfE7 } from '../values/positions.ts';
import { googleVenue } from './google-timeline.ts';

/** Takeout's monthly Semantic Location History. Its `waypointPath` is a guessed route with no times, so is not read. */
export function readGoogleSemantic(record: JsonObject, found: Findings): boolean {
  const segment = record.placeVisit ?? record.activitySegment;
  if (!isObject(segment)) return false;
  const duration = objectOf(segment.duration);
  const start = duration.startTimestamp ?? duration.startTimestampMs;
  const end = duration.endTimestamp ?? duration.endTimestampMs;
  if (record.placeVisit) {
    const position = locate(segment.location) ?? positionOfE7(segment.centerLatE7, segment.centerLngE7);
    const { name, placeId } = objectOf(segment.location);
    const venue = googleVenue(segment.location);
    const [arrival, departure] = found.addStay(position, start, end, { venue });
    if (arrival && !departure) found.addCheckin(arrival.time, { position, venue });
    if (textOf(name) && position && isUsablePosition(position)) {
      found.addPlace(position, { name: textOf(name) }, textOf(placeId) || `${name} ${position.lat} ${position.lon}`);
    }
    for (const child of listOf(segment.childVisits))
      readGoogleSemantic({ placeVisit: { duration, ...objectOf(child) } }, found);
  } else {
    found.addFix(locate(segment.startLocation), start);
    found.addFix(locate(segment.endLocation), end);
  }
  for (const point of listOf(objectOf(segment.simplifiedRawPath).points).map(objectOf)) {
    const fix = found.addFix(locate(point), point.timestamp ?? point.timestampMs);
    if (fix) fix.accuracy = accuracyOf(point.accuracyMeters);
  }
  return true;
}

function locate(location: unknown): Position | undefined {
  const { latitudeE7, longitudeE7, latE7, lngE7 } = objectOf(location);
  return positionOfE7(latitudeE7 ?? latE7, longitudeE7 ?? lngE7);
}
