import { decide, type Input, initialState } from './decide.ts';
import type { Decision, KeptFix, Visit } from './decision.ts';
import { forgetPrivatePositions } from './erasure.ts';
import { classifyFix } from './intake.ts';
import { isCoarseFixAtRest, masked } from './privacy.ts';
import { placeById, type Rules } from './rules.ts';
import { type TrackState, trackOf } from './state.ts';

/** What a group is told of an arrival. */
export type SharedVisit = Pick<Visit, 'id' | 'placeId' | 'arrivedAt' | 'weak' | 'late'>;

/** One group's view of one member. */
export interface GroupState {
  state: TrackState;
  /** The arrivals that were told, and whose departures are still to be. */
  open: SharedVisit[];
}

export type GroupDecision =
  | { kind: 'arrival'; visit: SharedVisit }
  | { kind: 'departure'; visit: SharedVisit; leftAt: number; uncertain: boolean }
  /** Late fixes have shown the real end of a visit. `key` is `placeTimeId` of its arrival. */
  | { kind: 'corrected-departure'; key: string; leftAt: number; uncertain: boolean };

export interface GroupOutcome extends GroupState {
  decisions: GroupDecision[];
  wakeAt: number | null;
}

/** It starts with no position. It takes from the member's own state only which device they carry, and what they erased. */
export function initialGroupState({ followed, erased }: TrackState, { sharedSince = 0 }: Rules): GroupState {
  return { state: { ...initialState(), followed, erased: erased?.filter(({ to }) => to > sharedSince) }, open: [] };
}

/**
 * The fix as a group's decision may see it, if at all. `own` is the member's own state before that fix. A private one
 * passes only as a marker, and only to stop a dwell that silence would otherwise confirm.
 */
export function fixForGroup(own: TrackState, state: TrackState, rules: Rules, raw: KeptFix): KeptFix | undefined {
  const fix = masked(rules, raw, trackOf(own, raw.device)?.hidden === true);
  const fixClass = classifyFix(state, rules, fix);
  if (fixClass === 'off-record' || fix.time < (rules.sharedSince ?? 0)) return undefined;
  if (!fix.private) return fix;
  if (!raw.private && isCoarseFixAtRest(own, raw)) return undefined;
  const isDwelling = fix.device === state.followed && state.visits.some(({ dwell }) => dwell);
  return isDwelling && fixClass === 'newest' ? fix : undefined;
}

/** Whether the present agreement to the place covers an arrival. An earlier agreement does not count. */
export function isAgreed(rules: Rules, placeId: string, arrivedAt: number): boolean {
  return arrivedAt >= (placeById(rules, placeId)?.shared?.since ?? Infinity);
}

/** Drops, with no departure, the visits whose agreement has ended. */
function withoutLapsed(state: TrackState, rules: Rules): TrackState {
  const visits = state.visits.filter(({ placeId, arrivedAt }) => isAgreed(rules, placeId, arrivedAt));
  const past = state.past.filter(([placeId, arrivedAt]) => isAgreed(rules, placeId, arrivedAt));
  return visits.length < state.visits.length || past.length < state.past.length ? { ...state, visits, past } : state;
}

/** Takes the visit out of `open`, or adds it. */
function tell(open: Map<string, SharedVisit>, rules: Rules, decision: Decision): GroupDecision | undefined {
  if (decision.kind === 'arrival') {
    const { id, placeId, arrivedAt, weak, late } = decision.visit;
    if (!isAgreed(rules, placeId, arrivedAt)) return undefined;
    const visit = { id, placeId, arrivedAt, weak, late };
    open.set(id, visit);
    return { kind: 'arrival', visit };
  }
  if (decision.kind !== 'departure') return undefined;
  const { visitId, leftAt, uncertain } = decision;
  const visit = open.get(visitId);
  open.delete(visitId);
  return visit
    ? { kind: 'departure', visit, leftAt, uncertain }
    : { kind: 'corrected-departure', key: visitId, leftAt, uncertain };
}

/** `decide`, for one of `Rules.groups`. A fix must come from `fixForGroup`. */
export function decideForGroup(before: GroupState, rules: Rules, input: Input): GroupOutcome {
  const current = forgetPrivatePositions(withoutLapsed(before.state, rules), rules);
  const { state, decisions, wakeAt } = decide(current, rules, input);
  const agreed = before.open.filter(({ placeId, arrivedAt }) => isAgreed(rules, placeId, arrivedAt));
  const open = new Map(agreed.map((visit) => [visit.id, visit]));
  const told = decisions.flatMap((decision) => tell(open, rules, decision) ?? []);
  // An erasure can end a visit with no decision.
  const isOpen = ({ placeId, arrivedAt }: SharedVisit): boolean =>
    state.visits.some((visit) => visit.placeId === placeId && visit.arrivedAt === arrivedAt);
  return { state, open: [...open.values()].filter(isOpen), decisions: told, wakeAt };
}
