import { expect, test } from 'vitest';
import { CollectorUptime } from './collector-uptime.ts';

const timer = { setAt: 100_000, wakeAt: 400_000 };
const heard = (...spans) =>
  new CollectorUptime(
    60_000,
    spans.map(([upSince, seenAt]) => ({ upSince, seenAt })),
  );

test('a timer fires once a collector has listened through the whole silence', () => {
  expect(heard([0, 399_000]).mayFire(timer)).toBe(false);
  expect(heard([0, 400_000]).mayFire(timer)).toBe(true);
  expect(heard().mayFire(timer)).toBe(false);
});

test('after downtime it waits for the grace', () => {
  expect(heard([0, 200_000], [500_000, 559_000]).mayFire(timer)).toBe(false);
  expect(heard([0, 200_000], [500_000, 560_000]).mayFire(timer)).toBe(true);
});

test('one collector restarting is no downtime while another listens', () => {
  expect(heard([0, 401_000], [390_000, 401_000]).mayFire(timer)).toBe(true);
});

test('an overdue timer comes before a later fix, unless that fix was held up by our downtime', () => {
  expect(heard([0, 398_000]).precedes(timer, 400_500)).toBe(true);
  expect(heard([0, 398_000]).precedes(timer, 399_000)).toBe(false);
  expect(heard([0, 200_000], [500_000, 900_000]).precedes(timer, 505_000)).toBe(false);
  expect(heard([0, 200_000], [500_000, 900_000]).precedes(timer, 600_000)).toBe(true);
});
