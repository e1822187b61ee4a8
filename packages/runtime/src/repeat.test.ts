import { expect, test } from 'vitest';
import { msToNextTick } from './repeat.ts';

test('waits that begin at different times end on the same tick', () => {
  expect([1010, 1250, 1990].map((age) => age + msToNextTick(1000, age))).toEqual([2000, 2000, 2000]);
  expect(1800 + msToNextTick(250, 1800)).toBe(2000);
});

test('a timer that fires just early waits for the tick after its own', () => {
  expect(1999 + msToNextTick(1000, 1999)).toBe(3000);
});
