import { describe, expect, it } from 'vitest';
import { ALWAYS, at, evidenceOf, fix, place, polygonPlace, run, stay, travel } from '../../test/journey.ts';
import { backTest } from '../analysis/back-test.ts';
import { runToEnd } from '../analysis/steps.ts';
import { suggestPlaces } from '../analysis/suggest.ts';
import { whyNot } from '../analysis/why-not.ts';
import { makeRules } from './rules.ts';

const cafe = place('cafe', 0, { radius: 75 });
const square = (half) => [
  [-half, -half],
  [half, -half],
  [half, half],
  [-half, half],
];
const leave = (minute) => travel(minute, minute + 8, 900, 7000);
const outside = [...stay(0, 42, 105.5), ...leave(43)];

describe('near misses', () => {
  it.each([
    ['outside', cafe, outside, 'Stayed 42 min, 31 m outside; a radius of 125 m would have matched.'],
    ['outside', polygonPlace('cafe', [square(75)]), outside, /an outline reaching 46 m further/],
    ['outside', polygonPlace('cafe', [square(75).reverse()]), outside, /31 m outside/],
    [
      'outside',
      polygonPlace('cafe', [square(75)]),
      [...stay(0, 42, 100, { north: -100 }), ...leave(43)],
      /36 m outside/,
    ],
    ['outside', polygonPlace('cafe', [square(300), square(40)]), [...stay(0, 42, 0), ...leave(43)], /outside/],
    [
      'too-short',
      { ...cafe, dwell: 1200 },
      [...stay(0, 12, 0), ...leave(13)],
      'Stayed 12 min of the 20 min needed; a dwell of 12 min would have matched.',
    ],
    [
      'too-coarse',
      cafe,
      [...stay(0, 30, 20, { accuracy: 180 }), ...leave(31)],
      /no fix was better than 180 m; a radius of 2\d\d m/,
    ],
    [
      'cooldown',
      { ...cafe, cooldown: 3600 },
      [...stay(-40, -30, 0), ...leave(-29), ...stay(0, 30, 0)],
      /40 min after the last check-in here, within the cooldown of 1 h/,
    ],
    [
      'hours',
      { ...cafe, hours: [{ days: ['mon'], from: '12:00', to: '14:00' }] },
      stay(0, 30, 0),
      /Mon 11:00.*adding 11:00 to 12:00/,
    ],
    [
      'hours',
      { ...cafe, hours: [{ days: ['sun'], from: '12:00', to: '14:00' }] },
      stay(0, 30, 0),
      /adding 11:00 to 12:00/,
    ],
  ])('explains a stay missed as %s, with a change that catches it (%#)', (reason, missed, fixes, sentence) => {
    const { nearMisses, kept } = run([missed], fixes);
    expect(nearMisses).toMatchObject([{ reason, placeId: 'cafe', from: at(0) }]);
    expect(nearMisses[0].sentence).toMatch(sentence);
    const result = runToEnd(
      backTest(
        makeRules([missed], []),
        makeRules([{ ...missed, ...nearMisses[0].change }], []),
        evidenceOf(kept),
        ALWAYS,
      ),
    );
    expect(result).toMatchObject({ gained: [{ arrivedAt: at(0) }], lost: [] });
  });

  it('offers no change for a pause, or for fixes too coarse for any place', () => {
    const paused = run([cafe], stay(0, 30, 0), [{ from: at(-1), to: null, record: true }]);
    expect(paused.nearMisses).toMatchObject([{ reason: 'paused', change: null }]);
    expect(run([cafe], stay(0, 30, 0, { accuracy: 2000 })).nearMisses).toMatchObject([
      { reason: 'too-coarse', change: null },
    ]);
  });

  it('makes one of a stay with strays and a sleep in it', () => {
    const fixes = [stay(0, 20, 110), fix(21, 600), stay(22, 30, 130), stay(200, 210, 110), leave(211)];
    expect(run([cafe], fixes).nearMisses).toMatchObject([{ from: at(0), to: at(210) }]);
  });

  it.each([
    ['walking past', [travel(0, 15, -600, 600, { north: 90 })]],
    ['walking through', [travel(0, 15, -600, 600)]],
    ['a red light', [travel(-3, -1, -2400, -800), stay(0, 2, 0, { every: 0.1 }), leave(3)]],
    [
      'a pause before a long ride seen only by masts',
      [fix(0, 130, { speed: 0 }), fix(15, 20_000, { accuracy: 900 }), fix(600, 900)],
    ],
    ['a stay well away', [stay(0, 60, 250)]],
    ['a stay at the place next door', [stay(0, 60, 130, { north: 30 })], [place('baker', 150, { radius: 50 })]],
  ])('makes none of %s', (_, fixes, others = []) => {
    expect(run([cafe, ...others], fixes).nearMisses).toEqual([]);
  });
});

describe('a back-test', () => {
  it('shows what a new place takes from the one around it, from history in any order', () => {
    const campus = place('campus', 0, { radius: 600 });
    const history = [...stay(0, 30, 0), ...leave(31), ...stay(100, 130, 400)];
    const result = runToEnd(
      backTest(
        makeRules([campus], []),
        makeRules([campus, cafe], []),
        evidenceOf([...history, ...history].reverse()),
        ALWAYS,
      ),
    );
    expect(result).toMatchObject({
      gained: [{ placeId: 'cafe', arrivedAt: at(0), leftAt: at(30) }],
      lost: [{ placeId: 'campus', arrivedAt: at(0) }],
      unchanged: [{ placeId: 'campus', arrivedAt: at(100) }],
    });
  });
});

describe('why not', () => {
  const campus = place('campus', 0, { radius: 600 });
  const flat = place('flat', 0, { mode: 'private' });
  const ask = (places, history) =>
    runToEnd(
      whyNot(
        makeRules(places, []),
        { place: places[0], range: { from: at(0), to: at(60) }, now: Infinity, dwell: null },
        evidenceOf(history),
      ),
    ).sentences.join(' ');

  it.each([
    [[cafe], [], /^No fixes arrived/],
    [[cafe], outside, /52 fixes arrived.*nearest, on Mon 11:00, was 3\d m outside.*a radius of 125 m/],
    [[cafe], travel(0, 15, -600, 600), /2 fixes lay inside.*longest silence lasted 45 min.*passing by/],
    [[cafe], stay(0, 59, 0), /began on Mon 11:00 meets this place's rules, and checks in/],
    [[cafe], [fix(5, 0, { accuracy: 900 })], /only accurate to 900 m/],
    [[campus, cafe], stay(0, 59, 0), /counted towards cafe/],
    [
      [cafe, campus],
      [...stay(0, 20, 300), ...travel(21, 27, 240, -240), ...stay(28, 59, -300)],
      /needed, so it counts as passing by/,
    ],
    [[cafe, flat], stay(0, 59, 0), /^60 fixes arrived\. 60 fixes fell in or about a private place[^.]*\.$/],
    [[flat], stay(0, 59, 0), /^This place is private[^.]*\.$/],
  ])('says what was seen and decided (%#)', (places, history, expected) => {
    expect(ask(places, history)).toMatch(expected);
  });
});

describe('suggestions', () => {
  const days = [0, 1440, 2880].flatMap((day, n) => [
    stay(day, day + 30, 2000 + 20 * n),
    stay(day + 40, day + 60, 0),
    stay(day + 70, day + 90, 4000 + 1000 * n),
    travel(day + 91, day + 100, 9000, 16_000),
  ]);
  const { stays } = run([cafe], days);

  it('names the spot with no place that is stayed at again and again', () => {
    const { lat, lon } = place('', 2020);
    expect(runToEnd(suggestPlaces([...stays, ...stays], [cafe]))).toMatchObject([
      { lat: expect.closeTo(lat, 4), lon: expect.closeTo(lon, 4), stays: 3, totalSeconds: 5400, radius: 75 },
    ]);
  });

  it('drops it once a place covers it, or a private one is beside it', () => {
    expect(runToEnd(suggestPlaces(stays, [place('gym', 2020)]))).toEqual([]);
    expect(runToEnd(suggestPlaces(stays, [place('flat', 2100, { radius: 30, mode: 'private' })]))).toEqual([]);
  });
});
