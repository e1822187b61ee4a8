import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, narrowed, newCursor, rangeToRead, withPause } from './cursor.ts';

const START = Date.UTC(2026, 2, 4, 9, 2);

/** Polls at each of `times`, a server that holds `[measured, uploaded]` pairs. Gives the times passed on, in order. */
function pollAt(times, uploads, mostInAReply = Number.POSITIVE_INFINITY, pauses = []) {
  let cursor = pauses.map(([from, to]) => ({ from: START + from, to: START + to })).reduce(withPause, newCursor(START));
  return times.flatMap((offset) => {
    const now = START + offset;
    const { from, to } = rangeToRead(cursor, now);
    const answer = uploads
      .filter(([measured, uploaded]) => uploaded <= offset && START + measured >= from && START + measured <= to)
      .map(([measured]) => ({ time: START + measured, lat: 1, lon: 1 }));
    const step =
      answer.length > mostInAReply ? { cursor: narrowed(cursor, now), fresh: [] } : advance(cursor, answer, now);
    cursor = step.cursor;
    expect(Object.keys(cursor.counts).length).toBeLessThan(600);
    return step.fresh.map(({ time }) => time - START);
  });
}

const minutes = (from, to) => Array.from({ length: to - from }, (_, n) => (from + n) * MINUTE);
const live = (times) => times.map((time) => [time, time]);

test('fixes that come in order are passed on exactly once', () => {
  expect(pollAt(minutes(0, 400), live(minutes(0, 400)))).toEqual(minutes(0, 400));
});

test('it catches up after downtime, and after a phone has been offline', () => {
  expect(pollAt([0, 2 * DAY], live(minutes(0, 2880)))).toEqual(minutes(0, 2880));
  expect(
    pollAt(
      minutes(0, 700),
      minutes(0, 600).map((time) => [time, 650 * MINUTE]),
    ),
  ).toEqual(minutes(0, 600));
});

test('a long gap that is filled in after the newest fix is found', () => {
  const backlog = minutes(1, 600).map((time) => [time, 612 * MINUTE]);
  const passed = pollAt(minutes(0, 660), [...live([0, ...minutes(600, 660)]), ...backlog]);
  expect(new Set(passed)).toEqual(new Set(minutes(0, 660)));
});

test('a range too large for one reply is read in parts, across an empty stretch', () => {
  const times = minutes(2000, 2880);
  expect(pollAt(minutes(2880, 2940), live(times), 150)).toEqual(times);
});

test('pauses are left out, and what came before and between them is not', () => {
  const pauses = [
    [400 * MINUTE, 500 * MINUTE],
    [520 * MINUTE, 600 * MINUTE],
  ];
  const passed = pollAt(minutes(600, 700), live(minutes(0, 700)), 150, pauses);
  expect(passed).toEqual([...minutes(0, 400), ...minutes(500, 520), ...minutes(600, 700)]);
});

test('a fix dated in the future does not move the cursor', () => {
  expect(pollAt(minutes(0, 10), [[2 * HOUR, 0], ...live(minutes(0, 10))])).toEqual(minutes(0, 10));
});

test('no upload that is up to 100 minutes late is missed', () => {
  const upload = fc.tuple(fc.nat(300), fc.nat(100)).map(([at, late]) => [at * MINUTE, (at + late) * MINUTE]);
  const property = fc.property(fc.array(upload, { maxLength: 80 }), (uploads) => {
    expect(new Set(pollAt(minutes(0, 420), uploads))).toEqual(new Set(uploads.map(([measured]) => measured)));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
