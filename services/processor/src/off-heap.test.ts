import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OffHeap } from './off-heap.ts';

const plain = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(undefined, null, true, false, Number.POSITIVE_INFINITY),
    fc.double({ noNaN: true }).map((number) => number + 0),
    fc.string({ unit: 'grapheme', size: 'medium' }),
    fc.array(tie('value')),
    fc.dictionary(fc.stringMatching(/^[a-z]{1,2}$/), tie('value'), { noNullPrototype: true }),
  ),
})).value;

test('each value reads back as it was, whatever is added and removed around it', () => {
  // One for all runs, so that it also meets more sets of field names than it can remember.
  const offHeap = new OffHeap();
  fc.assert(
    fc.property(fc.array(fc.tuple(plain, fc.option(fc.nat(), { freq: 2 })), { size: 'medium' }), (steps) => {
      const held = [];
      for (const [value, removing] of steps) {
        held.push([offHeap.add(value), value]);
        if (removing !== null) offHeap.remove(held.splice(removing % held.length, 1)[0][0]);
      }
      expect(held.map(([address]) => offHeap.get(address))).toStrictEqual(held.map(([, value]) => value));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('values come back whole across chunks, and where one is larger than a chunk', () => {
  const offHeap = new OffHeap();
  const values = [300_000, 700_000, 20, 3_000_000, 20, 900_000, 200_000].map((length, n) => String(n).repeat(length));
  expect(
    values.map((value) => offHeap.add(value)).map((address, n) => offHeap.get(address) === values[n]),
  ).not.toContain(false);
});

test('a removed value’s room goes to the next of about its size', () => {
  const offHeap = new OffHeap();
  const address = offHeap.add('x'.repeat(330));
  offHeap.remove(address);
  expect(offHeap.add('x'.repeat(900))).not.toBe(address);
  expect(offHeap.add('x'.repeat(350))).toBe(address);
});
