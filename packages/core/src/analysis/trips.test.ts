import { expect, test } from 'vitest';
import { at, fix, inOrder, minuteOf, stay, travel } from '../../test/journey.ts';
import { markerOf } from '../detection/privacy.ts';
import { startOfDay } from '../time/time.ts';
import { followedPath } from './path.ts';
import { runToEnd } from './steps.ts';
import { tripsAndGaps } from './trips.ts';

const range = (from, to) => ({ from: at(from), to: at(to) });
const halt = (from, to, east) => ({ ...fix(from, east), ...range(from, to) });
const span = ({ from, to }) => `${minuteOf(from)}-${minuteOf(to)}`;

function divide(halts, fixes, within = range(0, 60), offRecord = []) {
  const { trips, gaps } = tripsAndGaps(within, halts, runToEnd(followedPath(inOrder(fixes))), offRecord);
  return { trips: trips.map((trip) => `${span(trip)}: ${(trip.metres / 1000).toFixed(1)} km`), gaps: gaps.map(span) };
}

const halts = [halt(0, 20, 0), halt(30, 60, 6000)];
const drive = [stay(0, 19, 0), travel(20, 30, 0, 6000), stay(31, 60, 6000)];
const direct = { trips: ['20-30: 6.0 km'], gaps: [] };

test('a trip follows the fixes, round a detour', () => {
  const detour = [stay(0, 19, 0), travel(20, 28, 0, 7200), fix(29, 6600), stay(30, 60, 6000)];
  expect(divide(halts, detour).trips).toEqual(['20-30: 8.4 km']);
});

test('jitter, outliers and a device left at home add no distance', () => {
  const jittery = stay(20, 50, 0, { every: 1 / 60 }).map((_, n) => fix(20 + n / 60, n, { north: n % 2 ? 8 : -8 }));
  expect(divide([halt(0, 20, 0), halt(50, 60, 1800)], [jittery]).trips).toEqual([
    expect.stringMatching(/^20-50: 1\.[89] km/),
  ]);
  expect(divide(halts, [...drive, fix(25.5, 3300, { north: 1500 }), fix(27.5, 90_000)])).toEqual(direct);
  expect(divide(halts, [...drive, stay(-0.5, 60, 10, { device: 'tablet' })])).toEqual(direct);
});

test('with no fixes, a short way is a straight line and a long silence is a gap', () => {
  expect(divide(halts, [])).toEqual(direct);
  const apart = [halt(0, 20, 0), halt(200, 240, 6000)];
  expect(divide(apart, [], range(0, 300))).toEqual({ trips: [], gaps: ['20-200', '240-300'] });
});

test('a flight is a trip, and its days add up to it', () => {
  const airports = [halt(0, 20, 0), halt(140, 200, 200_000)];
  expect(divide(airports, [], range(0, 50)).trips).toEqual(['20-50: 50.0 km']);
  expect(divide(airports, [], range(50, 200)).trips).toEqual(['50-140: 150.0 km']);
});

test('no trip passes through private or erased time', () => {
  const isCut = ({ time }) => time > at(22) && time < at(28);
  const cut = { trips: ['20-22: 1.2 km', '28-30: 1.2 km'], gaps: ['22-28'] };
  expect(
    divide(
      halts,
      drive.flat().map((one) => (isCut(one) ? markerOf(one) : one)),
    ),
  ).toEqual(cut);
  expect(
    divide(
      halts,
      drive.flat().filter((one) => !isCut(one)),
      undefined,
      [range(22.5, 27.5)],
    ),
  ).toEqual(cut);
});

test.each([
  ['2026-03-04', 'Asia/Kathmandu', '2026-03-03T18:15:00Z'],
  ['2026-03-04', 'Pacific/Kiritimati', '2026-03-03T10:00:00Z'],
  ['2018-11-04', 'America/Sao_Paulo', '2018-11-04T03:00:00Z'],
])('%s begins in %s at %s', (date, zone, start) => {
  expect(startOfDay(Date.parse(date), zone)).toBe(Date.parse(start));
});
