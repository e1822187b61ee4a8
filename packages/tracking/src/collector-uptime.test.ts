import { expect, test } from 'vitest';
import { CollectorUptime } from './collector-uptime.ts';

const timer = { setAt: 100_000, wakeAt: 400_000 };
const heard = (...spans) =>
  new CollectorUptime(
    60_000,
    spans.map(([upSince, seenAt]) => ({ upSince, seenAt })),
  );

test('a timer fires once a collector has listened through the whole silence', () => {
  expect(heard([0, 399_000]).firesAt(timer, 401_000)).toBeUndefined();
  expect(heard([0, 400_000]).firesAt(timer, 401_000)).toBe(401_000);
  expect(heard([0, 400_000]).firesAt(timer, 399_000)).toBeUndefined();
  expect(heard().firesAt(timer, 401_000)).toBeUndefined();
});

test('after downtime it waits for the grace', () => {
  expect(heard([0, 200_000], [500_000, 559_000]).firesAt(timer, 561_000)).toBeUndefined();
  expect(heard([0, 200_000], [500_000, 560_000]).firesAt(timer, 561_000)).toBe(561_000);
});

test('a wake-up that was queued within the grace fires nothing, however late it is processed', () => {
  expect(heard([0, 200_000], [500_000, 900_000]).firesAt(timer, 505_000)).toBeUndefined();
});

test('a timer that fell due before the downtime counts none of it as silence, until the grace is over', () => {
  expect(heard([0, 401_000], [900_000, 903_000]).firesAt(timer, 904_000)).toBe(407_000);
  expect(heard([0, 401_000], [900_000, 963_000]).firesAt(timer, 964_000)).toBe(964_000);
});

test('one collector restarting is no downtime while another listens', () => {
  expect(heard([0, 401_000], [390_000, 401_000]).firesAt(timer, 402_000)).toBe(402_000);
});

test('an overdue timer comes before a later fix, unless that fix was held up by our downtime', () => {
  expect(heard([0, 398_000]).precedes(timer, 400_500)).toBe(true);
  expect(heard([0, 398_000]).precedes(timer, 399_000)).toBe(false);
  expect(heard([0, 200_000], [500_000, 900_000]).precedes(timer, 505_000)).toBe(false);
  expect(heard([0, 200_000], [500_000, 900_000]).precedes(timer, 600_000)).toBe(true);
});
