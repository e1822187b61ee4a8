import type { Place } from '@sojourn/core/geo/place';
import type { TimeRange } from '@sojourn/core/time/time';
import { derivedId } from '@sojourn/runtime/tokens';
import { sortableTime, type Table } from '@sojourn/store/table';

export const VISIT_STATUSES = ['checked-in', 'asking', 'declined', 'expired'] as const;
export const VISIT_ORIGINS = ['detected', 'manual', 'imported', 'trial'] as const;

/** A visit that met its place's dwell. With a number, it is a check-in. */
export interface VisitRecord {
  id: string;
  status: (typeof VISIT_STATUSES)[number];
  origin: (typeof VISIT_ORIGINS)[number];
  /** Null while a question is open or after a no, and for imports and trials. */
  number: number | null;
  /** As it was at the time, so that the record outlives the place. */
  place: Pick<Place, 'id' | 'name' | 'lat' | 'lon' | 'timeZone'>;
  arrivedAt: number;
  dwellEndedAt: number;
  /** When the fix or wake-up that decided it was received. */
  decidedAt: number;
  /** When the processor wrote it. */
  recordedAt: number;
  leftAt: number | null;
  leftUncertain: boolean;
  device: string | null;
  weak: boolean;
  late: boolean;
  /** Recorded and never delivered: a place in log mode, a pause, or an import. */
  logOnly: boolean;
  /** Set where the place asks first. */
  askUntil?: number;
  confirmedAt?: number;
  /** Fields that the user has set, which nothing else may change. */
  corrected?: ('place' | 'arrivedAt' | 'leftAt')[];
}

/** What is left of a deleted visit, so that nothing brings it back. Those deleted under 0.1.0 have no times. */
export interface DeletedVisit extends Partial<TimeRange> {
  id: string;
  status: 'deleted';
}

export type StoredVisit = VisitRecord | DeletedVisit;

export function isStanding(visit: StoredVisit | undefined): visit is VisitRecord {
  return visit !== undefined && visit.status !== 'deleted';
}

/** The stored id of the decision's visit `key`. It starts with its owner, and tells nothing of where or when. */
export function visitIdOf(userId: string, key: string): string {
  return `${userId}-${derivedId(userId, key).slice(0, 20)}`;
}

export function placeOrder(placeId: string, arrivedAt: number): string {
  return `${placeId}/${sortableTime(arrivedAt)}`;
}

/** Deletions stand in the order by place as if at a place of their own, and by their end. */
export function deletionOrder(to: number): string {
  return placeOrder('deleted', to);
}

function placeOrderOf(visit: StoredVisit): string | null {
  if (!isStanding(visit)) return visit.to === undefined ? null : deletionOrder(visit.to);
  return visit.status === 'checked-in' && visit.origin !== 'trial' ? placeOrder(visit.place.id, visit.arrivedAt) : null;
}

export const visits: Table<StoredVisit> = {
  name: 'visits',
  orders: {
    number: (visit) => (isStanding(visit) ? visit.number : null),
    arrival: (visit) => (isStanding(visit) ? visit.arrivedAt : null),
    // For counting the visits to one place, and finding deletions by time.
    place: placeOrderOf,
    question: (visit) => (visit.status === 'asking' ? (visit.askUntil ?? null) : null),
  },
  dueAt: (visit) => (visit.status === 'asking' ? (visit.askUntil ?? null) : null),
};
