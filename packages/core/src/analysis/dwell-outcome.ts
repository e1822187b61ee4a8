import { conclude } from '../detection/conclude.ts';
import type { Decision } from '../detection/decision.ts';
import type { Rules } from '../detection/rules.ts';
import { draftOf, type TrackState } from '../detection/state.ts';

/** `nothing` is for a visit that is checked in already, as by hand, or that is partly off the record. */
export const DWELL_OUTCOMES = ['check-in', 'ask', 'log', 'paused', 'cooldown', 'hours', 'nothing'] as const;
type DwellOutcome = (typeof DWELL_OUTCOMES)[number];

/** What the live decision will do if the running dwell at a place is met at `time`. */
export function dwellOutcome(before: TrackState, rules: Rules, placeId: string, time: number): DwellOutcome {
  const state = draftOf(before);
  const visit = state.visits.find((open) => open.placeId === placeId && open.dwell?.running);
  if (!visit) return 'nothing';
  const decisions: Decision[] = [];
  const met = { visit, device: '', dwellEndedAt: time, knownAt: time, bySilence: false, weak: false };
  conclude({ state, rules, now: time, decisions }, [{ kind: 'dwelt', ...met }]);
  // A near miss follows its arrival, and says why that is only logged.
  const last = decisions.at(-1);
  if (last?.kind === 'arrival') return last.visit.action;
  return DWELL_OUTCOMES.find((outcome) => last?.kind === 'near-miss' && last.nearMiss.reason === outcome) ?? 'nothing';
}
