import type { Decision, NearMiss } from '../detection/decision.ts';
import { applyEdit, type Edit } from '../detection/edits.ts';
import { placeTimeId } from '../detection/ids.ts';
import type { Rules } from '../detection/rules.ts';
import { type FoundVisit, pairVisit, type TimeAtPlace } from './evidence.ts';
import { Simulation } from './simulate.ts';
import type { Steps } from './steps.ts';

/** A simulation that also takes the edits which the live decision took, each at its time. */
export class EditedSimulation {
  readonly visits = new Map<string, FoundVisit>();
  readonly nearMisses: NearMiss[] = [];
  readonly stays = new Map<string, TimeAtPlace>();
  readonly simulation: Simulation;
  /** The latest first. */
  readonly #edits: { at: number; edit: Edit }[];
  readonly #coolsUntil: (visit: FoundVisit) => number;

  /** `coolsUntil` says when a visit that the simulation finds stops holding back others, as when it was undone. */
  constructor(rules: Rules, edits: { at: number; edit: Edit }[], coolsUntil: (visit: FoundVisit) => number) {
    this.simulation = new Simulation(rules, { onStep: (_, decisions) => this.#note(decisions) });
    this.#edits = edits.toSorted((a, b) => b.at - a.at);
    this.#coolsUntil = coolsUntil;
  }

  /** Runs the timers due by `time`, and the edits made before `received`: a backlog meets edits made after its time. */
  *catchUp(time: number, received: number): Steps<void> {
    const { simulation } = this;
    for (;;) {
      simulation.advance(Math.min(time, this.#edits.at(-1)?.at ?? time));
      const next = this.#edits.at(-1);
      if (!next || next.at >= received) break;
      this.#edits.pop();
      simulation.state = applyEdit(simulation.state, simulation.rules, next.edit);
      yield;
    }
    simulation.advance(time);
  }

  #note(decisions: Decision[]): void {
    for (const { placeId, arrivedAt: from, seenAt: to, dwell } of this.simulation.state.visits) {
      if (!dwell) this.stays.set(placeTimeId(placeId, from), { placeId, from, to });
    }
    for (const decision of decisions) {
      if (decision.kind === 'near-miss') this.nearMisses.push(decision.nearMiss);
      const ended = pairVisit(this.visits, decision);
      const at = ended ? this.#coolsUntil(ended) : Infinity;
      if (!ended || at === Infinity) continue;
      const edit: Edit = { kind: 'revised', before: { ...ended, leftAt: null } };
      this.#edits.splice(this.#edits.findLastIndex((later) => later.at > at) + 1, 0, { at, edit });
    }
  }

  finish(until: number): void {
    this.simulation.advance(until);
    this.#note(this.simulation.finish(until));
    for (const { placeId, arrivedAt: from, dwell, away } of this.simulation.state.visits) {
      if (!dwell && !away) this.stays.set(placeTimeId(placeId, from), { placeId, from, to: until });
    }
  }
}
