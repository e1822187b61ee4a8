import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fix, place, run, stay } from '../../test/journey.ts';
import { decide, initialState } from './decide.ts';
import { BeyondVicinity, makeRules } from './rules.ts';
import { rulesWithin, vicinityOf } from './vicinity.ts';

const spots = fc.constantFrom(0, 120, 260, 450, 700, 3000, 3150, 9000);
const somePlace = fc.record({
  east: spots,
  radius: fc.constantFrom(40, 100, 600),
  mode: fc.constantFrom('auto', 'auto', 'log', 'private'),
  cooldown: fc.constantFrom(0, 3600, 200_000),
});
const leg = fc.record({ east: spots, minutes: fc.constantFrom(1, 4, 15), accuracy: fc.constantFrom(10, 10, 60, 400) });

function decideWithin(vicinity, state, input) {
  try {
    return decide(state, rulesWithin(vicinity, []), input);
  } catch (error) {
    if (error instanceof BeyondVicinity) return undefined;
    throw error;
  }
}

test('a vicinity gives the outcome that all the places give, or none', () => {
  const counts = { decided: 0, refused: 0 };
  const holds = (drafts, legs) => {
    const places = drafts.map(({ east, ...fields }, n) => place(`p${n}`, east, fields));
    const rules = makeRules(places, []);
    let [state, vicinity, minute] = [initialState(), undefined, 0];
    for (const { east, minutes, accuracy } of legs) {
      for (const end = minute + minutes; minute < end; minute++) {
        const input = { kind: 'fix', fix: fix(minute, east, { accuracy }) };
        const whole = decide(state, rules, input);
        const partial = vicinity && decideWithin(vicinity, state, input);
        if (partial) expect(partial).toEqual(whole);
        if (vicinity) counts[partial ? 'decided' : 'refused']++;
        state = whole.state;
        if (!partial) vicinity = vicinityOf(rules, state);
      }
    }
  };
  const days = [fc.array(somePlace, { maxLength: 7 }), fc.array(leg, { minLength: 6, maxLength: 12 })];
  fc.assert(fc.property(...days, holds), { seed: 1, numRuns: 200 });
  expect(counts.decided).toBeGreaterThan(3000);
  expect(counts.refused).toBeGreaterThan(200);
});

test('it holds the place visited, and not the far ones', () => {
  const places = [place('cafe'), place('office', 5000)];
  const { state } = run(places, stay(0, 10, 0));
  expect(vicinityOf(makeRules(places, []), state).places).toEqual([places[0]]);
});

test('it is the same in either of two private places', () => {
  const places = [place('home', 0, { mode: 'private' }), place('clinic', 5000, { mode: 'private' })];
  const [atHome, atClinic] = [0, 5000].map((east) =>
    vicinityOf(makeRules(places, []), run(places, stay(0, 10, east)).state),
  );
  expect(atHome).toEqual({ places: [places[1], places[0]] });
  expect(atClinic).toEqual(atHome);
});
