import { describe, expect, test } from 'vitest';
import { at, fix, inOrder, minuteOf, ORIGIN, place, stay, travel, uploaded } from '../../test/journey.ts';
import { Simulation } from '../analysis/simulate.ts';
import { distanceMetres } from '../geo/geometry.ts';
import { decide, initialState } from './decide.ts';
import { makeRules } from './rules.ts';
import { openStays, reviseStays } from './stays.ts';

const A_DAY = 24 * 60;
const told = (one) =>
  one &&
  `${Math.round(distanceMetres(one, ORIGIN) / 100) * 100} m: ${Math.round(minuteOf(one.from))}-${Math.round(minuteOf(one.to))}`;

function follow(fixes, { places = [], pauses = [], announces = false } = {}) {
  const simulation = new Simulation(makeRules(places, pauses, 30, announces));
  const decisions = inOrder(fixes).flatMap((one) => simulation.feed(one));
  decisions.push(...simulation.advance(Infinity));
  return {
    stored: decisions.reduce(reviseStays, []).map(told),
    announced: decisions.filter(({ kind }) => kind === 'staying').map((decision) => told(decision.stay)),
    open(minute) {
      const { ended, underWay } = openStays(simulation.state, simulation.rules, at(minute));
      return { ended: ended.map(told), underWay: told(underWay) };
    },
  };
}

const arrive = travel(-5, -1, -3000, -600);
const leave = (minute, east = 0) => travel(minute + 1, minute + 10, east + 600, east + 6000);

describe('a stay', () => {
  test.each([
    [4, []],
    [5, ['0 m: 0-5']],
  ])('of %i minutes gives %j', (minutes, stored) => {
    expect(follow([arrive, stay(0, minutes, 0), leave(minutes)]).stored).toEqual(stored);
  });

  test('is what a stop too short for its place’s dwell becomes, and a visit is none', () => {
    const fixes = [arrive, stay(0, 20, 0), leave(20)];
    expect(follow(fixes, { places: [place('gym', 0, { dwell: 1800 })] }).stored).toEqual(['0 m: 0-20']);
    expect(follow(fixes, { places: [place('gym')] }).stored).toEqual([]);
  });

  test('leaves out a pause without recording', () => {
    const pauses = [{ from: at(30), to: at(60), record: false }];
    const fixes = [arrive, stay(0, 10, 0), stay(80, 90, 0), leave(90)];
    expect(follow(fixes, { pauses }).stored).toEqual(['0 m: 0-30', '0 m: 60-90']);
  });

  test('lasts through a quiet weekend, but not through two weeks', () => {
    const backAt = (minute) =>
      follow([arrive, stay(0, 20, 0), stay(minute, minute + 20, 0), leave(minute + 20)]).stored;
    expect(backAt(2.5 * A_DAY)).toEqual(['0 m: 0-3620']);
    expect(backAt(14 * A_DAY)).toEqual(['0 m: 0-21', '0 m: 20160-20180']);
  });

  test('does not fill a day between two tracks, where one ends on the move and the next starts far away', () => {
    const minutesStayed = (before, east) =>
      follow([before, leave(A_DAY, east)])
        .stored.map((one) => one.match(/(\d+)-(\d+)$/))
        .reduce((sum, [, from, to]) => sum + (to - from), 0);
    const cycling = travel(-5, 0, -1500, 0);
    expect(minutesStayed(cycling, 5000)).toBeLessThan(15);
    expect(minutesStayed(cycling, 0)).toBeGreaterThan(A_DAY - 15);
    expect(minutesStayed([...arrive, ...stay(0, 20, 0)], 5000)).toBeGreaterThan(A_DAY - 15);
  });

  test('is not made by a slow walk with a report every 500 m', () => {
    expect(follow([0, 1, 2, 3, 4].map((n) => fix(n * 12, n * 500))).stored).toEqual([]);
  });

  test('that silence confirmed stands when the next fix is a private one', () => {
    const places = [place('home', 2000, { mode: 'private' })];
    expect(follow([arrive, stay(0, 2, 0), fix(60, 2000)], { places }).stored).toEqual(['0 m: 0-5']);
  });
});

describe('the stay under way', () => {
  test('shows after five minutes, also of silence, and outlasts a phone that never reports again', () => {
    const { open } = follow([arrive, stay(0, 2, 0)]);
    expect(open(4)).toEqual({ ended: [], underWay: null });
    expect(open(90)).toEqual({ ended: [], underWay: '0 m: 0-90' });
    expect(open(30 * A_DAY)).toEqual({ ended: ['0 m: 0-5'], underWay: null });
  });

  test('is over once the person drives off, though no further fix comes', () => {
    const { open } = follow([arrive, stay(0, 20, 0), travel(21, 23, 600, 1800)]);
    expect(open(90)).toEqual({ ended: ['0 m: 0-20'], underWay: null });
  });

  test('is over once the phone reports leaving', () => {
    const { open } = follow([arrive, stay(0, 20, 0), fix(21, 0, { hint: 'resumed' })]);
    expect(open(90)).toEqual({ ended: ['0 m: 0-21'], underWay: null });
  });

  test('takes no timer and no decision unless stays are announced', () => {
    const rules = makeRules([], [], 30);
    let state = initialState();
    for (const one of [...arrive, ...stay(0, 20, 0)]) {
      const outcome = decide(state, rules, { kind: 'fix', fix: one });
      expect([outcome.wakeAt, outcome.decisions.map(({ kind }) => kind)]).toEqual([null, ['keep']]);
      ({ state } = outcome);
    }
  });

  test('is announced once, by a fix or by silence', () => {
    const fixes = [arrive, stay(0, 20, 0), fix(21, 900), stay(22, 40, 0), leave(40), stay(51, 53, 6600)];
    expect(follow(fixes, { announces: true }).announced).toEqual(['0 m: 0-5', '6600 m: 51-56']);
  });

  test.each([
    ['in a place', place('gym', 0, { dwell: 1800 })],
    ['beside a private one', place('home', 190, { mode: 'private' })],
  ])('is neither announced nor shown %s', (_, near) => {
    const { announced, open } = follow([arrive, stay(0, 20, 0)], { places: [near], announces: true });
    expect([announced, open(20)]).toEqual([[], { ended: [], underWay: null }]);
  });
});

describe('late fixes', () => {
  const morning = [arrive, stay(0, 300, 0, { every: 5 })];
  const lunch = [
    travel(301, 304, 600, 2400),
    stay(305, 340, 3000),
    travel(341, 344, 2400, 600),
    stay(345, 350, 0),
  ].flat();
  const afternoon = stay(360, 480, 0, { every: 5 });
  const wholeDay = ['0 m: 0-300', '3000 m: 305-340', '0 m: 345-480'];

  test.each([
    ['under way', 400],
    ['just over', 483],
    ['stored', 600],
  ])('split a stay that is %s, as if they had come on time', (_, minute) => {
    expect(follow([...morning, lunch, afternoon, leave(480)]).stored).toEqual(wholeDay);
    expect(follow([...morning, uploaded(minute, lunch, 0), afternoon, leave(480)]).stored).toEqual(wholeDay);
  });

  test('leave no stay where they show a visit', () => {
    const fixes = [...morning, uploaded(600, lunch), afternoon, leave(480)];
    expect(follow(fixes, { places: [place('cafe', 3000)] }).stored).toEqual(['0 m: 0-300', '0 m: 345-480']);
  });

  test('add the stays of a day long past', () => {
    const later = travel(5 * A_DAY, 5 * A_DAY + 5, 50_000, 55_000);
    const backlog = uploaded(5 * A_DAY + 10, [...morning, lunch, afternoon, leave(480)].flat());
    expect(follow([later, backlog]).stored).toEqual(wholeDay);
  });

  test('change nothing by coming twice, whichever part they are', () => {
    const all = [...morning, lunch, afternoon, leave(480)].flat();
    for (let start = 0; start < all.length; start += 7) {
      for (const count of [1, 20, 90]) {
        const again = all.slice(start, start + count);
        for (const minute of [420, 600]) {
          const repeats = uploaded(
            minute,
            again.filter(({ time }) => time < at(minute)),
            0,
          );
          expect(follow([all, repeats]).stored, `${count} from ${start} at ${minute}`).toEqual(wholeDay);
        }
      }
    }
  });

  test('give the same stays, whichever part is held back', () => {
    const all = [...morning, lunch, afternoon, leave(480)].flat();
    for (let start = 0; start < all.length - 12; start += 5) {
      for (const count of [3, 20, 60]) {
        const held = all.slice(start, Math.min(start + count, all.length - 2));
        const onTime = all.filter((one) => !held.includes(one));
        for (const minute of [minuteOf(held.at(-1).time) + 6, 600]) {
          const { stored } = follow([onTime, uploaded(minute, held, 0)]);
          expect.soft(stored, `${count} from ${start} at ${minute}`).toEqual(wholeDay);
        }
      }
    }
  });
});
