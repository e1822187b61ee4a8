import type { Visit } from '@sojourn/core/detection/decision';
import { REPORTED_WITHIN_MS } from '@sojourn/core/detection/edits';
import type { Place } from '@sojourn/core/geo/place';
import { DAY, HOUR, type TimeRange } from '@sojourn/core/time/time';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store/store';
import { isStanding, placeOrder, type VisitRecord, visitIdOf, visits } from './tables.ts';

/** Long enough to see a notice after a meal or a film, short enough that a stray tap days later does nothing. */
const QUESTION_OPEN_MS = 6 * HOUR;

/** A visit that began longer than this before a range is not looked for in it. */
export const LONGEST_VISIT_MS = 30 * DAY;

/** With no departure, a detected visit is still going on, and a check-in by hand stands for the minutes after it. */
export function timeOfVisit({ arrivedAt, leftAt, origin }: VisitRecord, now: number): TimeRange {
  const openUntil = origin === 'detected' ? Math.max(now, arrivedAt) : arrivedAt + REPORTED_WITHIN_MS;
  return { from: arrivedAt, to: leftAt ?? openUntil };
}

export function placeSummary({ id, name, lat, lon, timeZone }: Place): VisitRecord['place'] {
  return { id, name, lat, lon, timeZone };
}

/** The record of a decided visit, still without its number. */
export function newVisitRecord(userId: string, visit: Visit, place: Place, now: number): VisitRecord {
  return {
    id: visitIdOf(userId, visit.id),
    status: visit.action === 'ask' ? 'asking' : 'checked-in',
    origin: 'detected',
    number: null,
    place: placeSummary(place),
    arrivedAt: visit.arrivedAt,
    dwellEndedAt: visit.dwellEndedAt,
    decidedAt: visit.decidedAt,
    recordedAt: now,
    leftAt: null,
    leftUncertain: false,
    device: visit.device,
    weak: visit.weak,
    late: visit.late,
    logOnly: visit.action === 'log',
    ...(visit.action === 'ask' && { askUntil: now + QUESTION_OPEN_MS }),
  };
}

export async function getVisit(store: Store, userId: string, visitId: string): Promise<VisitRecord | undefined> {
  const visit = await store.get(visits, userId, visitId);
  return isStanding(visit) ? visit : undefined;
}

export async function requireVisit(store: Store, userId: string, visitId: string): Promise<VisitRecord> {
  const visit = await getVisit(store, userId, visitId);
  if (!visit) throw new NotFoundError('check-in');
  return visit;
}

/** Changes a visit that still stands, and gives it as it is afterwards. `change` returns undefined to leave it. */
export async function changeVisit(
  store: Store,
  userId: string,
  visitId: string,
  change: (visit: VisitRecord) => VisitRecord | undefined,
): Promise<VisitRecord | undefined> {
  const stored = await store.update(visits, userId, visitId, (visit) =>
    isStanding(visit) ? change(visit) : undefined,
  );
  return isStanding(stored) ? stored : undefined;
}

/** How many times the user has been at this visit's place, up to and including it. */
export function countVisitsSoFar(store: Store, userId: string, { place, arrivedAt }: VisitRecord): Promise<number> {
  const range = { order: 'place', from: placeOrder(place.id, 0), to: placeOrder(place.id, arrivedAt + 1) };
  return store.count(visits, userId, range);
}
