import type { FoundVisit } from '@sojourn/core/analysis';
import { placeById, type Rules } from '@sojourn/core/detection';
import { isoTime, isoTimeOrNull } from '@sojourn/core/time';
import { z } from 'zod';
import { timeOut } from '../http/schemas.ts';

export const foundSchema = z
  .object({
    place: z.object({ id: z.string(), name: z.string(), timeZone: z.string() }),
    arrivedAt: timeOut,
    leftAt: timeOut.nullable(),
  })
  .meta({ id: 'FoundVisit' });

export function foundJson(visits: FoundVisit[], rules: Rules): z.infer<typeof foundSchema>[] {
  return visits.flatMap(({ placeId, arrivedAt, leftAt }) => {
    const place = placeById(rules, placeId);
    return place ? [{ place, arrivedAt: isoTime(arrivedAt), leftAt: isoTimeOrNull(leftAt) }] : [];
  });
}
