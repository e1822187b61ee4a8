import { expect, it } from 'vitest';
import { MAX_GROUP_FIXES, readGroupBatch } from './group-batch.ts';
import { script } from './script.ts';

const fix = (person, time) => ({ person, time, lat: 48.2, lon: 16.37 });

function read(body) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const steps = readGroupBatch(text, (value) => (typeof value === 'string' ? value : undefined));
  for (let pauses = 0; ; pauses++) {
    const { done, value } = steps.next();
    if (done) return { batch: value, pauses };
  }
}

it('reads and refuses a fix as a script’s', () => {
  const fixes = [
    { ...fix('a', '2026-03-04T09:00:00+01:00'), accuracy: '12', speed: -1 },
    { ...fix('a', 1_772_614_900), lat: 0, lon: 0 },
    fix('a', 'soon'),
    fix('a', 1_772_614_900),
  ];
  const { readings, refusals, refusedIndexes } = script.read({ body: JSON.stringify({ fixes }) });
  const { batch } = read({ fixes });
  expect(readings).toHaveLength(2);
  expect(batch.fixes.map(({ reading }) => reading)).toEqual(readings);
  expect(batch.refused).toEqual(refusals.map((reason, n) => ({ index: refusedIndexes[n], reason, person: 'a' })));
});

it('puts each person’s fixes together, in order of time', () => {
  const { batch } = read({ fixes: [fix('b', 30), fix('a', 20), null, fix('b', 10), fix(undefined, 5), fix('a', 40)] });
  expect(batch.fixes.map(({ index }) => index)).toEqual([3, 0, 1, 5]);
  expect(batch.refused).toEqual([2, 4].map((index) => ({ index, reason: 'no-person' })));
});

it('reads the largest batch in short steps, whatever its layout and its ids hold', () => {
  const fixes = Array.from({ length: MAX_GROUP_FIXES }, (_, n) => fix(`"],{\\ ${n}`, 1000));
  const { batch, pauses } = read(JSON.stringify({ note: [1], fixes, more: { fixes: [2] } }, null, 2));
  expect(batch.fixes.map(({ person }) => person)).toEqual(fixes.map(({ person }) => person));
  expect(pauses).toBeGreaterThan(MAX_GROUP_FIXES / 100);
  expect(read({ fixes: [...fixes, fix('a', 1)] }).batch).toBe('too-large');
});

it.each([
  ['nothing', ''],
  ['a bare list', '[{"person":"a"}]'],
  ['no list', '{"fixes":{}}'],
  ['a body cut short', '{"fixes":[{"person":"a"}'],
  ['two bodies', '{"fixes":[]}{"fixes":[]}'],
  ['a fix too long to parse at once', `{"fixes":[{"junk":[${'0,'.repeat(100_000)}0]}]}`],
])('finds %s unreadable', (_, body) => {
  expect(read(body).batch).toBe('unreadable');
});
