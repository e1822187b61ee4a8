import { WEEKDAYS } from '@sojourn/core/geo';
import { isoTimeOrNull } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { deadlineAfter } from './schedule.ts';

const USUAL = { by: '09:00', days: WEEKDAYS, daysOff: [], timeZone: 'Europe/London' };
const off = (from, to = from) => ({ from, to });

test.each([
  ['later today', {}, '2026-03-04T08:59Z', '2026-03-04T09:00'],
  ['tomorrow, from the deadline itself', {}, '2026-03-04T09:00Z', '2026-03-05T09:00'],
  ['past the weekend and a change of clocks', { days: ['mon', 'fri'] }, '2026-03-27T10:00Z', '2026-03-30T08:00'],
  ['an hour on, for a skipped time', { by: '01:30' }, '2026-03-28T12:00Z', '2026-03-29T01:30'],
  ['the first of a repeated time', { by: '01:30' }, '2026-10-24T12:00Z', '2026-10-25T00:30'],
  ['never the second', { by: '01:30' }, '2026-10-25T00:30Z', '2026-10-26T01:30'],
  ['on the zone’s weekday', { days: ['mon'], timeZone: 'Pacific/Auckland' }, '2026-03-04T00:00Z', '2026-03-08T20:00'],
  ['after a skip', { skippedDate: '2026-03-04' }, '2026-03-04T08:00Z', '2026-03-05T09:00'],
  [
    'after days off that adjoin',
    { daysOff: [off('2026-03-11'), off('2026-03-01', '2026-03-10')] },
    '2026-03-04T08:00Z',
    '2026-03-12T09:00',
  ],
  ['none, with days off for good', { daysOff: [off('2026-01-01', '9999-12-31')] }, '2026-03-04T08:00Z', null],
])('the next deadline is %s', (_, change, time, deadline) => {
  expect(isoTimeOrNull(deadlineAfter({ ...USUAL, ...change }, Date.parse(time)))).toBe(
    deadline && `${deadline}:00.000Z`,
  );
});
