import { expect, test } from 'vitest';
import { TimeReader } from './times.ts';

const reader = (options = {}) => new TimeReader(options, (problem) => new Error(problem));
const INSTANT = Date.UTC(2024, 5, 15, 13, 30);

test.each([
  '2024-06-15T13:30:00Z',
  '2024-06-15T08:00:00.0004567-05:30',
  '2024-06-15T06:30:00-0700',
  '2024-06-15 15:30:00+02',
  '2024-06-15 13:30:00 UTC',
  '2024-06-15t13:30z',
  '20240615T133000Z',
  '2024:06:15 13:30:00Z',
  'Sat, 15 Jun 2024 13:30:00 GMT',
  'Sat Jun 15 2024 15:30:00 GMT+0200 (Central European Summer Time)',
  '2024-06-15T15:30+02:00[Europe/Berlin]',
  '1718458200',
  '1718458200000',
  1718458200000000,
  '1,718,458,200',
  '1.7184582e9',
])('%s needs no option', (text) => {
  expect(reader().read(text)).toBe(INSTANT);
});

test.each([
  '2024-06-15 15:30',
  '2024/6/15 15:30:00',
  '15.06.2024, 15.30',
  '6/15/24 3:30\u202fPM',
  'June 15th, 2024 at 3:30 p.m.',
  '15-Jun-24 15:30 CEST',
  '20240615153000',
  '45458.6458333333',
])('%s needs a time zone', (text) => {
  expect(() => reader().read(text)).toThrow('--time-zone');
  expect(reader({ timeZone: 'Europe/Berlin' }).read(text)).toBe(INSTANT);
});

test.each(['2024-02-30T12:00:00Z', '2024-06-15', '12:00', '2024-06-15T25:00:00Z', '202406151030', 'soon', 12, true])(
  '%s is no time',
  (text) => {
    expect(reader({ timeZone: 'UTC' }).read(text)).toBeNaN();
  },
);

test('keeps fractions of a second, and knows 12 AM', () => {
  const times = ['2024-06-15T13:30:00.5Z', '2024-06-15 13:30:00,5 Z', 1718458200.5].map((text) => reader().read(text));
  expect(times).toEqual(Array(3).fill(INSTANT + 500));
  expect(reader().read('6/15/2024 12:30 AM UTC')).toBe(Date.UTC(2024, 5, 15, 0, 30));
});

test('follows a file through the hour that comes twice', () => {
  const times = reader({ timeZone: 'Europe/Berlin' });
  const read = ['02:10', '02:50', '02:10', '03:10'].map((clock) => times.read(`2024-10-27 ${clock}`));
  expect(read).toEqual(['00:10', '00:50', '01:10', '02:10'].map((clock) => Date.parse(`2024-10-27T${clock}Z`)));
});

test('refuses what it would have to guess', () => {
  expect(() => reader().read('15-06-24 10:00Z')).toThrow('--date-order ymd');
  expect(() => reader().read('1.71846E+12')).toThrow('rounded');
  expect(() => reader({ timeZone: 'CST' })).toThrow('not a time zone');
  const mixed = reader();
  mixed.read('15/06/2024 10:00Z');
  expect(() => mixed.read('06/16/2024 10:00Z')).toThrow('earlier dates');
});
