import { metresOutside, type Shape } from '@sojourn/core/geo';
import type { Area } from '../../../map/types.ts';
import type { Place } from '../modes.ts';

/** The circle around a polygon has its radius rounded. */
const TOLERANCE_METRES = 1;

export type Zone = Area & Pick<Place, 'mode'>;

/** False where it cannot tell: one outline may cut across another while holding all its corners. */
function covers(outer: Area, inner: Area): boolean {
  const holds = (lat: number, lon: number, radius = 0): boolean =>
    metresOutside(outer as Shape, { lat, lon }) + radius < TOLERANCE_METRES;
  if (!inner.polygon) return holds(inner.lat, inner.lon, inner.radius);
  if (outer.polygon) return JSON.stringify(outer.polygon) === JSON.stringify(inner.polygon);
  return inner.polygon.flat().every(([lon = 0, lat = 0]) => holds(lat, lon));
}

/** Whether some ground stops being private. `after` is null for a deletion. */
export function uncovers(before: Zone, after: Zone | null): boolean {
  return before.mode === 'private' && !(after?.mode === 'private' && covers(after, before));
}
