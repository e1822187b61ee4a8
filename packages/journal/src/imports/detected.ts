import type { Simulation } from '@sojourn/core/analysis';
import { addSilences, type Decision, placeById, type Rules, type Silence, type Visit } from '@sojourn/core/detection';
import type { Entry } from './entries.ts';

/** Gathers the visits and stays that the decision finds in a run of fixes. */
export class Detected {
  readonly visits: Entry[] = [];
  readonly stays: Entry[] = [];
  readonly #silences = new Map<string, Silence[]>();
  readonly #open = new Map<string, Visit>();
  readonly #rules: Rules;

  constructor(rules: Rules) {
    this.#rules = rules;
  }

  add(decisions: Decision[]): void {
    for (const decision of decisions) {
      const { kind } = decision;
      if (kind === 'arrival' || kind === 'unannounced-arrival') this.#open.set(decision.visit.id, decision.visit);
      else if (kind === 'stay') this.stays.push({ ...decision.stay, source: 'detected' });
      else if (kind === 'departure' || kind === 'unannounced-departure')
        this.#end(decision.visitId, decision.leftAt, decision.uncertain);
      else if (kind === 'silence')
        this.#silences.set(
          decision.visitId,
          addSilences(this.#silences.get(decision.visitId) ?? [], decision.silences),
        );
    }
  }

  /** Nothing will ever end a visit that the file leaves open, so it ends where the person was last seen there. */
  finish(simulation: Simulation, now: number): void {
    this.add(simulation.finish(now));
    for (const { id, placeId, dwellEndedAt } of [...this.#open.values()]) {
      this.#end(id, simulation.state.visits.find((visit) => visit.placeId === placeId)?.seenAt ?? dwellEndedAt, true);
    }
    for (const { decided } of this.visits) if (decided) decided.silences = this.#silences.get(decided.id);
  }

  #end(visitId: string, leftAt: number, uncertain: boolean): void {
    const visit = this.#open.get(visitId);
    const place = visit && placeById(this.#rules, visit.placeId);
    this.#open.delete(visitId);
    if (!visit || !place) return;
    const times = { from: visit.arrivedAt, to: Math.max(leftAt, visit.arrivedAt) };
    this.visits.push({
      ...times,
      lat: place.lat,
      lon: place.lon,
      source: 'detected',
      decided: { ...visit, uncertain },
    });
  }
}
