import { METRES_PER_DEGREE, type Position, type Ring, wrapDegrees } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import type { Area, MapFix } from './types.ts';

const CIRCLE_CORNERS = 64;
const RADIANS = Math.PI / 180;
/** The edge of the Web Mercator projection. */
const MAX_LATITUDE_DEGREES = 85;
/** Fixes further apart than this are not joined, as the line would suggest a route that was never recorded. */
const MAX_JOINED_GAP_MS = 30 * MINUTE;

/** The same meridian as `lon`, within half a turn of `near`. The map draws past 180° as the next copy of the world. */
export function lonNear(lon: number, near: number): number {
  return lon - 360 * Math.round((lon - near) / 360);
}

/** The point `metres` away along a great circle that sets out `bearing` radians east of north. */
export function travel({ lat, lon }: Position, metres: number, bearing: number): [lon: number, lat: number] {
  const [arc, from] = [(metres / METRES_PER_DEGREE) * RADIANS, lat * RADIANS];
  const to = Math.asin(Math.sin(from) * Math.cos(arc) + Math.cos(from) * Math.sin(arc) * Math.cos(bearing));
  const east = Math.atan2(
    Math.sin(bearing) * Math.sin(arc) * Math.cos(from),
    Math.cos(arc) - Math.sin(from) * Math.sin(to),
  );
  return [lon + east / RADIANS, to / RADIANS];
}

function closed(ring: Ring): Ring {
  const [first, last] = [ring[0], ring.at(-1)];
  return !first || (first[0] === last?.[0] && first[1] === last[1]) ? ring : [...ring, first];
}

/** Closed rings that stay whole across the date line. A point has none. */
export function ringsOf(area: Area, corners = CIRCLE_CORNERS): Ring[] {
  const { polygon, radius } = area;
  if (polygon) return polygon.map((ring) => closed(ring.map(([lon = 0, lat = 0]) => [lonNear(lon, area.lon), lat])));
  if (!radius) return [];
  return [closed(Array.from({ length: corners }, (_, at) => travel(area, radius, (2 * Math.PI * at) / corners)))];
}

/** Where an area's label goes: due south of the centre and level with the lowest corner, so that it covers nothing. */
export function labelPositionOf(area: Area): [lon: number, lat: number] {
  return [area.lon, (ringsOf(area, 4)[0] ?? []).reduce((south, [, lat]) => Math.min(south, lat), area.lat)];
}

/** The narrowest box that holds them all, which may run east past 180°. */
export function boundsOf(areas: Area[]): [west: number, south: number, east: number, north: number] {
  const points = areas.flatMap((area): Ring => ringsOf(area, 4)[0] ?? [[area.lon, area.lat]]);
  const lons = Float64Array.from(points, ([lon]) => wrapDegrees(lon)).sort();
  const lats = Float64Array.from(points, ([, lat]) =>
    Math.max(-MAX_LATITUDE_DEGREES, Math.min(MAX_LATITUDE_DEGREES, lat)),
  );
  let [west = 0, east = 0] = [lons[0], lons.at(-1)];
  for (const [index, lon] of lons.entries()) {
    const roundTheBack = (lons[index - 1] ?? Number.POSITIVE_INFINITY) + 360;
    if (roundTheBack - lon < east - west) [west, east] = [lon, roundTheBack];
  }
  return [west, lats.sort()[0] ?? 0, east, lats.at(-1) ?? 0];
}

/** A line for each device, broken at its long silences. */
export function linesOf(track: MapFix[]): Ring[] {
  const lines: Ring[] = [];
  const open = new Map<string | undefined, { line: Ring; at: number }>();
  for (const { lat, lon, time, device } of track) {
    const at = time ? Date.parse(time) : 0;
    const before = open.get(device);
    const line = before && Math.abs(at - before.at) <= MAX_JOINED_GAP_MS ? before.line : [];
    if (line.length === 0) lines.push(line);
    line.push([lonNear(lon, line.at(-1)?.[0] ?? lon), lat]);
    open.set(device, { line, at });
  }
  return lines.filter((line) => line.length > 1);
}
