import type { User } from '@sojourn/accounts';
import { HOUR, SECOND, splitByLocalDay, weekdayOf } from '@sojourn/core/time';
import { places } from '@sojourn/places';
import type { StoreAndClock } from '@sojourn/platform';
import { NotFoundError } from '@sojourn/runtime/errors';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { ownVenues } from '@sojourn/venues';
import { type VisitRecord, visits } from '../tables.ts';
import { timeSpent } from '../time-spent.ts';
import { placeSummary, venueSummary } from '../visits.ts';
import type { NamedPlace } from './names.ts';
import { sumOf } from './rounding.ts';
import { ALL_DAYS, measure, selectVisits, type Time, timeOf } from './selection.ts';

/** Habits change, so what is usual goes by this many of the latest visits. */
const USUAL_VISITS = 500;

interface Usual {
  visits: number;
  /** The median. */
  seconds: number;
  /** Seconds in each local hour of each weekday, from Monday. */
  hours: number[][];
}

export interface PlaceReport extends NamedPlace, Time {
  timeZone: string;
  exists: boolean;
  visits: number;
  firstAt: number | null;
  lastAt: number | null;
  usual: Usual | null;
}

async function usualOf(userId: string, ended: VisitRecord[], now: number): Promise<Usual | null> {
  const weekMs = Array.from({ length: 7 }, () => Array<number>(24).fill(0));
  const measured = await mapInSlices(userId, ended, (visit) => {
    const parts = timeSpent(visit, now).flatMap((spent) => splitByLocalDay(spent, visit.place.timeZone));
    for (const { day, from, to, timeOfDayMs: start } of parts) {
      const [hours, end] = [weekMs[weekdayOf(day)] as number[], start + to - from];
      for (let hour = Math.floor(start / HOUR); hour * HOUR < end; hour++) {
        hours[hour] = (hours[hour] ?? 0) + Math.min(end, (hour + 1) * HOUR) - Math.max(start, hour * HOUR);
      }
    }
    return sumOf(parts, ({ from, to }) => to - from);
  });
  const lengths = measured.filter((ms) => ms > 0).sort((a, b) => a - b);
  if (lengths.length === 0) return null;
  const middle = lengths.slice((lengths.length - 1) >> 1, (lengths.length >> 1) + 1);
  const seconds = (ms: number): number => Math.round(ms / SECOND);
  const hours = weekMs.map((day) => day.map(seconds));
  return { visits: lengths.length, seconds: seconds(sumOf(middle, Number) / middle.length), hours };
}

/** Of a place or a venue, also once only its visits are left. */
export async function placeReport(context: StoreAndClock, user: User, placeId: string): Promise<PlaceReport> {
  const selection = await selectVisits(context, user, ALL_DAYS, [{ placeId }]);
  const { store, mask, now, ever: where } = selection;
  const [place, venue, latest, [counted], [time]] = await Promise.all([
    store.get(places, user.id, placeId),
    store.get(ownVenues, user.id, placeId),
    store.values(visits, user.id, { where, orderBy: 'arrivedAt', descending: true, limit: USUAL_VISITS }),
    store.groups(visits, user.id, { where, by: [], figures: { firstAt: ['min', 'arrivedAt'] } }),
    measure(selection, 'time', { per: 'range' }),
  ]);
  const present = place ? placeSummary(place) : venue && venueSummary(venue);
  const subject = present ?? latest[0]?.place;
  if (!subject || mask.hidesVisit({ place: subject })) throw new NotFoundError('place');
  const { id, kind = 'place', name, lat, lon, timeZone } = subject;
  const ended = latest.filter(({ leftAt }) => leftAt !== null);
  return {
    ...{ id, kind, name, lat, lon, timeZone, exists: present !== undefined },
    visits: counted?.count ?? 0,
    ...timeOf(time),
    firstAt: counted ? Number(counted.firstAt) : null,
    lastAt: latest[0]?.arrivedAt ?? null,
    usual: await usualOf(user.id, ended, now),
  };
}
