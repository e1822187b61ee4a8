import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { expect, it } from 'vitest';
import { advanceClock } from './expiry-clock.ts';

const START = Date.parse('2026-03-01T00:00:00Z');
const started = { trusted: START, readAt: START };

/** Runs for `minutes` on a system clock that starts at `from`, with `copies` processes that each read it once a minute. */
function runFrom(record, from, minutes, copies = 1) {
  let latest = advanceClock(record, from, 0);
  for (let n = 1; n <= minutes * copies; n++) latest = advanceClock(latest, from + (n * MINUTE) / copies, MINUTE);
  return latest;
}

it('follows a steady clock, a restart, and a clock that is set back', () => {
  expect(runFrom(started, START + 5 * MINUTE, 60).trusted).toBe(START + 65 * MINUTE);
  expect(runFrom(started, START - HOUR, 0).trusted).toBe(START - HOUR);
});

it.each([1, 3])('counts only the time that passes for a day after a jump, with %i copies running', (copies) => {
  const wrong = runFrom(started, START + 15 * DAY, 23 * 60, copies);
  expect(wrong.trusted).toBe(START + 23 * HOUR);
  expect(runFrom(wrong, START + 23 * HOUR, 1)).toEqual({
    trusted: START + 23 * HOUR + MINUTE,
    readAt: expect.any(Number),
  });
});

it('catches up after real downtime, also on a machine that runs for two hours a day', () => {
  expect(runFrom(started, START + 15 * DAY, 24 * 60).trusted).toBe(START + 16 * DAY);
  let record = started;
  for (let day = 1; day <= 100; day++) record = runFrom(record, START + day * DAY, 120);
  expect(record.trusted).toBeGreaterThan(START + 75 * DAY);
});
