import type { Decision, KeptFix, Visit } from '../detection/decision.ts';
import type { Rules } from '../detection/rules.ts';
import { simulateHistory } from './simulate.ts';
import type { Steps } from './steps.ts';

export interface FoundVisit extends Visit {
  /** Null for a visit still open. */
  leftAt: number | null;
  uncertain: boolean;
}

export interface BackTest {
  gained: FoundVisit[];
  lost: FoundVisit[];
  /** Found under both sets of rules, with the times that the changed rules give. */
  unchanged: FoundVisit[];
}

/** Pairs each arrival with its departure. */
export function visitsIn(decisions: Decision[]): FoundVisit[] {
  const visits = new Map<string, FoundVisit>();
  for (const decision of decisions) {
    if (decision.kind === 'arrival')
      visits.set(decision.visit.id, { ...decision.visit, leftAt: null, uncertain: false });
    if (decision.kind !== 'departure') continue;
    const visit = visits.get(decision.visitId);
    if (visit) Object.assign(visit, { leftAt: decision.leftAt, uncertain: decision.uncertain });
  }
  return [...visits.values()];
}

function isSameVisit(a: FoundVisit, b: FoundVisit): boolean {
  return a.placeId === b.placeId && a.arrivedAt <= (b.leftAt ?? Infinity) && b.arrivedAt <= (a.leftAt ?? Infinity);
}

/**
 * The check-ins that changed rules gain and lose over kept history, at any place: a new place can take them from the
 * one around it. `now` stops a dwell that is still counting down from being finished.
 */
export function* backTest(current: Rules, changed: Rules, history: readonly KeptFix[], now?: number): Steps<BackTest> {
  function* checkins(rules: Rules): Steps<FoundVisit[]> {
    return visitsIn(yield* simulateHistory(rules, history, now)).filter(({ action }) => action !== 'log');
  }
  const result: BackTest = { gained: [], lost: yield* checkins(current), unchanged: [] };
  for (const visit of yield* checkins(changed)) {
    yield;
    const index = result.lost.findIndex((other) => isSameVisit(visit, other));
    if (index >= 0) result.lost.splice(index, 1);
    (index >= 0 ? result.unchanged : result.gained).push(visit);
  }
  return result;
}
