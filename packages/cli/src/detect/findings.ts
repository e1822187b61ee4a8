import type { FoundVisit } from '@sojourn/core/analysis';
import type { Decision, NearMiss, SetAsideReason } from '@sojourn/core/detection';

export type Finding = { visit: FoundVisit; nearMiss?: undefined } | { nearMiss: NearMiss; visit?: undefined };

/** Puts check-ins and near misses in the order decided, holding each back only until those before it have ended. */
export class Findings {
  readonly setAside = new Map<SetAsideReason, number>();
  readonly #waiting: Finding[] = [];
  readonly #open = new Map<string, FoundVisit>();
  readonly #explain: boolean;

  constructor(explain: boolean) {
    this.#explain = explain;
  }

  add(decisions: Decision[]): void {
    for (const decision of decisions) {
      if (decision.kind === 'arrival' && (this.#explain || decision.visit.action !== 'log')) {
        const visit = { ...decision.visit, leftAt: null, uncertain: false };
        this.#open.set(visit.id, visit);
        this.#waiting.push({ visit });
      } else if (decision.kind === 'departure') {
        const visit = this.#open.get(decision.visitId);
        if (visit) Object.assign(visit, { leftAt: decision.leftAt, uncertain: decision.uncertain });
        this.#open.delete(decision.visitId);
      } else if (decision.kind === 'near-miss' && this.#explain) {
        this.#waiting.push({ nearMiss: decision.nearMiss });
      } else if (decision.kind === 'set-aside') {
        this.setAside.set(decision.reason, (this.setAside.get(decision.reason) ?? 0) + 1);
      }
    }
  }

  takeFinished(): Finding[] {
    const firstOpen = this.#waiting.findIndex(({ visit }) => visit?.leftAt === null);
    return firstOpen < 0 ? this.takeAll() : this.#waiting.splice(0, firstOpen);
  }

  takeAll(): Finding[] {
    return this.#waiting.splice(0);
  }
}
