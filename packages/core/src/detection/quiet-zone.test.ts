import fc from 'fast-check';
import { expect, test } from 'vitest';
import { at, fix, place, polygonPlace, run, stay } from '../../test/journey.ts';
import { decide, initialState } from './decide.ts';
import { forgetRange } from './erasure.ts';
import { keptIn, quietZone } from './quiet-zone.ts';
import { makeRules } from './rules.ts';

const spots = fc.constantFrom(0, 60, 95, 120, 190, 260, 450, 3000);
const somePlace = fc.record({
  east: spots,
  radius: fc.constantFrom(40, 100, 600),
  mode: fc.constantFrom('auto', 'auto', 'private'),
  dwell: fc.constantFrom(0, 300),
  isSquare: fc.boolean(),
});
const wobble = fc.record({ metres: fc.integer({ min: -110, max: 110 }), accuracy: fc.constantFrom(5, 30, 100, 101) });
const leg = fc.record({
  east: spots,
  minutes: fc.constantFrom(2, 12, 20),
  journeyMinutes: fc.constantFrom(0, 12),
  wobbles: fc.array(wobble, { maxLength: 12 }),
});

function placeOf({ east, isSquare, ...fields }, n) {
  if (!isSquare) return place(`p${n}`, east, fields);
  const { radius: r, ...others } = fields;
  const corners = [-1, 1].flatMap((side) => [-r, r].map((north) => [east + side * r, side * north]));
  return { ...polygonPlace(`p${n}`, [corners]), ...others };
}

function* fixesOf(legs) {
  let minute = 0;
  for (const { east, minutes, journeyMinutes, wobbles } of legs) {
    for (let n = journeyMinutes; n > 0; n--) yield fix(minute++, east + n * 250, { north: n * 100, speed: 4 });
    for (let n = 0; n < minutes; n++) yield fix(minute++, east);
    for (const { metres, accuracy } of wobbles) yield fix(minute++, east + metres, { accuracy });
  }
}

test('the fixes that a zone takes start and end no visit, set no timer, and are kept as it says', () => {
  const counts = { atRest: 0, underWay: 0, hidden: 0, refused: 0 };
  const holds = (drafts, legs) => {
    const rules = makeRules(drafts.map(placeOf), []);
    let [state, zone] = [initialState(), undefined];
    for (const next of fixesOf(legs)) {
      const kept = zone && keptIn(zone, next);
      const outcome = decide(state, rules, { kind: 'fix', fix: next });
      if (kept) {
        expect(outcome.wakeAt).toBeNull();
        expect(outcome.decisions.filter(({ kind }) => !['near-miss', 'stay'].includes(kind))).toEqual([
          { kind: 'keep', fix: kept },
        ]);
        if (zone.hidden) expect(decide(state, rules, { kind: 'fix', fix: kept })).toEqual(outcome);
        expect(decide(state, rules, { kind: 'fix', fix: kept, quiet: true })).toEqual(outcome);
      }
      if (zone) counts[kept ? (zone.hidden ? 'hidden' : next.speed ? 'underWay' : 'atRest') : 'refused']++;
      state = outcome.state;
      if (!kept) zone = quietZone(state, rules, next);
    }
  };
  const days = [fc.array(somePlace, { maxLength: 4 }), fc.array(leg, { minLength: 3, maxLength: 6 })];
  fc.assert(fc.property(...days, holds), { seed: 1, numRuns: 300 });
  for (const count of Object.values(counts)) expect(count).toBeGreaterThan(1000);
});

const places = [place('cafe')];
const { state } = run(places, stay(0, 10, 0));

test.each([
  ['another device', fix(11, 0, { device: 'tablet' })],
  ['a repeat', fix(10, 0)],
  ['a date in the future', fix(30, 0, { received: at(11) })],
  ['the phone’s own word', fix(11, 0, { hint: 'exited' })],
])('a zone refuses %s', (_, odd) => {
  const zone = quietZone(state, makeRules(places, []));
  expect(keptIn(zone, fix(11, 0))).toEqual(fix(11, 0));
  expect(keptIn(zone, odd)).toBeUndefined();
});

test('a zone refuses what must not be recorded', () => {
  const paused = (to) => quietZone(state, makeRules(places, [{ from: at(10.5), to, record: false }]));
  const erased = quietZone(forgetRange(state, { from: at(10.5), to: at(15) }), makeRules(places, []));
  for (const zone of [paused(null), paused(at(15)), erased]) expect(keptIn(zone, fix(12, 0))).toBeUndefined();
  for (const zone of [paused(at(15)), erased]) expect(keptIn(zone, fix(16, 0))).toBeDefined();
});
