import type { Position } from './fix.ts';
import { between, distanceMetres, metresOutside, reachMetres } from './geometry.ts';
import type { Ring, Shape } from './place.ts';

/** Edges this close touch. It is also the shortest step along an edge. */
const TOUCHING_METRES = 1;

/** Walks the ring in strides as long as the distance to the shape, so that it cannot step over it. */
function ringMeets(ring: Ring, shape: Shape): boolean {
  const corners = ring.map(([lon, lat]) => ({ lat, lon }));
  let ahead = 0;
  for (const [index, to] of corners.entries()) {
    const from = corners.at(index - 1) as Position;
    const length = distanceMetres(from, to);
    while (ahead < length) {
      const clearance = metresOutside(shape, between(from, to, ahead / length));
      if (clearance <= TOUCHING_METRES) return true;
      ahead += Math.max(clearance, length / 1000);
    }
    ahead -= length;
  }
  return false;
}

/** Whether two shapes have any ground in common. */
export function shapesOverlap(a: Shape, b: Shape): boolean {
  if (distanceMetres(a, b) >= reachMetres(a) + reachMetres(b)) return false;
  if (!a.polygon) return metresOutside(b, a) < a.radius;
  if (!b.polygon) return metresOutside(a, b) < b.radius;
  return ringMeets(a.polygon[0] ?? [], b) || ringMeets(b.polygon[0] ?? [], a);
}
