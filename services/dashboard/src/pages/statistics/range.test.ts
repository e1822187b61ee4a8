import { expect, test } from 'vitest';
import { rangeAround, readRange, unitOf, within } from './range.ts';

const read = (query) => readRange(new URLSearchParams(query), 'month');

test('a range steps by whole weeks and months, across a new year and a leap day', () => {
  expect(rangeAround('2026-01-01', 'week')).toEqual({ from: '2025-12-29', to: '2026-01-04' });
  expect(rangeAround('2024-03-31', 'month', -1)).toEqual({ from: '2024-02-01', to: '2024-02-29' });
  expect(unitOf({ from: '2024-02-01', to: '2024-02-29' })).toBe('month');
  expect(unitOf({ from: '2024-02-01', to: '2024-02-28' })).toBeUndefined();
});

test('a week at the edge of a range is cut to it', () => {
  expect(within(rangeAround('2026-01-01', 'week'), { from: '2026-01-01' })).toEqual({
    from: '2026-01-01',
    to: '2026-01-04',
  });
});

test('an address with a bad or reversed range still gives one that the API takes', () => {
  expect(read('from=2025-03-09&to=2025-03-01')).toEqual({ from: '2025-03-01', to: '2025-03-09' });
  expect(read('from=2025-02-30&to=2025-03-01')).toEqual({ to: '2025-03-01' });
  expect(read('range=all')).toEqual({});
  expect(unitOf(read('from=soon'))).toBe('month');
});
