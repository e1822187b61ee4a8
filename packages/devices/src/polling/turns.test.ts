import { expect, test } from 'vitest';
import { bookTurns } from './turns.ts';

const QUOTA = { requests: 60, seconds: 60, spacingMs: 970 };
const IDLE = { nextSlotAt: 0, lineEndsAt: 0, urgentLineEndsAt: 0, blockedUntil: 0 };
const INTERVAL_MS = 60_000;

/** Four hours of sources that fall due an interval after each turn. Gives the polls of each in the last two. */
function pollsOf(urgencies) {
  const sources = urgencies.map((urgent) => ({ urgent, dueAt: 0, polls: 0 }));
  let state = IDLE;
  for (let now = 0; now < 14_400_000; now += 1000) {
    for (const source of sources.filter(({ dueAt }) => dueAt <= now)) {
      const [next, [turn]] = bookTurns(state, QUOTA, [source.urgent], now);
      state = next;
      source.dueAt = turn + INTERVAL_MS;
      if (turn >= 7_200_000 && turn < 14_400_000) source.polls++;
    }
  }
  return sources.map(({ polls }) => polls);
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

test.each([false, true])('equals share the whole quota equally (urgent: %s)', (urgent) => {
  const polls = pollsOf(Array(300).fill(urgent));
  expect(sum(polls) / 7200).toBeCloseTo(1, 1);
  expect(Math.max(...polls) - Math.min(...polls)).toBeLessThanOrEqual(2);
});

test('a few urgent sources keep their interval', () => {
  const polls = pollsOf(Array.from({ length: 300 }, (_, n) => n < 20));
  expect(Math.min(...polls.slice(0, 20))).toBeGreaterThan(115);
  expect(sum(polls) / 7200).toBeCloseTo(1, 1);
});

test('many urgent sources leave the others a quarter', () => {
  const polls = pollsOf(Array.from({ length: 300 }, (_, n) => n < 150));
  expect(sum(polls.slice(150)) / 7200).toBeGreaterThan(0.23);
  expect(Math.min(...polls.slice(150))).toBeGreaterThan(10);
});

test('no turn falls in a block', () => {
  expect(bookTurns({ ...IDLE, blockedUntil: 9000 }, QUOTA, [true, false], 0)[1]).toEqual([9000, 10_000]);
});
