import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonSplitter } from './json-splitter.ts';

test('gives what JSON.parse gives, wherever the chunks end', () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.string({ unit: fc.constantFrom(...'\\"[]{},:') }));
  const file = fc.record({ before: value, list: fc.array(value), after: value });
  const property = fc.property(file, fc.integer({ min: 1, max: 40 }), fc.nat(2), (content, size, indent) => {
    const text = JSON.stringify(content, null, indent);
    const list = [];
    const roots = [];
    const splitter = new JsonSplitter({
      streams: (key) => key === 'list',
      members: (values) => list.push(...values),
      root: (root) => roots.push(root),
    });
    for (let at = 0; at < text.length; at += size) splitter.write(text.slice(at, at + size));
    splitter.end();
    const whole = JSON.parse(text);
    expect({ list, roots }).toEqual({ list: whole.list, roots: [{ ...whole, list: [] }] });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
