import { expect, test } from 'vitest';
import { formatEstimated, formatHours, formatHoursAndMinutes } from './hours.ts';

test.each([
  [0, '0 min', '0:00'],
  [20, 'under 1 min', '0:00'],
  [3590, '1 h', '1:00'],
  [37.5 * 3600, '37 h 30 min', '37:30'],
  [160.75 * 3600, '161 h', '160:45'],
])('a total of %d s reads "%s", and "%s" on a timesheet', (seconds, words, figures) => {
  expect([formatHours(seconds), formatHoursAndMinutes(seconds)]).toEqual([words, figures]);
});

test('a total says how much of it is estimated', () => {
  expect([0, 10, 1800, 3600].map((estimated) => formatEstimated({ seconds: 3600, estimated }))).toEqual([
    'none estimated',
    'under 1 min estimated',
    '30 min estimated',
    'all estimated',
  ]);
});
