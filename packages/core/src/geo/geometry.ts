import { getDistance } from 'geolib';
import type { Position } from './fix.ts';
import type { Ring, Shape } from './place.ts';
import { nearestShare, type Probe, RingIndex } from './ring-index.ts';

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

/** The signed area of a flat ring, and its centre of mass. */
function weigh(ring: Ring): { area: number; east: number; north: number } {
  let [area, east, north] = [0, 0, 0];
  let [x1, y1] = ring.at(-1) ?? [0, 0];
  for (const [x2, y2] of ring) {
    const cross = x1 * y2 - x2 * y1;
    area += cross / 2;
    east += (x1 + x2) * cross;
    north += (y1 + y2) * cross;
    x1 = x2;
    y1 = y2;
  }
  return area === 0 ? { area, east: 0, north: 0 } : { area, east: east / (6 * area), north: north / (6 * area) };
}

/** The centre of mass of a polygon's outline. */
export function polygonCentre([outline = []]: Ring[]): Position {
  const [lon, lat] = outline[0] ?? [0, 0];
  const { east, north } = weigh(flatten(outline, { lat, lon }));
  return offsetPosition({ lat, lon }, east, north);
}

/** Works a value out once for each polygon. Polygons are never changed in place, and each has one centre. */
function perPolygon<Value, Rest extends unknown[]>(make: (polygon: Ring[], ...rest: Rest) => Value): typeof make {
  const made = new WeakMap<Ring[], Value>();
  return (polygon, ...rest) => {
    const known = made.get(polygon);
    if (known !== undefined) return known;
    const value = make(polygon, ...rest);
    made.set(polygon, value);
    return value;
  };
}

const polygonArea = perPolygon((polygon, centre: Position) => {
  const [outline = 0, ...holes] = polygon.map((ring) => Math.abs(weigh(flatten(ring, centre)).area));
  return holes.reduce((area, hole) => area - hole, outline);
});

const polygonReach = perPolygon(([outline = []], centre: Position) =>
  outline.reduce((most, [lon, lat]) => Math.max(most, distanceMetres(centre, { lat, lon })), 0),
);

const ringIndexes = perPolygon((polygon) => polygon.map((ring) => indexRing(ring, polygon)));

export function areaSquareMetres(shape: Shape): number {
  return shape.polygon ? polygonArea(shape.polygon, shape) : Math.PI * shape.radius ** 2;
}

/** The radius of the smallest circle about the shape's centre that holds all of it. */
export function reachMetres(shape: Shape): number {
  return shape.polygon ? polygonReach(shape.polygon, shape) : shape.radius;
}

/** Counting from its first corner keeps a polygon whole across the date line. */
function degreesEastOf(polygon: Ring[], lon: number): number {
  return wrapDegrees(lon - (polygon[0]?.[0]?.[0] ?? 0));
}

function indexRing(ring: Ring, polygon: Ring[]): RingIndex {
  const closed = [...ring, ...ring.slice(0, 1)];
  return new RingIndex(
    closed.map(([lon]) => degreesEastOf(polygon, lon)),
    closed.map(([, lat]) => lat),
  );
}

function probeAt(polygon: Ring[], { lat, lon }: Position): Probe {
  return { x: degreesEastOf(polygon, lon), y: lat, xScale: metresPerDegreeEast(lat) / METRES_PER_DEGREE };
}

/** How far a position lies outside a shape's edge: negative inside it. */
export function metresOutside(shape: Shape, position: Position): number {
  if (!shape.polygon) return greatCircleMetres(shape, position) - shape.radius;
  const rings = ringIndexes(shape.polygon);
  const probe = probeAt(shape.polygon, position);
  const nearest = { from: 0, distance: Number.POSITIVE_INFINITY };
  for (const ring of rings) ring.findNearest(probe, nearest);
  const inside = rings.every((ring, index) => ring.contains(probe) === (index === 0));
  return nearest.distance * (inside ? -METRES_PER_DEGREE : METRES_PER_DEGREE);
}

/** The polygon with its nearest side pulled out `marginMetres` past a position, or without the hole that holds it. */
export function stretchPolygon(polygon: Ring[], position: Position, marginMetres: number): Ring[] {
  const [outline = [], ...holes] = polygon;
  const [outlineIndex, ...holeIndexes] = ringIndexes(polygon);
  const probe = probeAt(polygon, position);
  const otherHoles = holes.filter((_, hole) => !holeIndexes[hole]?.contains(probe));
  if (otherHoles.length < holes.length) return [outline, ...otherHoles];
  const nearest = { from: 0, distance: Number.POSITIVE_INFINITY };
  outlineIndex?.findNearest(probe, nearest);
  const index = (nearest.from + 1) % outline.length;
  const flat = flatten(outline, position);
  const [[x1, y1] = [0, 0], [x2, y2] = [0, 0]] = [flat[nearest.from], flat[index]];
  const share = nearestShare(x1, y1, x2 - x1, y2 - y1);
  const [east, north] = [x1 + share * (x2 - x1), y1 + share * (y2 - y1)];
  const scale = -marginMetres / (Math.hypot(east, north) || 1);
  const [outEast, outNorth] = [east * scale, north * scale];
  // The new corners must follow the ring's own direction, or its sides would cross.
  const corners = (weigh(flat).area > 0 ? [-1, 1] : [1, -1]).map((turn): [number, number] => {
    const { lat, lon } = offsetPosition(position, outEast - turn * outNorth, outNorth + turn * outEast);
    return [lon, lat];
  });
  return [outline.toSpliced(index, 0, ...corners), ...holes];
}
