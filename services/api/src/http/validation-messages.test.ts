import { newPlaceFields } from '@sojourn/places';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { validated } from './bodies.ts';

test.each([
  [{ dwell: 604_801 }, 'dwell: must be at most 604,800 seconds'],
  [{ radius: 0 }, 'radius: must be at least 1 metre'],
  [{ lat: -91 }, 'lat: must be at least -90'],
  [{ radius: 'wide' }, 'radius: must be a number'],
  [{ name: undefined }, 'name: must be given'],
  [{ name: 'x'.repeat(201) }, 'name: must have at most 200 characters'],
  [{ hours: [{ days: [], from: '09:00', to: '10:00' }] }, 'hours.0.days: must not be empty'],
  [{ polygon: [[[1]]] }, 'polygon.0.0: must have at least 2 items'],
  [{ colour: 'red' }, 'colour: is not a known field'],
  [{ timeZone: 'Mars' }, 'timeZone: must be a zone such as Europe/Paris'],
])('a place with %j is refused in plain words', (fields, message) => {
  expect(() => validated(newPlaceFields, { name: 'Library', ...fields }, 'body')).toThrow(new RegExp(`^${message}$`));
});

test('a wrong choice is told the right ones', () => {
  const kinds = z.discriminatedUnion('kind', [z.object({ kind: z.literal('a') }), z.object({ kind: z.literal('b') })]);
  expect(() => validated(kinds, { kind: 'c' }, 'body')).toThrow('kind: must be "a" or "b"');
  expect(() => validated(z.enum(['a', 'b']), 'c', 'body')).toThrow('body: must be "a" or "b"');
});
