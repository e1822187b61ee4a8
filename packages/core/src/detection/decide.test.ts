import { describe, expect, it } from 'vitest';
import { at, fix, minuteOf, place, run, session, stay, travel, uploaded } from '../../test/journey.ts';
import { decide, initialState } from './decide.ts';
import { makeRules } from './rules.ts';

const cafe = place('cafe');
const driveIn = travel(-3, -1, -2400, -800);
const walkIn = travel(-5, -1, -480, -160);
const decidedMinutes = ({ visits }) => visits.map(({ decidedAt }) => minuteOf(decidedAt));

describe('arriving', () => {
  it('checks in when the dwell is met, and records the departure', () => {
    const { visits } = run([cafe], [driveIn, stay(0, 30, 10), travel(31, 40, 800, 8000)]);
    expect(visits).toMatchObject([
      { arrivedAt: at(0), dwellEndedAt: at(5), decidedAt: at(5), leftAt: at(30), action: 'check-in' },
    ]);
    expect(visits[0]).toMatchObject({ weak: false, late: false, uncertain: false });
    expect(visits[0].id).toMatch(/^[a-z0-9]{8,20}$/);
  });

  it('marks a check-in on one fix and silence as weak', () => {
    expect(run([cafe], [walkIn, fix(0, -80)]).visits).toMatchObject([{ weak: true, late: false, decidedAt: at(6) }]);
  });

  it('checks in at once with no dwell, but not on a coarse fix or a stray', () => {
    const door = place('door', 0, { dwell: 0 });
    expect(decidedMinutes(run([door], [fix(0, 20)]))).toEqual([0]);
    expect(run([door], [fix(0, 20, { accuracy: 900 })]).arrivals).toEqual([]);
    expect(run([door], [stay(0, 5, 9000), fix(6, 0), stay(7, 9, 9000)]).arrivals).toEqual([]);
  });

  it('waits only for the next report on a short dwell', () => {
    expect(decidedMinutes(run([place('door', 0, { dwell: 20 })], [walkIn, fix(0, -80)]))).toEqual([1.2]);
  });

  it.each([
    ['reported', {}],
    ['implied', { speed: undefined }],
  ])('takes silence at a high %s speed for a tunnel', (_, fields) => {
    const fixes = [travel(-3, 0, -2400, 0, fields), travel(45, 47, 30_000, 31_600, fields)];
    expect(run([cafe], fixes)).toMatchObject({ arrivals: [], nearMisses: [], stays: [] });
  });

  it('finds the stay after all when a fast phone next reports from next door', () => {
    const { visits } = run([cafe], [travel(-3, 0, -2400, 0), travel(120, 126, 250, 5000)]);
    expect(visits).toMatchObject([{ arrivedAt: at(0), late: true, uncertain: true }]);
  });

  it('gives a phone that reports rarely the time to report again', () => {
    const passing = [-1500, -1000, -500, 0, 500, 1000].map((east, n) => fix(n * 7, east));
    expect(run([cafe], passing)).toMatchObject({ arrivals: [], nearMisses: [] });
    expect(run([cafe], passing.slice(0, 4)).arrivals).toEqual(['cafe@21']);
  });

  it('waits for the next upload of a phone that sends batches', () => {
    const batched = travel(1, 40, -1520, 1600).map((one, n) => ({
      ...one,
      received: at(10 * Math.floor(n / 10) + 10),
    }));
    expect(run([cafe], batched).arrivals).toEqual([]);
  });

  it('does not check in someone who sits just outside, with a few fixes inside', () => {
    const wobble = stay(0, 120, 125, { accuracy: 35 }).map((one, n) =>
      n % 5 === 4 ? fix(n, 90, { accuracy: 35 }) : one,
    );
    expect(run([cafe], wobble).arrivals).toEqual([]);
  });

  it('is neither delayed nor misled by a stray from rest', () => {
    const still = { speed: 0 };
    const places = [cafe, place('gym', 900)];
    expect(decidedMinutes(run(places, [stay(0, 2, 0, still), fix(3, 900, still), stay(4, 9, 0, still)]))).toEqual([5]);
    expect(run(places, [stay(0, 9, 0, still), fix(10, 900, still), stay(120, 130, 0, still)]).arrivals).toEqual([
      'cafe@0',
    ]);
  });

  it('does not mistake frequent fixes along a road for a rest', () => {
    const driving = Array.from({ length: 200 }, (_, second) => fix(second / 60, (second - 199) * 9));
    expect(run([cafe], driving)).toMatchObject({ arrivals: [], nearMisses: [] });
  });

  it('accepts coarse fixes where their whole circle of error is inside', () => {
    const places = [place('island', 0, { radius: 5000 }), cafe];
    expect(run(places, stay(0, 10, 0, { accuracy: 1200 })).arrivals).toEqual(['island@0']);
  });

  it("weighs the phone's own conclusions", () => {
    const decided = (fields) => decidedMinutes(run([cafe], [driveIn, fix(0, -90, fields)]));
    expect(decided({})).toEqual([]);
    expect(decided({ hint: 'stopped' })).toEqual([5]);
    expect(decided({ hint: 'entered' })).toEqual([12]);
    expect(run([cafe], [walkIn, fix(0, -104, { hint: 'entered' })]).arrivals).toEqual(['cafe@0']);
    expect(run([cafe], [stay(0, 2, 0), fix(3, 20, { hint: 'resumed' })]).arrivals).toEqual([]);
  });

  it('takes a hint that repeats the time of a fix, and keeps the fix once', () => {
    const result = run([cafe], [driveIn, fix(0, 0), fix(0, 0, { hint: 'stopped' })]);
    expect(result.visits).toMatchObject([{ weak: false, decidedAt: at(5) }]);
    expect(result.kept).toHaveLength(4);
  });
});

describe('leaving', () => {
  it.each([
    ['a step outside', stay(21, 23, 250)],
    ['three strays', stay(21, 23, 7000)],
    ['mast positions', stay(21, 39, 1500, { accuracy: 600 })],
    ['one stray and a silence', [fix(21, 900)]],
  ])('is not shown by %s', (_, interruption) => {
    const resumes = minuteOf(interruption.at(-1).time) + (interruption.length === 1 ? 20 : 1);
    const result = run([cafe], [stay(0, 20, 0), interruption, stay(resumes, 60, 0)]);
    expect(result).toMatchObject({ arrivals: ['cafe@0'], departures: [] });
  });

  it('is shown by one far fix and a long silence, or by coarse fixes a long way off', () => {
    expect(run([cafe], [stay(0, 20, 0), fix(22, 900)]).departures).toHaveLength(1);
    expect(run([cafe], [stay(0, 20, 0), stay(50, 60, 30_000, { accuracy: 2000 })]).departures).toHaveLength(1);
  });

  it('comes before the next arrival', () => {
    const { decisions } = run([cafe, place('gym', 900, { dwell: 0 })], [stay(0, 20, 0), fix(22, 900)]);
    expect(decisions.map(({ kind }) => kind).filter((kind) => kind !== 'keep')).toEqual([
      'arrival',
      'departure',
      'arrival',
    ]);
  });

  it('follows a flight', () => {
    const fixes = [stay(0, 10, 0), travel(11, 20, 15_000, 150_000, { speed: undefined }), stay(21, 30, 150_000)];
    expect(run([cafe, place('hotel', 150_000)], fixes).visits).toMatchObject([
      { leftAt: at(10) },
      { placeId: 'hotel' },
    ]);
  });
});

describe('overlapping places', () => {
  const campus = place('campus', 300, { radius: 800 });

  it('carries a large visit through a stop at a small place', () => {
    const result = run([campus, cafe], [stay(0, 10, 400), stay(11, 30, 0), stay(31, 60, 400)]);
    expect(result.arrivals).toEqual(['campus@0', 'cafe@11']);
    expect(result.departures.map(({ placeId }) => placeId)).toEqual(['cafe']);
  });

  it('does not count time at the small place towards the large one', () => {
    const fixes = [stay(0, 1, 400), stay(2, 30, 0)];
    expect(run([campus, cafe], [...fixes, stay(31, 32, 400), travel(33, 40, 1500, 6000)]).arrivals).toEqual(['cafe@2']);
    const longer = run([campus, cafe], [...fixes, stay(31, 40, 400)]);
    expect(longer.visits[1]).toMatchObject({ placeId: 'campus', dwellEndedAt: at(35) });
  });

  it('checks in once when drifting between two places of one size', () => {
    const fixes = [stay(0, 20, 20), stay(21, 60, 40), stay(61, 90, 20)];
    expect(run([cafe, place('baker', 60)], fixes).arrivals).toEqual(['cafe@0']);
  });

  it('checks in next door after a short walk', () => {
    const shops = [place('cafe', 0, { radius: 30 }), place('baker', 70, { radius: 30 })];
    expect(run(shops, [stay(0, 20, 0), stay(21, 40, 70)]).arrivals).toEqual(['cafe@0', 'baker@21']);
  });
});

describe("the user's rules", () => {
  const twice = [stay(0, 10, 0), stay(12, 28, 1500), stay(30, 120, 0)];

  it('lets no visit that began within the cooldown check in later', () => {
    expect(run([{ ...cafe, cooldown: 3600 }], twice).arrivals).toEqual(['cafe@0']);
    expect(run([{ ...cafe, cooldown: 1800 }], twice).arrivals).toEqual(['cafe@0', 'cafe@30']);
  });

  it('remembers a cooldown of a week', () => {
    const days = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((day) => [
      stay(day * 1440, day * 1440 + 10, 0),
      stay(day * 1440 + 20, day * 1440 + 30, 900),
    ]);
    const { arrivals } = run([{ ...cafe, cooldown: 7 * 86_400 }, place('home', 900)], days);
    expect(arrivals.filter((arrival) => arrival.startsWith('cafe'))).toEqual(['cafe@0', 'cafe@10080']);
  });

  it.each([
    ['ask', 'ask'],
    ['log', 'log'],
  ])('follows the mode %s', (mode, action) => {
    expect(run([{ ...cafe, mode }], stay(0, 10, 0)).visits).toMatchObject([{ action }]);
  });

  it('only logs a visit in a recording pause, also when it is uploaded afterwards', () => {
    const pauses = [{ from: at(-5), to: at(3), record: true }];
    expect(run([cafe], stay(0, 30, 0), pauses).visits).toMatchObject([{ action: 'log' }]);
    expect(run([cafe], uploaded(90, stay(0, 30, 0).reverse()), pauses).visits).toMatchObject([{ action: 'log' }]);
  });

  it('delivers nothing when a pause begins while the timer runs', () => {
    expect(run([cafe], [walkIn, fix(0, -80)], [{ from: at(2), to: null, record: false }]).arrivals).toEqual([]);
  });

  it('keeps nothing of a pause without recording', () => {
    const result = run(
      [cafe],
      [fix(-10, 3000), stay(0, 30, 0), fix(70, 3000)],
      [{ from: at(-5), to: at(60), record: false }],
    );
    expect(result.decisions.map((decision) => minuteOf(decision.fix.time))).toEqual([-10, 70]);
  });
});

describe('a place that changes in mid-visit', () => {
  const change = (minutes, places) => {
    const live = session([cafe]);
    live.feed(stay(0, minutes, 0));
    live.simulation.rules = makeRules(places, []);
    return live;
  };

  it.each([
    ['deleted', []],
    ['made private', [{ ...cafe, mode: 'private' }]],
    ['moved', [place('cafe', 2000)]],
  ])('ends its visit and its dwell when %s', (_, places) => {
    expect(change(3, places).finish().arrivals).toEqual([]);
    const live = change(10, places);
    live.feed(stay(11, 20, 0));
    expect(live.finish().visits).toMatchObject([{ leftAt: at(10) }]);
  });

  it('uses a new dwell, and never checks in twice', () => {
    expect(decidedMinutes(change(3, [{ ...cafe, dwell: 900 }]).finish())).toEqual([15]);
    const live = change(10, [{ ...cafe, dwell: 60, radius: 300 }]);
    live.feed(stay(11, 30, 0));
    expect(live.finish().arrivals).toEqual(['cafe@0']);
  });
});

describe('wakes', () => {
  it('does nothing on one that is early or repeated', () => {
    const rules = makeRules([cafe], []);
    const { state, wakeAt } = decide(initialState(), rules, { kind: 'fix', fix: fix(0, 0) });
    const early = decide(state, rules, { kind: 'wake', at: wakeAt - 1 });
    expect(early).toEqual({ state, decisions: [], wakeAt });
    expect(early.state).toBe(state);
    const due = decide(state, rules, { kind: 'wake', at: wakeAt });
    expect(due.decisions).toMatchObject([{ kind: 'arrival' }]);
    expect(decide(due.state, rules, { kind: 'wake', at: wakeAt }).state).toBe(due.state);
  });

  it('marks the visit late when one comes hours overdue', () => {
    const rules = makeRules([cafe], []);
    const { state } = decide(initialState(), rules, { kind: 'fix', fix: fix(0, 0) });
    expect(decide(state, rules, { kind: 'wake', at: at(180) }).decisions).toMatchObject([{ visit: { late: true } }]);
  });
});
