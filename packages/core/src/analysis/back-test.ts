import type { Visit } from '../detection/decision.ts';
import type { Rules } from '../detection/rules.ts';
import type { TimeRange } from '../time/time.ts';
import { type Evidence, type FoundVisit, isSameStay, overlaps, timeAt } from './evidence.ts';
import { type Rerun, rerun } from './rerun.ts';
import { filterInSteps, type Steps } from './steps.ts';

export type VisitOutcome = Pick<Visit, 'placeId' | 'action'>;

export interface BackTest {
  gained: FoundVisit[];
  lost: FoundVisit[];
  /** Found under both sets of rules, with the times that the changed rules give. */
  unchanged: FoundVisit[];
  /** The visits on record, logged ones included. */
  happened: VisitOutcome[];
  /** What the record would hold under the changed rules, with the check-ins made by hand. */
  wouldHave: VisitOutcome[];
}

function standing({ visits }: Rerun): FoundVisit[] {
  return visits.filter(({ fate }) => fate !== 'undone');
}

function checkins(result: Rerun): FoundVisit[] {
  return standing(result).filter(({ action }) => action !== 'log');
}

/**
 * The check-ins that changed rules gain and lose over a range of history, at any place: a new place can take them from
 * the one around it. A visit that the user undid counts under neither.
 */
export function* backTest(current: Rules, changed: Rules, evidence: Evidence, range: TimeRange): Steps<BackTest> {
  const before = yield* rerun(current, evidence, range);
  // A deleted visit is known only by its time. Tied to its place, it hides no visit to a new place next door.
  const undone = before.visits.filter(({ fate }) => fate === 'undone').map((visit) => timeAt(visit, evidence.until));
  const after = yield* rerun(changed, { ...evidence, undone }, range);
  const found = standing(after);
  const kept = yield* filterInSteps(
    after.given,
    (given) => overlaps(given, range) && !found.some((visit) => isSameStay(given, timeAt(visit))),
  );
  const result: BackTest = {
    gained: [],
    lost: checkins(before),
    unchanged: [],
    happened: evidence.visits.filter((visit) => overlaps(visit, range)),
    wouldHave: [...found, ...kept],
  };
  for (const visit of checkins(after)) {
    yield;
    const index = result.lost.findIndex((other) => isSameStay(timeAt(visit), timeAt(other)));
    if (index >= 0) result.lost.splice(index, 1);
    (index >= 0 ? result.unchanged : result.gained).push(visit);
  }
  return result;
}
