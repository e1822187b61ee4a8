import type { Position } from '@sojourn/core/geo/fix';
import { METRES_PER_DEGREE, wrapDegrees } from '@sojourn/core/geo/geometry';
import type { Ring } from '@sojourn/core/geo/place';
import { MINUTE } from '@sojourn/core/time/time';
import type { Area, MapFix } from './types.ts';

const CIRCLE_CORNERS = 64;
const RADIANS = Math.PI / 180;
/** The map ends here. */
const FURTHEST_LATITUDE = 85;
/** A line across a longer silence would show a journey that nobody saw. */
const LONGEST_JOINED_MS = 30 * MINUTE;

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

/** Due south of the centre and level with the lowest corner, where a label covers nothing of the area. */
export function footOf(area: Area): [lon: number, lat: number] {
  return [area.lon, (ringsOf(area, 4)[0] ?? []).reduce((south, [, lat]) => Math.min(south, lat), area.lat)];
}

/** The narrowest box that holds them all, which may run east past 180°. */
export function boundsOf(areas: Area[]): [west: number, south: number, east: number, north: number] {
  const points = areas.flatMap((area): Ring => ringsOf(area, 4)[0] ?? [[area.lon, area.lat]]);
  const lons = Float64Array.from(points, ([lon]) => wrapDegrees(lon)).sort();
  const lats = Float64Array.from(points, ([, lat]) => Math.max(-FURTHEST_LATITUDE, Math.min(FURTHEST_LATITUDE, lat)));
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
    const line = before && Math.abs(at - before.at) <= LONGEST_JOINED_MS ? before.line : [];
    if (line.length === 0) lines.push(line);
    line.push([lonNear(lon, line.at(-1)?.[0] ?? lon), lat]);
    open.set(device, { line, at });
  }
  return lines.filter((line) => line.length > 1);
}
