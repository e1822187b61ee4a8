import type { User } from '@sojourn/accounts';
import type { Decision, TrackState } from '@sojourn/core/detection';
import { pauseDuring, placeTimeId, type Rules } from '@sojourn/core/detection';
import type { TimeRange } from '@sojourn/core/time';
import { touches } from '@sojourn/core/time';
import { keptPart, type LoggedResult, loggedResult } from '@sojourn/tracking';

/** Hides the times that the user does not keep, which a logged fix or visit can still reach into. */
export class HiddenTimes {
  readonly #hidden: TimeRange[];
  readonly #keptFrom: number;
  readonly #rules: Rules;
  /** Visits that began in a hidden time, which their departures would give away. */
  readonly #hiddenVisits = new Set<string>();

  constructor(user: User, rules: Rules, erased: TimeRange[], now: number) {
    this.#keptFrom = keptPart({ from: 0, to: Infinity }, user, now).from;
    this.#hidden = [...erased, { from: -Infinity, to: this.#keptFrom }];
    this.#rules = rules;
  }

  hides(from: number, to = from): boolean {
    if (pauseDuring(this.#rules, from, to)?.record === false) return true;
    return this.#hidden.some((range) => touches(range, from, to));
  }

  /** Whether some of the range has expired from history. */
  hasLost({ from, to }: TimeRange): boolean {
    return from < Math.min(to, this.#keptFrom);
  }

  noteOpenVisits({ visits }: TrackState): void {
    for (const { placeId, openedAt, arrivedAt } of visits) {
      if (this.hides(arrivedAt)) this.#hiddenVisits.add(placeTimeId(placeId, openedAt));
    }
  }

  /** Must see each arrival, so that it knows the departure. */
  showsResult(result: LoggedResult): boolean {
    if (result.kind === 'departure') return !this.#hiddenVisits.has(result.id) && !this.hides(result.leftAt);
    if (this.hides(result.arrivedAt, result.dwellEndedAt)) this.#hiddenVisits.add(result.id);
    return !this.#hiddenVisits.has(result.id);
  }

  shows(decision: Decision): boolean {
    const result = loggedResult(decision);
    if (result) return this.showsResult(result);
    if (decision.kind === 'near-miss') return !this.hides(decision.nearMiss.from, decision.nearMiss.to);
    return 'stay' in decision ? !this.hides(decision.stay.from, decision.stay.to) : decision.kind === 'set-aside';
  }
}
