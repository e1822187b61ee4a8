import type { User } from '@sojourn/accounts';
import { QUIET_AFTER_MS, REPORTED_WITHIN_MS, type Visit } from '@sojourn/core/detection';
import type { Place } from '@sojourn/core/geo';
import { DAY, HOUR, type TimeRange } from '@sojourn/core/time';
import { NotFoundError } from '@sojourn/runtime/errors';
import type { Store } from '@sojourn/store';
import { PrivacyMask } from '@sojourn/tracking';
import type { OwnVenue } from '@sojourn/venues';
import { type VisitRecord, visitIdOf, visits } from './tables.ts';

/** Long enough to see a notice after a meal or a film, short enough that a stray tap days later does nothing. */
export const QUESTION_OPEN_MS = 6 * HOUR;

export const MOST_NOTE_CHARACTERS = 1000;

/** With no departure, a detected visit is still going on, and a check-in by hand stands for the minutes after it. */
export function timeOfVisit({ arrivedAt, leftAt, origin }: VisitRecord, now: number): TimeRange {
  const openUntil = origin === 'detected' ? Math.max(now, arrivedAt) : arrivedAt + REPORTED_WITHIN_MS;
  return { from: arrivedAt, to: leftAt ?? openUntil };
}

/** A check-in at a venue that Sojourn was sure of, to which the user has not said yes. */
export function isGuessed({ place, number, origin, confirmedAt }: VisitRecord): boolean {
  return place.kind === 'venue' && number !== null && origin === 'detected' && confirmedAt === undefined;
}

/** No private place hides a visit to a place, so that keeps the person's position only until its stay has ended. */
export function withoutSpareSpot(visit: VisitRecord): VisitRecord {
  return visit.place.kind || visit.leftAt === null ? visit : { ...visit, spot: undefined };
}

export function placeSummary({ id, name, lat, lon, timeZone }: Place): VisitRecord['place'] {
  return { id, name, lat, lon, timeZone };
}

export function venueSummary({ id, name, lat, lon, timeZone, category, credit }: OwnVenue): VisitRecord['place'] {
  return { id, name, lat, lon, timeZone, kind: 'venue', category, credit };
}

/** How long the user keeps a visit outside the hours. Undefined where that is for good. */
export function keptMsOf({ keepsJournal, historyDays }: User): number | undefined {
  return keepsJournal ? undefined : historyDays * DAY;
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
    openedAt: visit.openedAt,
    dwellEndedAt: visit.dwellEndedAt,
    decidedAt: visit.decidedAt,
    recordedAt: now,
    leftAt: null,
    leftUncertain: false,
    device: visit.device,
    weak: visit.weak,
    late: visit.late,
    logOnly: visit.action === 'log',
    unannounced: visit.unannounced,
    // The decision tells only of the silences that come after it.
    silencesKnown: !visit.late && visit.dwellEndedAt - visit.arrivedAt <= QUIET_AFTER_MS,
    ...(visit.action === 'ask' && { askUntil: now + QUESTION_OPEN_MS }),
  };
}

export function getVisit(store: Store, userId: string, visitId: string): Promise<VisitRecord | undefined> {
  return store.get(visits, userId, visitId);
}

export function requireVisit(store: Store, userId: string, visitId: string): Promise<VisitRecord> {
  return store.require(visits, userId, visitId, 'check-in');
}

/** As `requireVisit`, for showing or changing it: one that a private place hides is not found. */
export async function requireVisibleVisit(store: Store, user: User, visitId: string): Promise<VisitRecord> {
  const visit = await requireVisit(store, user.id, visitId);
  if (visit.place.kind && (await PrivacyMask.load(store, user)).hidesVisit(visit)) throw new NotFoundError('check-in');
  return visit;
}

/** Changes a visit that exists, and gives it as it is afterwards. `change` returns undefined to leave it. */
export function changeVisit(
  store: Store,
  userId: string,
  visitId: string,
  change: (visit: VisitRecord) => VisitRecord | undefined,
): Promise<VisitRecord | undefined> {
  return store.update(visits, userId, visitId, (visit) => visit && change(visit));
}

/** How many times the user has been at this visit's place, up to and including it. Unannounced visits are left out. */
export function countVisitsSoFar(store: Store, userId: string, visit: VisitRecord): Promise<number> {
  return store.transaction(async (transaction) => {
    const { place, arrivedAt } = visit;
    const unsaved = [...transaction.unsaved(visits, userId).filter(({ id }) => id !== visit.id), visit];
    const counts = (other: VisitRecord): boolean =>
      other.place.id === place.id &&
      other.arrivedAt <= arrivedAt &&
      other.status === 'checked-in' &&
      other.origin !== 'trial' &&
      !other.unannounced;
    const where = {
      placeId: place.id,
      arrivedAt: { lte: arrivedAt },
      status: 'checked-in',
      origin: { ne: 'trial' },
      unannounced: null,
    };
    const [stored, alsoUnsaved] = await Promise.all([
      transaction.count(visits, userId, where),
      transaction.count(visits, userId, { ...where, id: { in: unsaved.map(({ id }) => id) } }),
    ]);
    return stored - alsoUnsaved + unsaved.filter(counts).length;
  });
}
