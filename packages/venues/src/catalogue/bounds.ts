import { METRES_PER_DEGREE, type Position } from '@sojourn/core/geo';

/** In degrees. Beside the date line, `west` and `east` may pass ±180. */
export interface Bounds {
  south: number;
  north: number;
  west: number;
  east: number;
}

export function boundsAround({ lat, lon }: Position, metres: number): Bounds {
  const up = metres / METRES_PER_DEGREE;
  const across = Math.min(360, up / Math.cos((Math.min(90, Math.abs(lat) + up) * Math.PI) / 180));
  return { south: lat - up, north: lat + up, west: lon - across, east: lon + across };
}

export function joinBounds(a: Bounds | undefined, b: Bounds): Bounds {
  if (!a) return b;
  return {
    south: Math.min(a.south, b.south),
    north: Math.max(a.north, b.north),
    west: Math.min(a.west, b.west),
    east: Math.max(a.east, b.east),
  };
}

export function boundsMeet(a: Bounds, b: Bounds, marginDegrees = 0): boolean {
  return Math.max(a.south - b.north, b.south - a.north, a.west - b.east, b.west - a.east) <= marginDegrees;
}
