import { getDistance, isPointInPolygon } from 'geolib';
import type { Position } from './fix.ts';
import type { Ring, Shape } from './place.ts';

/** On the sphere that geolib measures with. */
export const METRES_PER_DEGREE = 111_319.49;
const DISTANCE_STEP_METRES = 0.01;
/** Within this, the flat distance is right to a few centimetres. */
const FLAT_DEGREES = 0.2;

/** Brings a longitude, or a difference of two, into -180 to 180. */
export function wrapDegrees(degrees: number): number {
  return degrees - 360 * Math.round(degrees / 360);
}

export function metresPerDegreeEast(lat: number): number {
  return METRES_PER_DEGREE * Math.cos((lat * Math.PI) / 180);
}

function greatCircleMetres(a: Position, b: Position): number {
  return getDistance({ lat: a.lat, lng: a.lon }, { lat: b.lat, lng: b.lon }, DISTANCE_STEP_METRES);
}

/** Every fix is measured against the one before, so over short distances this takes the Earth to be flat. */
export function distanceMetres(a: Position, b: Position): number {
  const north = b.lat - a.lat;
  const east = b.lon - a.lon;
  if (Math.abs(north) > FLAT_DEGREES || Math.abs(east) > FLAT_DEGREES) return greatCircleMetres(a, b);
  return Math.sqrt((north * METRES_PER_DEGREE) ** 2 + (east * metresPerDegreeEast(a.lat + north / 2)) ** 2);
}

export function offsetPosition(origin: Position, eastMetres: number, northMetres: number): Position {
  return {
    lat: origin.lat + northMetres / METRES_PER_DEGREE,
    lon: wrapDegrees(origin.lon + eastMetres / metresPerDegreeEast(origin.lat)),
  };
}

/** The point a `share` of the way from `a` to `b`, the short way round, to a tenth of a metre. */
export function between(a: Position, b: Position, share: number): Position {
  const lon = wrapDegrees(a.lon + wrapDegrees(b.lon - a.lon) * share);
  return { lat: Math.round((a.lat + (b.lat - a.lat) * share) * 1e6) / 1e6, lon: Math.round(lon * 1e6) / 1e6 };
}

/** Metres east and north of `origin`. Unwrapping each corner from the last keeps a ring whole across the date line. */
function flatten(ring: Ring, origin: Position): Ring {
  const scale = metresPerDegreeEast(origin.lat);
  let east = 0;
  let previous = origin.lon;
  return ring.map(([lon, lat]) => {
    east += wrapDegrees(lon - previous);
    previous = lon;
    return [east * scale, (lat - origin.lat) * METRES_PER_DEGREE];
  });
}

function* sides(ring: Ring): Generator<[number, number, number, number]> {
  let from = ring.at(-1);
  for (const to of ring) {
    if (from) yield [from[0], from[1], to[0], to[1]];
    from = to;
  }
}

/** The signed area of a flat ring, and its centre of mass. */
function weigh(ring: Ring): { area: number; east: number; north: number } {
  let [area, east, north] = [0, 0, 0];
  for (const [x1, y1, x2, y2] of sides(ring)) {
    const cross = x1 * y2 - x2 * y1;
    area += cross / 2;
    east += (x1 + x2) * cross;
    north += (y1 + y2) * cross;
  }
  return area === 0 ? { area, east: 0, north: 0 } : { area, east: east / (6 * area), north: north / (6 * area) };
}

/** The centre of mass of a polygon's outline. */
export function polygonCentre([outline = []]: Ring[]): Position {
  const [lon, lat] = outline[0] ?? [0, 0];
  const { east, north } = weigh(flatten(outline, { lat, lon }));
  return offsetPosition({ lat, lon }, east, north);
}

export function areaSquareMetres(shape: Shape): number {
  if (!shape.polygon) return Math.PI * shape.radius ** 2;
  const [outline = 0, ...holes] = shape.polygon.map((ring) => Math.abs(weigh(flatten(ring, shape)).area));
  return holes.reduce((area, hole) => area - hole, outline);
}

/** The radius of the smallest circle about the shape's centre that holds all of it. */
export function reachMetres(shape: Shape): number {
  if (!shape.polygon) return shape.radius;
  return (shape.polygon[0] ?? []).reduce((most, [lon, lat]) => Math.max(most, distanceMetres(shape, { lat, lon })), 0);
}

/** The side of a flat ring that passes nearest the origin, by the index of its end, and the point where it does. */
function nearestSide(ring: Ring): { index: number; east: number; north: number; metres: number } {
  let nearest = { index: 0, east: 0, north: 0, metres: Number.POSITIVE_INFINITY };
  let index = 0;
  for (const [x1, y1, x2, y2] of sides(ring)) {
    const [dx, dy] = [x2 - x1, y2 - y1];
    const share = Math.min(1, Math.max(0, -(x1 * dx + y1 * dy) / (dx * dx + dy * dy || 1)));
    const [east, north] = [x1 + share * dx, y1 + share * dy];
    const metres = Math.sqrt(east * east + north * north);
    if (metres < nearest.metres && (dx !== 0 || dy !== 0)) nearest = { index, east, north, metres };
    index++;
  }
  return nearest;
}

/** How far a position lies outside a shape's edge: negative inside it. */
export function metresOutside(shape: Shape, position: Position): number {
  if (!shape.polygon) return greatCircleMetres(shape, position) - shape.radius;
  const metres = Math.min(...shape.polygon.map((ring) => nearestSide(flatten(ring, position)).metres));
  const point: [number, number] = [position.lon, position.lat];
  const inside = shape.polygon.every((ring, index) => isPointInPolygon(point, ring) === (index === 0));
  return inside ? -metres : metres;
}

/** The polygon with its nearest side pulled out `marginMetres` past a position, or without the hole that holds it. */
export function stretchPolygon([outline = [], ...holes]: Ring[], position: Position, marginMetres: number): Ring[] {
  const otherHoles = holes.filter((hole) => !isPointInPolygon([position.lon, position.lat], hole));
  if (otherHoles.length < holes.length) return [outline, ...otherHoles];
  const flat = flatten(outline, position);
  const { index, east, north, metres } = nearestSide(flat);
  const scale = -marginMetres / (metres || 1);
  const [outEast, outNorth] = [east * scale, north * scale];
  // The new corners must follow the ring's own direction, or its sides would cross.
  const corners = (weigh(flat).area > 0 ? [-1, 1] : [1, -1]).map((turn): [number, number] => {
    const { lat, lon } = offsetPosition(position, outEast - turn * outNorth, outNorth + turn * outEast);
    return [lon, lat];
  });
  return [outline.toSpliced(index, 0, ...corners), ...holes];
}
