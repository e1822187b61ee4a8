import type { Place } from '@sojourn/core/geo';
import { latitude, longitude } from '@sojourn/places';
import { z } from 'zod';

const NAME_ORDER = new Intl.Collator('en', { numeric: true });

/** Gate 2 comes before Gate 10. */
export function byName(a: Place, b: Place): number {
  return NAME_ORDER.compare(a.name, b.name);
}

export const around = z
  .object({
    lat: z.coerce.number().pipe(latitude).optional(),
    lon: z.coerce.number().pipe(longitude).optional(),
    within: z.coerce.number().min(0).max(2000).default(0).describe('Metres from the position to a place’s edge.'),
  })
  .refine(({ lat, lon }) => (lat === undefined) === (lon === undefined), {
    path: ['lon'],
    error: 'give both lat and lon, or neither',
  });
