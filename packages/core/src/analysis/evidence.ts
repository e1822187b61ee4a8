import type { Decision, KeptFix, Visit } from '../detection/decision.ts';
import { isVisitAtTime } from '../detection/same-visit.ts';
import type { TimeRange } from '../time/time.ts';

export interface TimeAtPlace extends TimeRange {
  placeId: string;
}

/** A visit that was recorded, and still stands. */
export interface StoredVisit extends TimeAtPlace {
  action: Visit['action'];
  /** False if it was made by hand, moved here or imported, so that no rerun would find it. */
  isDetected: boolean;
  /** When it was recorded, and until when it could hold back another arrival, by the server's clock. */
  madeAt: number;
  coolsUntil: number;
}

/** What is known of a stretch of time: the fixes, and what the user and the live decision made of them. */
export interface Evidence {
  /** In any order, and complete up to `until`. */
  fixes: readonly KeptFix[];
  until: number;
  visits: readonly StoredVisit[];
  /** Visits that the user deleted, declined or moved elsewhere. Some are known only by their time. */
  undone: readonly (TimeRange & { placeId?: string })[];
}

export interface FoundVisit extends Visit {
  /** Null for a visit still open. */
  leftAt: number | null;
  uncertain: boolean;
}

/** What the record holds of a visit that a rerun finds. */
export type Fate = 'recorded' | 'undone' | 'unrecorded';

export function overlaps(a: TimeRange, b: TimeRange): boolean {
  return a.from <= b.to && b.from <= a.to;
}

export function isSameStay(a: TimeAtPlace, b: TimeAtPlace): boolean {
  return a.placeId === b.placeId && overlaps(a, b);
}

export function timeAt({ placeId, arrivedAt, leftAt }: FoundVisit, until = Infinity): TimeAtPlace {
  return { placeId, from: arrivedAt, to: leftAt ?? until };
}

/** Pairs an arrival with its departure in `visits`. Gives the visit that the decision ends, if any. */
export function pairVisit(visits: Map<string, FoundVisit>, decision: Decision): FoundVisit | undefined {
  if (decision.kind === 'arrival') visits.set(decision.visit.id, { ...decision.visit, leftAt: null, uncertain: false });
  if (decision.kind !== 'departure') return undefined;
  const visit = visits.get(decision.visitId);
  return visit && Object.assign(visit, { leftAt: decision.leftAt, uncertain: decision.uncertain });
}

export function lookUp(evidence: Evidence, visit: FoundVisit): { fate: Fate; coolsUntil?: number } {
  const time = timeAt(visit, evidence.until);
  const stored = evidence.visits.filter((other) => isSameStay(other, time));
  if (stored.length > 0) return { fate: 'recorded', coolsUntil: Math.max(...stored.map((one) => one.coolsUntil)) };
  const isUndone = evidence.undone.some(
    (undone) => (undone.placeId ?? time.placeId) === time.placeId && isVisitAtTime(time, undone),
  );
  return isUndone ? { fate: 'undone', coolsUntil: -Infinity } : { fate: 'unrecorded' };
}
