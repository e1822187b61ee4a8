import { isUsablePosition, type Position, polygonCentre, type Ring } from '@sojourn/core/geo';
import type { Findings } from './findings.ts';
import { LIMITS } from './limits.ts';
import { addPlace } from './place-settings.ts';
import type { Row } from './row.ts';
import { listOf, textOf } from './values/json.ts';
import { positionOfLonLat } from './values/positions.ts';

type Corners = (Position | undefined)[];

/** Adds the place that an outline and its holes enclose, closing any ring that the file left open. */
export function addPolygon(found: Findings, row: Row, rings: Corners[]): void {
  const name = textOf(row.cell(row.columns.name));
  if (rings.flat().length > LIMITS.polygonCorners) {
    found.rejectPlace(
      name,
      'polygon',
      `has more than the limit of ${LIMITS.polygonCorners.toLocaleString('en')} corners`,
    );
    return;
  }
  const polygon = rings.map(ringOf);
  if (polygon.length > 0 && polygon.every((ring) => ring !== undefined)) {
    addPlace(found, row, polygonCentre(polygon), polygon);
  } else {
    const rule = 'must have 3 or more corners in each ring, all in range, longitude first';
    found.rejectPlace(name, 'polygon', rule);
  }
}

function ringOf(corners: Corners): Ring | undefined {
  const ring: Ring = [];
  for (const corner of corners) {
    if (!corner || !(isUsablePosition(corner) || (corner.lat === 0 && corner.lon === 0))) return undefined;
    ring.push([corner.lon, corner.lat]);
  }
  const [first] = ring;
  if (!first || new Set(ring.map(String)).size < 3) return undefined;
  return String(first) === String(ring.at(-1)) ? ring : [...ring, first];
}

/** From GeoJSON's nested lists. */
export function ringsOf(coordinates: unknown): Corners[] {
  return listOf(coordinates).map((ring) => listOf(ring).map(positionOfLonLat));
}
