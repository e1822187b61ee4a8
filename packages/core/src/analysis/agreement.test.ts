import fc from 'fast-check';
import { expect, it } from 'vitest';
import { at, minuteOf, place, polygonPlace, stay, travel } from '../../test/journey.ts';
import { decide, initialState } from '../detection/decide.ts';
import { applyEdit, manualCheckin } from '../detection/edits.ts';
import { makeRules } from '../detection/rules.ts';
import { formatDuration } from '../detection/wording.ts';
import { isWithin, MINUTE } from '../time/time.ts';
import { backTest } from './back-test.ts';
import { reviewHistory, reviewMiss, withChange } from './review.ts';
import { runToEnd } from './steps.ts';
import { whereabouts } from './whereabouts.ts';
import { whyNot } from './why-not.ts';

const SQUARE = [
  [-100, -100],
  [100, -100],
  [100, 100],
  [-100, 100],
];
const NEIGHBOURS = [[], [], [place('baker', 170, { radius: 30 })], [place('campus', 0, { radius: 600 })]];

const outing = fc.record({
  east: fc.constantFrom(0, 0, 135, 135, 170, 400),
  minutes: fc.constantFrom(1, 4, 8, 14, 30),
  accuracy: fc.constantFrom(10, 10, 10, 180),
  awayMinutes: fc.constantFrom(15, 40, 200),
  isPaused: fc.constantFrom(false, false, false, false, false, true),
  byHand: fc.constantFrom(null, null, null, null, 'on arrival', 'later'),
  isUndone: fc.constantFrom(false, false, true),
});

/** Outings to or near a cafe, each from far away and back. */
const DAYS = fc
  .sample(
    fc.record({
      shape: fc.constantFrom(place('cafe'), polygonPlace('cafe', [SQUARE])),
      fields: fc.record({
        dwell: fc.constantFrom(0, 300, 600),
        cooldown: fc.constantFrom(0, 3600, 86_400),
        mode: fc.constantFrom('auto', 'ask', 'log'),
        hours: fc.constantFrom(undefined, [{ days: ['mon'], from: '13:00', to: '16:00' }]),
      }),
      others: fc.constantFrom(...NEIGHBOURS),
      outings: fc.array(outing, { minLength: 2, maxLength: 5 }),
    }),
    { seed: 20_250_602, numRuns: 150 },
  )
  .map(({ shape, fields, others, outings }) => {
    let minute = 0;
    const timed = outings.map((one) => {
      const [start, arrival] = [minute, minute + 5];
      const leaving = arrival + one.minutes;
      minute = leaving + 5 + one.awayMinutes;
      const fixes = [
        ...travel(start, arrival - 1, 4000, 900),
        ...stay(arrival, leaving, one.east, { accuracy: one.accuracy }),
        ...travel(leaving + 1, leaving + 4, 900, 4000),
        ...stay(leaving + 5, minute - 1, 4000, { every: 5 }),
      ];
      return { ...one, fixes, from: at(start), to: at(minute), arrivedAt: at(arrival) };
    });
    const pauses = timed.filter(({ isPaused }) => isPaused).map(({ from, to }) => ({ from, to, record: true }));
    const cafe = { ...shape, ...fields };
    return { cafe, outings: timed, end: at(minute), rulesWith: (own) => makeRules([own, ...others], pauses) };
  });

/** Lives the day through `decide` alone, and keeps the record that a server would. */
function live(day, { now = day.end, cafeDuring = () => day.cafe } = {}) {
  const record = { fixes: [], until: now, visits: [], undone: [] };
  const [arrivals, nearMisses] = [[], []];
  let [state, wakeAt, rules] = [initialState(), null];

  function step(input, time) {
    const outcome = decide(state, rules, input);
    ({ state, wakeAt } = outcome);
    for (const { kind, fix, visit, nearMiss, visitId, leftAt } of outcome.decisions) {
      if (kind === 'keep') record.fixes.push(fix);
      if (kind === 'near-miss' && nearMiss.placeId === 'cafe') nearMisses.push(nearMiss);
      if (kind === 'departure') Object.assign(record.visits.find(({ id }) => id === visitId) ?? {}, { to: leftAt });
      if (kind !== 'arrival') continue;
      const coolsUntil = rules.paused.some((pause) => isWithin(visit.arrivedAt, pause)) ? 0 : Infinity;
      record.visits.push({ ...visit, from: visit.arrivedAt, to: now, isDetected: true, madeAt: time, coolsUntil });
      if (visit.placeId === 'cafe') arrivals.push(visit);
    }
  }
  function wakeUntil(time) {
    while (wakeAt !== null && wakeAt <= time) step({ kind: 'wake', at: wakeAt }, wakeAt);
  }
  function checkInByHand(from, madeAt) {
    const times = { placeId: 'cafe', arrivedAt: from, leftAt: from + MINUTE };
    state = applyEdit(state, rules, manualCheckin('by-hand', times));
    const visit = { ...times, from, to: times.leftAt, action: 'check-in', isDetected: false, madeAt };
    record.visits.push({ ...visit, coolsUntil: Infinity });
  }
  function undo(visit) {
    state = applyEdit(state, rules, { kind: 'revised', before: { ...visit, leftAt: visit.to } });
    record.visits.splice(record.visits.indexOf(visit), 1);
    record.undone.push({ from: visit.from, to: visit.to });
  }

  for (const one of day.outings) {
    rules = day.rulesWith(cafeDuring(one));
    for (const fix of one.fixes.filter(({ time }) => time <= now)) {
      wakeUntil(fix.time - 1);
      step({ kind: 'fix', fix }, fix.time);
      if (one.byHand === 'on arrival' && fix.time === one.arrivedAt - MINUTE)
        checkInByHand(one.arrivedAt, fix.time + 1);
    }
    wakeUntil(Math.min(now, one.to - 1));
    if (one.to > now) break;
    const made = record.visits.find(({ placeId, from }) => placeId === 'cafe' && isWithin(from, one));
    if (one.isUndone && made?.isDetected) undo(made);
    if (one.byHand === 'later') checkInByHand(one.to - 2 * MINUTE, one.to - 1);
  }
  return { record, arrivals, nearMisses, dwell: whereabouts(state, rules).dwell };
}

function ask(day, range, { record, dwell }) {
  return runToEnd(whyNot(day.rulesWith(day.cafe), { place: day.cafe, range, now: record.until, dwell }, record));
}

/** As the list of near misses does it, on the fixes around the stay alone. */
function review(day, cafe, miss, record) {
  const range = reviewHistory(cafe, miss);
  const fixes = record.fixes.filter(({ time }) => isWithin(time, range));
  const evidence = { ...record, fixes, until: Math.min(range.to, record.until) };
  return runToEnd(reviewMiss(day.rulesWith(cafe), cafe, miss, evidence));
}

/** Whether the live decision would have caught the stay, had the cafe been like this from that outing on. */
function isCaughtLive(day, cafe, miss) {
  const missed = day.outings.find((one) => isWithin(miss.from, one));
  const { arrivals, nearMisses } = live(day, { cafeDuring: (one) => (one === missed ? cafe : day.cafe) });
  const isPaused = nearMisses.some(({ reason, from }) => reason === 'paused' && isWithin(from, missed));
  return !isPaused && arrivals.some(({ arrivedAt }) => isWithin(arrivedAt, missed));
}

it('why-not finds the visits and near misses that the live decision made, on any outing or the whole day', () => {
  const seen = new Set();
  for (const [index, day] of DAYS.entries()) {
    const lived = live(day);
    for (const { from, to } of [...day.outings, { from: at(0), to: day.end }]) {
      const { visits, nearMisses, sentences } = ask(day, { from, to }, lived);
      const isStanding = ({ id }) => lived.record.visits.some((visit) => visit.id === id);
      expect(
        [
          visits.map(({ id, action, fate }) => [id, action, fate]),
          nearMisses.map((miss) => [miss.reason, minuteOf(miss.from)]),
        ],
        `day ${index}`,
      ).toEqual([
        lived.arrivals
          .filter(({ arrivedAt }) => isWithin(arrivedAt, { from, to }))
          .map((visit) => [visit.id, visit.action, isStanding(visit) ? 'recorded' : 'undone']),
        lived.nearMisses
          .filter((miss) => isWithin(miss.from, { from, to }))
          .map((miss) => [miss.reason, minuteOf(miss.from)]),
      ]);
      expect(sentences.join(' ')).not.toMatch(/device|counting/);
      for (const { fate, reason } of [...visits, ...nearMisses]) seen.add(fate ?? reason);
    }
  }
  expect([...seen].sort().join(' ')).toBe('cooldown hours outside paused recorded too-coarse too-short undone');
});

it('why-not says how long a dwell has left, and the live decision ends it then', () => {
  let checked = 0;
  for (const day of DAYS) {
    const ends = live(day).arrivals;
    for (const one of day.outings) {
      const now = one.arrivedAt + 3.5 * MINUTE;
      const lived = live(day, { now });
      if (lived.dwell?.placeId !== 'cafe') continue;
      const { sentences, nearMisses } = ask(day, one, lived);
      expect(sentences.at(-1)).toContain('still counting');
      expect([nearMisses, sentences.filter((sentence) => sentence.includes('passing by'))]).toEqual([[], []]);
      const visit = ends.find(({ arrivedAt }) => isWithin(arrivedAt, one));
      if (!visit) continue;
      expect(sentences.at(-1)).toContain(`: ${formatDuration(visit.dwellEndedAt - now)} left`);
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(10);
});

it('each offered change makes the live decision catch the stay, and settles its near miss', () => {
  const causeCounts = [];
  for (const [index, day] of DAYS.entries()) {
    const lived = live(day);
    const asked = ask(day, { from: at(0), to: day.end }, lived).nearMisses;
    for (const [n, miss] of lived.nearMisses.entries()) {
      const { change, applied, reasons } = review(day, day.cafe, miss, lived.record);
      expect([applied, asked[n].change], `day ${index}`).toEqual([false, change]);
      // The decision's own suggestion is withheld or added to only where it would not have been enough.
      if (miss.change && (!change || reasons.length > 1)) {
        expect(isCaughtLive(day, withChange(day.cafe, miss.change), miss), `day ${index}`).toBe(false);
      }
      causeCounts.push(change ? reasons.length : 0);
      if (!change) continue;
      const changed = withChange(day.cafe, change);
      expect(isCaughtLive(day, changed, miss), `day ${index}`).toBe(true);
      expect(review(day, changed, miss, lived.record).applied).toBe(true);
    }
  }
  for (const causes of [0, 1, 2]) expect(causeCounts.filter((count) => count === causes).length).toBeGreaterThan(10);
});

it('a back-test that changes nothing says that what happened would have', () => {
  const listed = (outcomes) => outcomes.map(({ placeId, action }) => `${placeId} ${action}`).sort();
  for (const [index, day] of DAYS.entries()) {
    const rules = day.rulesWith(day.cafe);
    const result = runToEnd(backTest(rules, rules, live(day).record, { from: at(0), to: day.end }));
    expect([listed(result.wouldHave), result.gained, result.lost], `day ${index}`).toEqual([
      listed(result.happened),
      [],
      [],
    ]);
  }
});
