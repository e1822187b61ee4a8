import { expect, test } from 'vitest';
import { formatDistance, formatDuration } from './amounts.ts';
import { formatRecent } from './recent.ts';
import { formatRelative, formatTime } from './time.ts';

test.each([
  [-3, '0 s'],
  [59.6, '1 min'],
  [270, '4 min 30 s'],
  [3599, '1 h'],
  [7500, '2 h 5 min'],
  [86_399, '1 d'],
])('%d seconds read as %s', (seconds, text) => expect(formatDuration(seconds)).toBe(text));

test('a distance that rounds to a kilometre is one', () => {
  expect([999.4, 999.6].map(formatDistance)).toEqual(['999 m', '1 km']);
});

test("a time is in the place's zone, which is named only when it is not the reader's", () => {
  const time = '2026-03-04T03:00:00Z';
  expect(formatTime(time, 'Asia/Kathmandu')).toMatch(/8.45.*5.45$/);
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  expect(formatTime(time, own)).toBe(new Date(time).toLocaleTimeString(undefined, { timeStyle: 'short' }));
});

test('relative times look both ways', () => {
  expect([-30, -180, 172_000].map((seconds) => formatRelative(seconds * 1000, 0))).toEqual([
    'just now',
    '3 minutes ago',
    'in 2 days',
  ]);
});

test.each([
  ['2026-03-30T00:10:00+02:00', '2026-03-30T00:30:00+02:00', 'Today'],
  ['2026-03-29T12:00:00+02:00', '2026-03-30T00:30:00+02:00', 'Yesterday'],
  ['2026-03-28T12:00:00+01:00', '2026-03-30T00:30:00+02:00', undefined],
  ['2026-10-24T12:00:00+02:00', '2026-10-25T23:30:00+01:00', 'Yesterday'],
])('as clocks change, %s seen at %s is %s', (time, now, day) => {
  expect(/^(Today|Yesterday)/.exec(formatRecent(time, 'Europe/Berlin', Date.parse(now)))?.[0]).toBe(day);
});
