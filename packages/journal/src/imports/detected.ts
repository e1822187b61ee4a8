import type { Simulation } from '@sojourn/core/analysis';
import { type Decision, placeById, type Rules, type Visit } from '@sojourn/core/detection';
import type { Entry } from './entries.ts';

/** Gathers the visits and stays that the decision finds in a file. */
export class Detected {
  readonly visits: Entry[] = [];
  readonly stays: Entry[] = [];
  /** Visits in a place's cooldown, or outside its hours. */
  missed = 0;
  readonly #open = new Map<string, Visit>();
  readonly #rules: Rules;

  constructor(rules: Rules) {
    this.#rules = rules;
  }

  add(decisions: Decision[]): void {
    for (const decision of decisions) {
      if (decision.kind === 'arrival') this.#open.set(decision.visit.id, decision.visit);
      else if (decision.kind === 'stay') this.stays.push({ ...decision.stay, source: 'detected' });
      else if (decision.kind === 'departure') this.#end(decision.visitId, decision.leftAt, decision.uncertain);
      else if (decision.kind === 'near-miss' && ['cooldown', 'hours'].includes(decision.nearMiss.reason)) this.missed++;
    }
  }

  /** Nothing will ever end a visit that the file leaves open, so it ends where the person was last seen there. */
  finish(simulation: Simulation, now: number): void {
    this.add(simulation.finish(now));
    for (const { id, placeId, dwellEndedAt } of [...this.#open.values()]) {
      this.#end(id, simulation.state.visits.find((visit) => visit.placeId === placeId)?.seenAt ?? dwellEndedAt, true);
    }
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
