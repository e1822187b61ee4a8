import type { Position } from '@sojourn/core/geo';

type Vector = [x: number, y: number, z: number];

const RADIANS = Math.PI / 180;
/** Far enough from the poles for places to stay flat. */
const FURTHEST_LATITUDE = 45;

/** Turns a vector in the plane of two axes. */
function turned(vector: Vector, a: 0 | 1 | 2, b: 0 | 1 | 2, degrees: number): Vector {
  const [sin, cos] = [Math.sin(degrees * RADIANS), Math.cos(degrees * RADIANS)];
  const result: Vector = [...vector];
  result[a] = vector[a] * cos - vector[b] * sin;
  result[b] = vector[a] * sin + vector[b] * cos;
  return result;
}

/** Turns the globe so that `anchor` lands somewhere random, facing a random way. That keeps every distance. */
export function relocation(anchor: Position): (position: Position) => Position {
  const [roll, lat, lon] = [
    360 * Math.random(),
    FURTHEST_LATITUDE * (2 * Math.random() - 1),
    300 * Math.random() - 150,
  ];
  return (position) => {
    let vector = turned(turned([1, 0, 0], 0, 2, position.lat), 0, 1, position.lon - anchor.lon);
    vector = turned(turned(vector, 0, 2, -anchor.lat), 1, 2, roll);
    const [x, y, z] = turned(turned(vector, 0, 2, lat), 0, 1, lon);
    // Rounded, as the last digits could betray the grid of the original coordinates.
    const degrees = (radians: number): number => Number((radians / RADIANS).toFixed(7));
    return { lat: degrees(Math.atan2(z, Math.hypot(x, y))), lon: degrees(Math.atan2(y, x)) };
  };
}
