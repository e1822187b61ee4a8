import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addToRuns, filterRuns, fixesOf, hourOf } from './fix-runs.ts';

const START = Date.UTC(2026, 0, 1);
const degrees = (most) =>
  fc.oneof(
    fc.integer({ min: -most * 1e7, max: most * 1e7 }).map((units) => units / 1e7),
    fc.double({ min: -most, max: most, noNaN: true }).map((value) => value + 0),
  );
const measure = fc.double({ min: 0, max: 1e6, noNaN: true });
const times = {
  device: fc.constantFrom('phone', 'a,b;c'),
  time: fc.integer({ min: START, max: START + 3 * 3_600_000 }),
  received: fc.integer({ min: START - 1e9, max: START + 1e10 }),
};
const located = fc.record(
  {
    ...times,
    lat: degrees(90),
    lon: degrees(180),
    accuracy: measure,
    speed: measure,
    written: times.received,
    hint: fc.constantFrom('ping', 'stopped'),
  },
  { requiredKeys: ['device', 'time', 'received', 'lat', 'lon'] },
);
const marker = fc.record({ ...times, private: fc.constant(true) });

function runsOf(fixes) {
  const runs = [];
  for (const fix of fixes) addToRuns(runs, fix);
  return JSON.parse(JSON.stringify(runs));
}

test('each run gives back the fixes of its device and hour, in the order that they were added', () => {
  const holds = (fixes) => {
    const runs = runsOf(fixes);
    expect(runs.flatMap(fixesOf)).toHaveLength(fixes.length);
    for (const run of runs) {
      expect(fixesOf(run)).toEqual(fixes.filter((fix) => fix.device === run[0] && hourOf(fix.time) === hourOf(run[1])));
    }
  };
  fc.assert(fc.property(fc.array(fc.oneof(located, marker), { maxLength: 30 }), holds), { seed: 1 });
});

test('nothing is left of a first fix that is taken out', () => {
  const first = { device: 'phone', time: START, received: START + 5, lat: 49.1, lon: 2.9 };
  const second = { device: 'phone', time: START + 60_000, received: START + 60_009, lat: 50.2, lon: 3.8 };
  expect(filterRuns(runsOf([first, second]), ({ time }) => time > START)).toEqual(runsOf([second]));
});
