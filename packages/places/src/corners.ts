import type { Place } from '@sojourn/core/geo';

export function countCorners(some: readonly Pick<Place, 'polygon'>[]): number {
  return some.flatMap(({ polygon = [] }) => polygon).reduce((sum, ring) => sum + ring.length, 0);
}
