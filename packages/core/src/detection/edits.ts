import { MINUTE } from '../time/time.ts';
import { remember } from './past-visits.ts';
import type { Rules } from './rules.ts';
import { draftOf, isVisitTo, newestTime, type PastVisit, type TrackState } from './state.ts';
import { ABSENCE_MS } from './visits.ts';

/** A phone can take this long to report an arrival that the person has already checked in by hand. */
export const REPORTED_WITHIN_MS = 15 * MINUTE;

export interface CheckinTimes {
  placeId: string;
  arrivedAt: number;
  leftAt: number | null;
}

/** A check-in that the user has corrected or, with no `after`, taken back. */
export interface Revision {
  kind: 'revised';
  /** `dwellEndedAt` is never corrected, so it shows which open visit the check-in belongs to. */
  before: CheckinTimes & { dwellEndedAt: number };
  after?: CheckinTimes & { cools: boolean };
}

/** A change that the user makes to the decision's state. Applying one twice does no harm. */
export type Edit = { kind: 'remembered'; visits: PastVisit[] } | Revision;

function pastVisitOf({ placeId, arrivedAt, leftAt }: CheckinTimes, cools: boolean, manualId?: string): PastVisit {
  const until = leftAt ?? arrivedAt + REPORTED_WITHIN_MS;
  const visit: PastVisit = [placeId, arrivedAt, until, until, cools];
  if (leftAt === null && manualId) visit[5] = manualId;
  return visit;
}

/**
 * Records a manual check-in, so that the same visit is not checked in again and its cooldown runs. Without a `leftAt`,
 * the check-in `id` ends when the detected visit does.
 */
export function manualCheckin(id: string | undefined, times: CheckinTimes): Edit {
  return { kind: 'remembered', visits: [pastVisitOf(times, true, id)] };
}

/** Extends the open visit to the corrected place, so that being there starts no second visit. */
function moveOpenVisit(state: TrackState, before: Revision['before'], placeId: string): void {
  const open = state.visits.find(
    (visit) =>
      !visit.dwell && isVisitTo(visit, before.placeId) && visit.arrivedAt <= before.dwellEndedAt + REPORTED_WITHIN_MS,
  );
  if (!open || before.leftAt !== null) return;
  open.movedTo = placeId === open.placeId ? undefined : placeId;
  state.visits = state.visits.filter((visit) => !visit.dwell || visit.placeId !== placeId);
}

/** Moves the cooldown with the check-in. The original visit is remembered, so that it is not announced again. */
function revise(state: TrackState, rules: Rules, { before, after }: Revision): void {
  const isRevised = (placeId: string, at: number): boolean => placeId === before.placeId && at === before.arrivedAt;
  const manualId = state.past.find(([placeId, at, , , , id]) => id && isRevised(placeId, at))?.[5];
  state.past = state.past.map((visit) => (isRevised(visit[0], visit[1]) ? (visit.with(4, false) as PastVisit) : visit));
  for (const visit of state.visits) if (isRevised(visit.placeId, visit.arrivedAt)) visit.cools = false;
  if (!after) {
    // A manual or imported check-in can precede the phone's fixes. Remember its time, with a margin for an earlier
    // arrival, so that those fixes do not bring it back.
    const { placeId, arrivedAt, leftAt } = before;
    const until = leftAt ?? arrivedAt;
    if (newestTime(state) < until)
      remember(state, rules, [placeId, arrivedAt - REPORTED_WITHIN_MS, until, until, false]);
    return;
  }
  const isMoved = after.placeId !== before.placeId;
  if (isMoved) moveOpenVisit(state, before, after.placeId);
  // Fixes that drifted into the new place may have ended the visit and started a dwell there. The margin keeps that
  // dwell from checking in again.
  const leftAt = isMoved && after.leftAt !== null ? after.leftAt + ABSENCE_MS : after.leftAt;
  remember(state, rules, pastVisitOf({ ...after, leftAt }, after.cools, manualId));
}

export function applyEdit(before: TrackState, rules: Rules, edit: Edit): TrackState {
  const state = draftOf(before);
  if (edit.kind === 'revised') {
    revise(state, rules, edit);
  } else {
    const known = new Set(state.past.map(String));
    for (const visit of edit.visits) if (!known.has(String(visit))) remember(state, rules, visit);
  }
  return state;
}
