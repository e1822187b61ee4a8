import { expect, it } from 'vitest';
import { isWithinHours } from './hours.ts';

const window = (day, from, to) => [{ days: [day], from, to }];

it.each([
  ["in the place's zone", window('tue', '08:00', '09:00'), '2025-06-02T23:30:00Z', 'Asia/Tokyo', true],
  ['at opening', window('mon', '09:00', '17:00'), '2025-06-02T09:00:00Z', 'UTC', true],
  ['at closing', window('mon', '09:00', '17:00'), '2025-06-02T17:00:00Z', 'UTC', false],
  ['after midnight', window('fri', '22:00', '02:00'), '2025-06-07T01:59:00Z', 'UTC', true],
  ['in the small hours of the opening day', window('fri', '22:00', '02:00'), '2025-06-06T01:00:00Z', 'UTC', false],
  ['from Sunday into Monday', window('sun', '22:00', '02:00'), '2025-06-02T00:00:00Z', 'UTC', true],
  ['all day', window('mon', '00:00', '00:00'), '2025-06-02T23:59:00Z', 'UTC', true],
  ['before the clocks go forward', window('sat', '22:00', '03:00'), '2025-03-30T00:59:00Z', 'Europe/Berlin', true],
  ['once they have', window('sat', '22:00', '03:00'), '2025-03-30T01:00:00Z', 'Europe/Berlin', false],
  ['in the hour that comes twice', window('sun', '02:00', '03:00'), '2025-10-26T00:30:00Z', 'Europe/Berlin', true],
  ['and in its repeat', window('sun', '02:00', '03:00'), '2025-10-26T01:30:00Z', 'Europe/Berlin', true],
])('reads hours %s', (_, hours, time, timeZone, expected) => {
  expect(isWithinHours(hours, Date.parse(time), timeZone)).toBe(expected);
});
