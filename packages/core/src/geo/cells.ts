import type { Position } from './fix.ts';

/**
 * A spatial index that works in any database. Space is cut into cubes of several sizes, and a shape is filed under the
 * cube that holds its centre, in the smallest size that is twice its reach. Cubes have no poles and no antimeridian.
 */
const CUBE_METRES = [512, 4096, 32_768, 262_144, 2_097_152];
const EARTH_RADIUS_METRES = 6_378_137;
const RADIANS = Math.PI / 180;

type Span = [first: number, last: number];

function pointOf({ lat, lon }: Position): number[] {
  const fromAxis = Math.cos(lat * RADIANS);
  const direction = [fromAxis * Math.cos(lon * RADIANS), fromAxis * Math.sin(lon * RADIANS), Math.sin(lat * RADIANS)];
  return direction.map((share) => share * EARTH_RADIUS_METRES);
}

/** The cell of a shape that reaches at most 1,000 km from its centre. */
export function cellOf(centre: Position, reachMetres: number): string {
  const size = CUBE_METRES.find((metres) => metres >= 2 * reachMetres) ?? Math.max(...CUBE_METRES);
  return [size, ...pointOf(centre).map((metres) => Math.floor(metres / size))].join();
}

function cubesWithin(reach: number, point: number[], size: number): string[] {
  const [[x0, x1], [y0, y1], [z0, z1]] = point.map((at) =>
    [at - reach, at + reach].map((metres) => Math.floor(metres / size)),
  ) as [Span, Span, Span];
  const cells: string[] = [];
  for (let x = x0; x <= x1; x++)
    for (let y = y0; y <= y1; y++) for (let z = z0; z <= z1; z++) cells.push(`${size},${x},${y},${z}`);
  return cells;
}

/** The cells of all shapes that come within `metres` of a position. Their count grows with the cube of that. */
export function cellsAround(position: Position, metres: number): string[] {
  const point = pointOf(position);
  return CUBE_METRES.flatMap((size) => cubesWithin(metres + size / 2, point, size));
}

/** The far fewer cells to look in where all shapes are points. */
export function pointCellsAround(position: Position, metres: number): string[] {
  return cubesWithin(metres, pointOf(position), Math.min(...CUBE_METRES));
}
