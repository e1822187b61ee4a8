import type { Findings } from '../findings.ts';
import { rowOf } from '../layout.ts';
import { addPolygon, ringsOf } from '../polygon.ts';
import type { Row } from '../row.ts';
import { isObject, type JsonObject, listOf, objectOf, textOf } from '../values/json.ts';
import { positionOfLonLat } from '../values/positions.ts';
import { listsTimes, readSeries } from './series.ts';
import { readRow } from './table.ts';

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
  const row = rowOf(properties);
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
      if (listsTimes(properties)) readSeries(parts, properties, found);
      else for (const part of parts) readPoint(part, row, found);
      break;
    case 'linestring':
      readSeries(parts, properties, found);
      break;
    case 'multilinestring':
      readSeries(parts.flat(), properties, found);
      break;
    case 'geometrycollection':
      for (const part of listOf(geometry.geometries)) readGeometry(objectOf(part), properties, found);
      break;
    default:
      found.skip('no coordinates');
  }
}

function readPoint(coordinates: unknown, row: Row, found: Findings): void {
  readRow(row, found, positionOfLonLat(coordinates));
}
