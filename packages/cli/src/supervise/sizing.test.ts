import { expect, test } from 'vitest';
import { Sizer } from './sizing.ts';

function sizes(loads, { room = 100, ...limits } = {}) {
  const sizer = new Sizer({ min: 1, max: 50, shrinkAfterMs: 3000, ...limits });
  let size = limits.min ?? 1;
  return loads.map((load, second) => {
    size = sizer.next({ now: second * 1000, load, size, room });
    return size;
  });
}

test('doubles up to the backlog, and then stays', () => {
  expect(sizes([0, 1, 5.2, 5.2, 5.2, 5.2])).toEqual([1, 1, 2, 4, 6, 6]);
});

test('keeps within the minimum, the cap and the memory', () => {
  expect(sizes([0, 99, 99, 0, 0, 0], { min: 2, max: 5 })).toEqual([2, 4, 5, 5, 5, 2]);
  expect(sizes([99, 99, 99], { room: 1 })).toEqual([2, 3, 4]);
  expect(sizes([99, 99], { room: -3, min: 2 })).toEqual([2, 2]);
});

test('rides out a lull, and shrinks after it', () => {
  expect(sizes([4, 4, 0, 0, 4, 0, 2, 0, 0, 0])).toEqual([2, 4, 4, 4, 4, 4, 4, 2, 2, 1]);
});
