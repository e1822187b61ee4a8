export { backTest, type FoundVisit } from './back-test.ts';
export { DWELL_OUTCOMES, dwellOutcome } from './dwell-outcome.ts';
export { Simulation, simulateHistory } from './simulate.ts';
export { runToEnd } from './steps.ts';
export { suggestPlaces } from './suggest.ts';
export { whereabouts } from './whereabouts.ts';
export { whyNot, whyNotHistory } from './why-not.ts';
