import { expect, test } from 'vitest';
import { batched } from './batched.ts';

test('concurrent calls share bulk calls, in order, and each gets its own results', async () => {
  const bulks = [];
  const double = batched(async (items) => bulks.push(items) && items.map((item) => item * 2), 3);
  expect(await Promise.all([double([1]), double([]), double([2, 3]), double([4])])).toEqual([[2], [], [4, 6], [8]]);
  expect(bulks).toEqual([[1, 2, 3], [4]]);
});

test('a failure reaches those who shared the call, and no others', async () => {
  const call = batched(async (items) => (items.includes('bad') ? Promise.reject(new Error('No.')) : items), 2);
  const results = await Promise.allSettled([call(['a']), call(['bad']), call(['b'])]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
});

test('calls that come within the spacing share the next bulk call, and the last one’s callers do not wait', async () => {
  const [bulks, spaced] = [[], []];
  const spacingMs = (calls) => spaced.push(calls) && 500;
  const call = batched(async (items) => bulks.push(items) && items, 10, spacingMs);
  await Promise.all([call(['a', 'b']), call(['c'])]);
  const later = [call(['d'])];
  await new Promise(setImmediate);
  await new Promise(setImmediate);
  await Promise.all([...later, call(['e'])]);
  expect(bulks.map((items) => items.join(''))).toEqual(['abc', 'de']);
  expect(spaced).toEqual([2, 2]);
});
