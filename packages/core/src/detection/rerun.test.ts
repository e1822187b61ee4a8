import { describe, expect, it } from 'vitest';
import { at, fix, inOrder, minuteOf, place, stay, summarise, uploaded } from '../../test/journey.ts';
import { Simulation } from '../analysis/simulate.ts';
import { decide, historyNeeded, initialState } from './decide.ts';
import { makeRules } from './rules.ts';

const DAY = 1440;
const NOW = 20 * DAY;
const [cafe, home] = [place('cafe', 0, { cooldown: 3 * 3600 }), place('home', -3000)];
const rules = makeRules([cafe, home], [], 30);
const outing = (from) => [...stay(from, from + 30, 0), ...stay(from + 32, from + 45, 2000)];
const spans = ({ visits }) => visits.map((one) => [one.placeId, minuteOf(one.arrivedAt), minuteOf(one.leftAt)]);

function run(...fixes) {
  const simulation = new Simulation(rules);
  return summarise([...inOrder(fixes).flatMap((one) => simulation.feed(one)), ...simulation.finish()]);
}

/** Reruns a backlog with at most `stepMinutes` of history at a time, and the state saved as JSON in between. */
function runInSteps(fixes, stepMinutes, visits = []) {
  let outcome = { state: initialState() };
  const decisions = [];
  const feed = (input) => {
    outcome = decide(JSON.parse(JSON.stringify(outcome.state)), rules, input);
    decisions.push(...outcome.decisions);
  };
  for (const one of fixes) feed({ kind: 'fix', fix: one });
  while (outcome.state.late) {
    const { from, to } = historyNeeded(outcome.state, outcome.wakeAt);
    const until = Math.min(to, from + stepMinutes * 60_000);
    feed({ kind: 'wake', at: outcome.wakeAt, history: { fixes, visits, until } });
  }
  return summarise(decisions);
}

describe('a backlog from days before the newest fix', () => {
  const current = fix(NOW, 9000);

  it('yields its visits, under the cooldown', () => {
    const backlog = [0, 60, 300, 5 * DAY].flatMap(outing);
    const result = run(current, uploaded(NOW + 1, backlog, 10));
    expect(result.arrivals).toEqual(['cafe@0', 'cafe@300', `cafe@${5 * DAY}`]);
    expect(result.visits.every(({ late, leftAt }) => late && leftAt !== null)).toBe(true);
    expect([result.kept.length, result.setAside]).toEqual([backlog.length + 1, []]);
  });

  it('doubles no visit that the state has long forgotten', () => {
    const days = [0, 3, 6, 9].flatMap((day) => outing(day * DAY));
    expect(run(days, current, uploaded(NOW + 1, days, 10)).arrivals).toEqual(run(days, current).arrivals);
  });

  it('keeps to the cooldown of a forgotten check-in', () => {
    expect(run(outing(0), outing(9 * DAY), current, uploaded(NOW + 1, outing(100))).arrivals).toHaveLength(2);
  });

  it('makes one visit of a long stay whose parts come minutes apart', () => {
    const parts = [0, 600, 1200].map((from, n) =>
      uploaded(NOW + 1 + 5 * n, stay(from, from + 590, -3000, { every: 10 }), 10),
    );
    const result = run(current, ...parts, uploaded(NOW + 20, stay(1792, 1800, 2000)));
    expect(spans(result)).toEqual([['home', 0, 1790]]);
  });

  it('makes one visit of a stay of days whose parts come newest first', () => {
    const parts = [4, 2, 0].map((day, n) =>
      uploaded(NOW + 1 + 5 * n, stay(day * DAY, (day + 2) * DAY - 30, -3000, { every: 30 }), 10),
    );
    expect(run(current, ...parts).arrivals).toEqual([`home@${4 * DAY}`]);
  });

  it('does not end a visit that is still under way', () => {
    const result = run(stay(0, 5 * DAY, -3000, { every: 30 }), uploaded(5 * DAY + 1, [fix(2 * DAY + 1, -3000)]));
    expect(spans(result)).toEqual([['home', 0, null]]);
  });

  it('does not check in halfway through a visit that arrived within the cooldown', () => {
    const day = [outing(0), stay(60, 600, 0, { every: 5 }), stay(602, 620, 2000)];
    const result = run(...day, outing(3 * DAY), uploaded(3 * DAY + 50, [fix(501, 0)]));
    expect(result.arrivals).toEqual(['cafe@0', `cafe@${3 * DAY}`]);
  });

  it('ends the visit at which the phone went offline when the person left', () => {
    const backlog = [...stay(31, 60, -3000), ...outing(70)];
    expect(spans(run(stay(0, 30, -3000), stay(NOW, NOW + 6, 9000), uploaded(NOW + 7, backlog, 10)))).toEqual([
      ['home', 0, expect.closeTo(65, -1.1)],
      ['cafe', 70, 100],
    ]);
  });

  it.each([
    ['has been back for an hour', -60, 0],
    ['has only just come back', -2, 0],
    ['came back with the current fix, hours after the last late one', 0, 300],
  ])('finds the returns in a silence from one fix at home to the next, where the person %s', (_, backAt, missing) => {
    const away = (from, to) => stay(from, to, 2000, { every: 4 });
    const [before, end] = [stay(0, 30, -3000), 3 * DAY];
    const days = [away(34, 600), stay(604, DAY, -3000, { every: 4 }), away(DAY + 4, end + backAt - missing - 4)].flat();
    const backlog = [...days, ...stay(end + backAt, end - 1, -3000)];
    const after = [fix(end, -3000), ...stay(end + 20, end + 30, -3000), ...away(end + 34, end + 50)];
    const result = run(before, after, uploaded(end + 1, backlog, 10));
    expect(result.arrivals).toEqual(['home@0', 'home@604', `home@${end + backAt}`]);
    expect(spans(result)).toEqual(spans(run(before, backlog, after)));
  });

  it('does not lengthen a visit that it says nothing of', () => {
    const live = [stay(0, 30, -3000), fix(31, -2920, { speed: 10 }), stay(NOW, NOW + 6, 9000)];
    const [before] = spans(run(...live));
    expect(spans(run(...live, uploaded(NOW + 7, outing(5 * DAY), 10)))[0]).toEqual(before);
  });

  it.each([7, 90, 1000])('gives the same visits in steps of %i minutes as in one', (minutes) => {
    const backlog = [...outing(0), ...stay(60, 3 * DAY, -3000, { every: 30 }), ...outing(3 * DAY + 10)];
    const fixes = [current, ...uploaded(NOW + 1, backlog, 10)];
    expect(runInSteps(fixes, minutes).arrivals).toEqual(['cafe@0', 'home@60', `cafe@${3 * DAY + 10}`]);
    expect(spans(runInSteps(fixes, minutes))).toEqual(spans(runInSteps(fixes, Infinity)));
  });

  it('leaves alone the days between two runs of late fixes', () => {
    const simulation = new Simulation(makeRules([], [], 30));
    const feed = (...fixes) => inOrder(fixes).flatMap((one) => simulation.feed(one));
    feed(outing(5 * DAY), current);
    simulation.rules = rules;
    const decisions = feed(uploaded(NOW + 1, [...outing(0), ...outing(10 * DAY)], 10));
    expect(summarise([...decisions, ...simulation.finish()]).arrivals).toEqual(['cafe@0', `cafe@${10 * DAY}`]);
  });

  it('does not bring back a deleted visit, and keeps the one after it', () => {
    const fixes = [current, ...uploaded(NOW + 1, [...stay(0, 30, 0), ...stay(33, 90, -3000)], 10)];
    const deleted = { placeId: null, from: at(2), to: at(35) };
    expect(runInSteps(fixes, Infinity, [deleted]).arrivals).toEqual(['home@33']);
  });

  it('is set aside once it is older than the history', () => {
    expect(run(fix(40 * DAY, 9000), uploaded(40 * DAY + 1, [fix(0, 0)])).setAside).toEqual(['too-late']);
  });
});
