import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FixSorter } from './fix-sorter.ts';

function sorted(fixes, runFixes) {
  const sorter = new FixSorter(runFixes);
  for (const fix of fixes) sorter.add(fix);
  const result = [...sorter.batches()].flat();
  sorter.close();
  return result;
}

test('sorts by received, keeping ties in order and every field, however many runs it takes', () => {
  const fix = fc.record(
    {
      time: fc.nat(20),
      received: fc.nat(20),
      accuracy: fc.nat(),
      speed: fc.nat(2),
      written: fc.nat(),
      device: fc.constantFrom('a', 'b'),
      hint: fc.constantFrom('ping', 'stopped'),
    },
    { requiredKeys: ['time'] },
  );
  const property = fc.property(fc.array(fix, { size: 'medium' }), fc.integer({ min: 1, max: 30 }), (list, runFixes) => {
    const fixes = list.map((each, index) => ({ ...each, lat: index, lon: 0.1 }));
    const full = fixes.map((each) => ({ device: 'phone', received: each.time, ...each }));
    expect(sorted(fixes, runFixes)).toEqual(full.sort((a, b) => a.received - b.received));
  });
  fc.assert(property, { seed: 1 });
});

test('merges runs that are longer than a batch', () => {
  const times = Array.from({ length: 9000 }, (_, index) => (index * 7919) % 9000);
  const fixes = times.map((time) => ({ time, lat: 1, lon: 1 }));
  expect(sorted(fixes, 2500).map(({ time }) => time)).toEqual([...times.keys()]);
});
