import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { InlineWriter } from './inline-writer.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => vi.useRealTimers());

function writerOn(disk) {
  const answer = () => {
    vi.advanceTimersByTime(disk.commitMs);
    return [disk.locked ? { error: 'database is locked' } : { rows: [] }];
  };
  const writer = new InlineWriter(() => answer);
  return (count, gapMs) =>
    Array.from({ length: count }, () => {
      vi.advanceTimersByTime(gapMs);
      return writer.tryWrite([]);
    });
}

test('only frequent writes are made inline, and one that fails is left to the caller', () => {
  const disk = { commitMs: 1 };
  const write = writerOn(disk);
  expect(write(3, 1000)).toEqual([false, false, false]);
  expect(write(3, 2)).toEqual([true, true, true]);
  disk.locked = true;
  expect(write(1, 2)).toEqual([false]);
});

test('a connection that cannot be opened leaves the write to the caller', () => {
  const writer = new InlineWriter(() => {
    throw new Error('Too many open files');
  });
  expect([writer.tryWrite([]), writer.tryWrite([])]).toEqual([false, false]);
});

test('a slow disk is left to the thread, and tried again later', () => {
  const disk = { commitMs: 15 };
  const write = writerOn(disk);
  expect(write(100, 2).filter(Boolean)).toHaveLength(5);
  disk.commitMs = 1;
  expect(write(3000, 2).at(-1)).toBe(true);
});
