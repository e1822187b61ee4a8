export { backTest, type VisitOutcome } from './back-test.ts';
export { DWELL_OUTCOMES, dwellOutcome } from './dwell-outcome.ts';
export { type Evidence, type FoundVisit, isSameStay, type StoredVisit, timeAt } from './evidence.ts';
export { type ReviewedMiss, reviewHistory, reviewMiss } from './review.ts';
export { Simulation, simulateHistory } from './simulate.ts';
export { runToEnd } from './steps.ts';
export { type Suggestion, suggestPlaces } from './suggest.ts';
export { whereabouts } from './whereabouts.ts';
export { whyNot, whyNotHistory } from './why-not.ts';
