import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fix, minuteOf, place, run, stay, summarise, uploaded } from '../../test/journey.ts';
import { makeRules } from '../detection/rules.ts';
import { Simulation } from './simulate.ts';

const PLACES = [
  place('cafe', 0, { cooldown: 1800 }),
  place('campus', 1500, { radius: 500 }),
  place('library', 1400, { dwell: 600 }),
  place('door', 3000, { dwell: 0 }),
  place('flat', -1500, { mode: 'private' }),
];
const OPTIONS = { seed: 20_250_602, numRuns: 150 };

const leg = fc.record({
  east: fc.constantFrom(-1500, -700, 0, 0, 115, 1400, 1800, 3000, 5000),
  metresAMinute: fc.constantFrom(80, 300, 900),
  every: fc.constantFrom(0.5, 1, 5),
  stayMinutes: fc.constantFrom(0, 2, 7, 25),
  silentMinutes: fc.constantFrom(0, 0, 4, 45),
  accuracy: fc.constantFrom(8, 8, 65, 700),
  strays: fc.boolean(),
});

/** A day of journeys, stays, silences and strays, received live. */
const day = fc.array(leg, { minLength: 2, maxLength: 8 }).map((legs) => {
  const fixes = [];
  let [minute, here] = [0, -3000];
  for (const { east, metresAMinute, every, stayMinutes, silentMinutes, accuracy, strays } of legs) {
    for (; here !== east; minute += every) {
      fixes.push(fix(minute, here, { speed: metresAMinute / 60 }));
      here += Math.sign(east - here) * Math.min(Math.abs(east - here), metresAMinute * every);
    }
    for (const until = minute + stayMinutes; minute <= until; minute += every) {
      const stray = strays && fixes.length % 7 === 0;
      fixes.push(fix(minute, stray ? 20_000 : east, { accuracy, north: ((fixes.length * 7) % 21) - 10 }));
    }
    minute += silentMinutes;
  }
  return fixes;
});

const essence = ({ visits }) =>
  visits.map(({ id, arrivedAt, dwellEndedAt, leftAt, weak }) => [id, arrivedAt, dwellEndedAt, leftAt, weak]);
const after = (fixes) => minuteOf(fixes.at(-1).time) + 1;

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

it('generates days with visits in them', () => {
  expect(fc.sample(day, OPTIONS).flatMap((fixes) => run(PLACES, fixes).visits).length).toBeGreaterThan(150);
});

it('finds the same visits when fixes are delivered again', () => {
  const property = fc.property(day, fc.integer({ min: 1, max: 9 }), (fixes, size) => {
    const simulation = new Simulation(makeRules(PLACES, []));
    const feed = (batch) => batch.flatMap((one) => simulation.feed(one));
    const decisions = [];
    for (let start = 0; start < fixes.length; start += size) {
      const batch = fixes.slice(start, start + size);
      decisions.push(...feed(batch), ...feed(batch));
    }
    const [again, once] = [summarise([...decisions, ...simulation.finish()]), run(PLACES, fixes)];
    expect(again.arrivals).toEqual(once.arrivals);
    expect(again.departures).toHaveLength(once.departures.length);
    expect(essence(again)).toEqual(essence(once));
  });
  fc.assert(property, OPTIONS);
});

it('finds the same visits in a backlog as live', () => {
  const property = fc.property(day, fc.constantFrom(0, 3, 1000), (fixes, apartMs) => {
    expect(essence(run(PLACES, uploaded(after(fixes), fixes, apartMs)))).toEqual(essence(run(PLACES, fixes)));
  });
  fc.assert(property, OPTIONS);
});

it('decides the same when restarted from JSON at every fix, and changes nothing that it is given', () => {
  const property = fc.property(day, (fixes) => {
    const rules = deepFreeze(makeRules(structuredClone(PLACES), []));
    let simulation = new Simulation(rules);
    const decisions = fixes.flatMap((one) => {
      simulation = new Simulation(rules, { state: deepFreeze(JSON.parse(JSON.stringify(simulation.state))) });
      return simulation.feed(deepFreeze(one));
    });
    expect([...decisions, ...simulation.finish()]).toEqual(run(PLACES, fixes).decisions);
  });
  fc.assert(property, OPTIONS);
});

it('finds the same arrivals in a backlog sent newest first', () => {
  const property = fc.property(day, (fixes) => {
    const closed = [...fixes, ...stay(after(fixes) + 30, after(fixes) + 40, 9000)];
    const backlog = uploaded(after(closed), closed.toReversed(), 10);
    expect(run(PLACES, backlog).arrivals.sort()).toEqual(run(PLACES, closed).arrivals.sort());
  });
  fc.assert(property, OPTIONS);
});

it('adds nothing when any stretch of the day is sent again later', () => {
  const property = fc.property(day, fc.nat(), fc.nat(), (fixes, a, b) => {
    const again = uploaded(after(fixes) + 60, fixes.slice(a % fixes.length).slice(0, 1 + (b % 40)));
    expect(run(PLACES, [fixes, again]).arrivals).toEqual(run(PLACES, fixes).arrivals);
  });
  fc.assert(property, OPTIONS);
});

it('never announces a visit twice, whichever fixes come late', () => {
  const property = fc.property(
    day,
    fc.array(fc.constantFrom(0, 0, 0, 3, 40, 300), { minLength: 5 }),
    (fixes, delays) => {
      const { decisions } = run(
        PLACES,
        fixes.map((one, n) => ({ ...one, received: one.time + delays[n % delays.length] * 60_000 })),
      );
      const { visits, arrivals, departures } = summarise(decisions);
      expect(visits).toHaveLength(arrivals.length);
      // Only a departure that was an estimate may be followed by another.
      const certain = departures.filter(({ uncertain }) => !uncertain);
      for (const one of certain) expect(departures.findLast(({ visitId }) => visitId === one.visitId)).toBe(one);
      expect(visits.filter(({ leftAt }) => leftAt !== null)).toHaveLength(
        new Set(departures.map(({ visitId }) => visitId)).size,
      );
      for (const [n, a] of visits.entries()) {
        const overlaps = (b) => b.placeId === a.placeId && b.arrivedAt < a.dwellEndedAt && a.arrivedAt < b.dwellEndedAt;
        expect(visits.slice(0, n).filter(overlaps)).toEqual([]);
      }
    },
  );
  fc.assert(property, OPTIONS);
});

it('keeps the state small in a usual day, and bounded in any', () => {
  expect(JSON.stringify(run(PLACES, stay(0, 60, 0)).state).length).toBeLessThan(600);
  const rounds = Array.from({ length: 3000 }, (_, n) => [fix(n, n % 2 ? 3000 : 3600), fix(n, 0, { device: `${n}` })]);
  const { state, arrivals } = run([place('a', 3000, { dwell: 0 }), place('b', 3600, { dwell: 0 })], rounds);
  expect(arrivals).toHaveLength(3000);
  expect(JSON.stringify(state).length).toBeLessThan(16_000);
});
