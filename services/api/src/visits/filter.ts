import { END_OF_TIME } from '@sojourn/core/time';
import type { VisitField } from '@sojourn/journal';
import { searchText, type Where } from '@sojourn/store';
import { z } from 'zod';
import { id, timeIn } from '../http/schemas.ts';

export const visitFilter = z.object({
  from: timeIn.optional().describe('Only visits that last to this time or later.'),
  to: timeIn.optional().describe('Only visits that began before this time.'),
  placeId: id.optional(),
  search: z.string().max(200).optional().describe('Part of the place’s name, in any letter case.'),
});

export function visitsMatching(
  { from, to, placeId, search = '' }: z.infer<typeof visitFilter>,
  now: number,
): Where<VisitField> {
  // A visit that is still going on has lasted until now, and no longer.
  const isAhead = from !== undefined && from > now;
  return {
    placeId,
    arrivedAt: { lt: to },
    endsAt: { gte: from, lt: isAhead ? END_OF_TIME : undefined },
    searchText: { contains: searchText(search) || undefined },
  };
}
