import { isStanding, type StoredVisit, type VisitRecord } from '@sojourn/journal/tables';
import { LONGEST_VISIT_MS } from '@sojourn/journal/visits';
import type { Range } from '@sojourn/store/port';
import { z } from 'zod';
import { id, timeIn } from '../http/schemas.ts';

export const visitFilter = z.object({
  from: timeIn.optional().describe('Only visits that last to this time or later.'),
  to: timeIn.optional().describe('Only visits that began before this time.'),
  placeId: id.optional(),
  search: z.string().max(200).optional().describe('Part of the place’s name, in any letter case.'),
});

type Filter = z.infer<typeof visitFilter>;

function plain(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().trim();
}

export function arrivalRange({ from, to }: Filter): Range {
  return { order: 'arrival', from: from === undefined ? undefined : from - LONGEST_VISIT_MS, to };
}

export function matching({
  from = -Infinity,
  to = Infinity,
  placeId,
  search = '',
}: Filter): (visit: StoredVisit) => visit is VisitRecord {
  const wanted = plain(search);
  return (visit): visit is VisitRecord => {
    if (!isStanding(visit)) return false;
    // Only a detected visit is still going on for want of a departure.
    const lastsTo = visit.leftAt ?? (visit.origin === 'detected' ? Date.now() : visit.arrivedAt);
    if (visit.arrivedAt >= to || lastsTo < from || (placeId && visit.place.id !== placeId)) return false;
    return !wanted || plain(visit.place.name).includes(wanted);
  };
}
