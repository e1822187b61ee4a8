import { expect, it } from 'vitest';
import { at, fix, place, run } from '../../test/journey.ts';

const home = place('home');
const arrives = (minute) => fix(minute, 0, { accuracy: 100, hint: 'stopped' });
const leaves = (minute) => fix(minute, 0, { accuracy: 100, hint: 'left' });

it('ends a visit when it was left, though no fix follows', () => {
  expect(run([home], [arrives(0), leaves(480)]).visits).toMatchObject([{ leftAt: at(480), uncertain: false }]);
});

it('checks in neither a passer-by nor someone who is first seen leaving', () => {
  expect(run([home], [arrives(0), leaves(4)]).arrivals).toEqual([]);
  expect(run([place('door', 0, { dwell: 0 })], [leaves(0)]).arrivals).toEqual([]);
});

it('carries a visit on through a short absence, and starts another after a long one', () => {
  const fixes = [arrives(0), leaves(60), arrives(85), leaves(120), arrives(155)];
  expect(run([home], fixes).arrivals).toEqual(['home@0', 'home@155']);
});

it('leaves a visit to the town around it open', () => {
  const { visits } = run([place('town', 0, { radius: 3000 })], [arrives(0), leaves(60), arrives(600)]);
  expect(visits).toMatchObject([{ arrivedAt: at(0), leftAt: null }]);
});
