import { localDate } from '@sojourn/core/time';
import type { Visit } from './queries.ts';

type Arrival = Pick<Visit, 'id' | 'arrivedAt'> & { place: { timeZone: string } };

/** The date at the place, on arrival. */
export function dayOf({ arrivedAt, place }: Arrival): string {
  return localDate(arrivedAt, place.timeZone);
}

/** The visit, open on its day. */
export function timelineLink(visit: Arrival): string {
  return `/timeline?${new URLSearchParams({ day: dayOf(visit), visit: visit.id })}`;
}
