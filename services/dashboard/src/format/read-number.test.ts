import { expect, test } from 'vitest';
import { readNumber } from './read-number.ts';

const metres = (text) => readNumber(text, { one: 'm', many: 'm', size: 1 }, { least: 1, most: 100_000, decimals: 2 });
const minutes = (text) => readNumber(text, { one: 'minute', many: 'minutes', size: 60 }, { least: 0, most: 604_800 });

test.each([
  ['37.5', 37.5],
  ['37,5', 37.5],
  ['37.', 37],
  [' 75 M ', 75],
  ['1\u202f500', 1500],
  ['７５', 75],
])('"%s" is %d m', (text, value) => expect(metres(text)).toEqual({ value }));

test.each([
  ['1,5', 90],
  ['.1', 6],
  ['0.125', 8],
  ['2 minutes', 120],
])('"%s" minutes are %d s', (text, value) => expect(minutes(text)).toEqual({ value }));

test.each(['', '2 km', '1e3', '0x10', '1 5', '1.2.3', '1:30'])('"%s" is not read as some other number', (text) => {
  expect(metres(text)).toEqual({ problem: 'Type a number in m, such as 5 or 1.5.' });
});

test.each(['1,500', '1.500', '1,500.5'])('"%s" is not guessed at', (text) => {
  expect(metres(text).problem).toMatch(/^Leave out thousands separators/);
});

test('limits are given in the unit that is typed', () => {
  expect([metres('0.5'), minutes('-1'), minutes('10081'), minutes('10080')]).toEqual([
    { problem: 'Use at least 1 m.' },
    { problem: 'Use at least 0 minutes.' },
    { problem: 'Use at most 10080 minutes.' },
    { value: 604_800 },
  ]);
});
