import type { Position } from './fix.ts';

/**
 * A spatial index that works in any database. Space is cut into cubes of several sizes, and a shape is filed under the
 * cube that holds its centre, in the smallest size that is twice its reach. Cubes have no poles and no antimeridian.
 */
const CUBE_METRES = [512, 4096, 32_768, 262_144, 2_097_152];
const EARTH_RADIUS_METRES = 6_378_137;
const RADIANS = Math.PI / 180;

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

/** The cells of all shapes that come within `metres` of a position. Their count grows with the cube of that. */
export function cellsAround(position: Position, metres: number): string[] {
  const point = pointOf(position);
  return CUBE_METRES.flatMap((size) => {
    const reach = metres + size / 2;
    const [xs = [], ys = [], zs = []] = point.map((at) => {
      const first = Math.floor((at - reach) / size);
      return Array.from({ length: Math.floor((at + reach) / size) - first + 1 }, (_, step) => first + step);
    });
    return xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => [size, x, y, z].join())));
  });
}
