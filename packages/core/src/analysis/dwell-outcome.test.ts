import { expect, test } from 'vitest';
import { at, place, session, stay, travel } from '../../test/journey.ts';
import { makeRules } from '../detection/rules.ts';
import { dwellOutcome } from './dwell-outcome.ts';

test.each([
  ['check-in', {}, [], ['check-in']],
  ['ask', { mode: 'ask' }, [], ['ask']],
  ['log', { mode: 'log' }, [], ['log']],
  ['paused', {}, [{ from: at(59), to: at(61), record: true }], ['log']],
  ['cooldown', { cooldown: 7200 }, [], []],
  ['hours', { hours: [{ days: ['sun'], from: '03:00', to: '04:00' }] }, [], []],
])('a dwell that ends in %s is foretold, and left as it was', (outcome, settings, pauses, actions) => {
  const places = [place('cafe', 0, settings)];
  const { simulation, feed, finish } = session(places, pauses);
  feed(stay(0, 10, 0), travel(11, 20, 300, 3000), travel(50, 59, 3000, 300), stay(60, 62, 0));
  const before = structuredClone(simulation.state);
  expect(dwellOutcome(simulation.state, makeRules(places, pauses), 'cafe', at(65))).toBe(outcome);
  expect(simulation.state).toEqual(before);

  feed(stay(63, 70, 0));
  const arrivals = finish().decisions.filter(({ kind, visit }) => kind === 'arrival' && visit.arrivedAt > at(30));
  expect(arrivals.map(({ visit }) => visit.action)).toEqual(actions);
});
