import type { Findings } from '../findings.ts';
import { addPlace } from '../place-settings.ts';
import { addPolygon, ringsOf } from '../polygon.ts';
import { Row } from '../row.ts';
import { isObject, type JsonObject, listOf, objectOf, textOf } from '../values/json.ts';
import { positionOfLonLat } from '../values/positions.ts';
import { isPlace } from './table.ts';

/** GeoJSON, which Overland's batches and most trackers' exports also are. */
export function readGeoJson(record: JsonObject, found: Findings): boolean {
  const type = textOf(record.type).toLowerCase();
  if (type === 'featurecollection') {
    for (const feature of listOf(record.features)) readGeoJson(objectOf(feature), found);
  } else if (type === 'feature' || isObject(record.geometry)) {
    readGeometry(objectOf(record.geometry), objectOf(record.properties), found);
  } else if (type && (Array.isArray(record.coordinates) || Array.isArray(record.geometries))) {
    readGeometry(record, {}, found);
  } else return false;
  return true;
}

function readGeometry(geometry: JsonObject, properties: JsonObject, found: Findings): void {
  const row = Row.of(properties);
  const parts = listOf(geometry.coordinates);
  switch (textOf(geometry.type).toLowerCase()) {
    case 'point':
      readPoint(parts, row, found);
      break;
    case 'polygon':
      addPolygon(found, row, ringsOf(parts));
      break;
    case 'multipolygon':
      for (const part of parts) addPolygon(found, row, ringsOf(part));
      break;
    case 'multipoint':
      if (timesOf(properties).length > 0) readLine(parts, properties, found);
      else for (const part of parts) readPoint(part, row, found);
      break;
    case 'linestring':
      readLine(parts, properties, found);
      break;
    case 'multilinestring':
      readLine(parts.flat(), properties, found);
      break;
    case 'geometrycollection':
      for (const part of listOf(geometry.geometries)) readGeometry(objectOf(part), properties, found);
      break;
    default:
      found.skip('no coordinates');
  }
}

function readPoint(coordinates: unknown, row: Row, found: Findings): void {
  const position = positionOfLonLat(coordinates);
  if (isPlace(row, found)) addPlace(found, row, position);
  else row.addFix(found, position);
}

/** Converters from GPX list a line's times in a property. Others give each position a fourth number. */
function readLine(points: unknown[], properties: JsonObject, found: Findings): void {
  const times = timesOf(properties);
  if (times.length === 0 && listOf(points[0]).length < 4) found.skip('a line with no times');
  else if (times.length > 0 && times.length !== points.length)
    found.skip('a line whose times and points differ in number');
  else for (const [at, point] of points.entries()) found.addFix(positionOfLonLat(point), times[at] ?? listOf(point)[3]);
}

function timesOf(properties: JsonObject): unknown[] {
  const { coordTimes, coordinateProperties, times, timestamps, time } = properties;
  return listOf(coordTimes ?? objectOf(coordinateProperties).times ?? times ?? timestamps ?? time).flat();
}
