import { conclude } from '../detection/conclude.ts';
import { decide, historyNeeded, type Input, initialState, type TrackState } from '../detection/decide.ts';
import type { Decision, KeptFix } from '../detection/decision.ts';
import { LEAD_IN_MS, type RecordedVisit } from '../detection/late.ts';
import { interruptTracking } from '../detection/observe.ts';
import { STATE_MEMORY_MS } from '../detection/past-visits.ts';
import { longestCooldownMs, pauseDuring, type Rules } from '../detection/rules.ts';
import { draftOf, newestTime } from '../detection/state.ts';
import type { Step } from '../detection/visits.ts';
import { HOUR } from '../time/time.ts';
import type { Steps } from './steps.ts';

const MIN_FIXES_TO_TRIM = 4096;

export interface SimulationOptions {
  /** Where to start from, such as a checkpoint. */
  state?: TrackState;
  /** Fixes kept before that, for late fixes to be rerun with. */
  history?: KeptFix[];
  /** Sees every fix and wake, with what it led to. */
  onStep?: (input: Input, decisions: Decision[]) => void;
}

/** Runs the live decision with no server or clock. Memory holds only the fixes and visits that a late one may need. */
export class Simulation {
  /** May be replaced between fixes. */
  rules: Rules;
  state: TrackState;
  #wakeAt: number | null;
  #now: number;
  #history: KeptFix[];
  readonly #visits = new Map<string, RecordedVisit>();
  #trimAt = MIN_FIXES_TO_TRIM;
  readonly #onStep: SimulationOptions['onStep'];

  constructor(rules: Rules, { state = initialState(), history = [], onStep }: SimulationOptions = {}) {
    this.rules = rules;
    this.state = state;
    this.#now = Math.max(...state.devices.map(({ received }) => received));
    this.#history = [...history];
    this.#onStep = onStep;
    this.#wakeAt = decide(state, rules, { kind: 'recheck', at: this.#now }).wakeAt;
  }

  /** Feeds the next fix, in order of `received`, after any timers due before it. */
  feed(fix: KeptFix): Decision[] {
    const earlier = this.#wakeAt !== null && this.#wakeAt < fix.received ? this.advance(fix.received - 1) : undefined;
    this.#now = fix.received;
    const decisions = this.#step({ kind: 'fix', fix });
    return earlier ? earlier.concat(decisions) : decisions;
  }

  /** Fires the timers due up to and including `time`. */
  advance(time: number): Decision[] {
    let decisions: Decision[] = [];
    while (this.#wakeAt !== null && this.#wakeAt <= time) {
      const at = Math.max(this.#now, this.#wakeAt);
      this.#now = at;
      const range = historyNeeded(this.state, at);
      const history = range ? { fixes: this.#history, visits: [...this.#visits.values()], until: range.to } : undefined;
      decisions = decisions.concat(this.#step({ kind: 'wake', at, history }));
    }
    return decisions;
  }

  /** Runs the clock on, by default until no timer is left, and explains the last stay. Open visits stay open. */
  finish(until = Number.POSITIVE_INFINITY): Decision[] {
    const decisions = this.advance(until);
    const state = draftOf(this.state);
    const step: Step = { tracking: state, rules: this.rules, events: [] };
    interruptTracking(step);
    conclude({ state, rules: this.rules, now: this.#now, decisions }, step.events);
    return decisions;
  }

  #step(input: Input): Decision[] {
    const { state, decisions, wakeAt } = decide(this.state, this.rules, input);
    this.state = state;
    this.#wakeAt = wakeAt;
    for (const decision of decisions) this.#record(decision);
    if (this.#history.length >= this.#trimAt) this.#trim();
    this.#onStep?.(input, decisions);
    return decisions;
  }

  #record(decision: Decision): void {
    if (decision.kind === 'keep') {
      this.#history.push(decision.fix);
    } else if (decision.kind === 'arrival') {
      const { id, placeId, arrivedAt: from, dwellEndedAt: to, device, openedAt } = decision.visit;
      this.#visits.set(id, {
        placeId,
        from,
        to,
        seenAt: to,
        device,
        openedAt,
        cools: !pauseDuring(this.rules, from, to),
      });
    } else if (decision.kind === 'departure') {
      const visit = this.#visits.get(decision.visitId);
      const seenAt = decision.uncertain ? (visit?.seenAt ?? visit?.to) : undefined;
      if (visit) this.#visits.set(decision.visitId, { ...visit, to: decision.leftAt, seenAt });
    }
  }

  #trim(): void {
    const oldestLate = newestTime(this.state) - Math.max(STATE_MEMORY_MS, this.rules.historyMs) - HOUR;
    const horizon = Math.min(oldestLate, this.state.late?.from ?? Infinity) - LEAD_IN_MS;
    this.#history = this.#history.filter(({ time }) => time >= horizon);
    this.#trimAt = Math.max(MIN_FIXES_TO_TRIM, 1.5 * this.#history.length);
    const cooledBy = horizon - longestCooldownMs(this.rules);
    for (const [id, { placeId, to }] of this.#visits) {
      const isOpen = this.state.visits.some((visit) => visit.placeId === placeId);
      if (!isOpen && to < cooledBy) this.#visits.delete(id);
    }
  }
}

/**
 * The decisions other than `keep` that the history would have led to, had each fix arrived as it was taken. The fixes
 * may be in any order, and may repeat.
 */
export function* simulateHistory(rules: Rules, history: readonly KeptFix[], until?: number): Steps<Decision[]> {
  const simulation = new Simulation(rules);
  const decisions: Decision[] = [];
  for (const fix of history.toSorted((a, b) => a.time - b.time)) {
    decisions.push(...simulation.feed({ ...fix, received: fix.time }).filter(({ kind }) => kind !== 'keep'));
    yield;
  }
  return decisions.concat(simulation.finish(until));
}
