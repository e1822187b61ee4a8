import { offsetPosition } from '@sojourn/core/geo';
import { expect, test } from 'vitest';
import { uncovers } from './uncovers.ts';

const at = (east, north = 0) => offsetPosition({ lat: 49.1, lon: 2.9 }, east, north);
const circle = (radius, east = 0, mode = 'private') => ({ ...at(east), radius, mode });
function square(half) {
  const corners = [at(-half, -half), at(half, -half), at(half, half), at(-half, half)];
  return { ...at(0), polygon: [corners.map(({ lat, lon }) => [lon, lat])], mode: 'private' };
}

test.each([
  ['deleting', circle(75), null],
  ['opening up', circle(75), circle(75, 0, 'log')],
  ['shrinking', circle(75), circle(70)],
  ['moving', circle(75), circle(80, 20)],
  ['a square within the circle', circle(75), square(60)],
  ['a circle within the square', square(50), circle(60)],
  ['a smaller outline', square(50), square(40)],
])('%s uncovers ground', (_, before, after) => expect(uncovers(before, after)).toBe(true));

test.each([
  ['deleting a place that is not private', circle(75, 0, 'auto'), null],
  ['the same circle', circle(75), circle(75)],
  ['the same outline', square(50), square(50)],
  ['a move within a wider circle', circle(75), circle(100, 20)],
  ['a square around the circle', circle(75), square(80)],
  ['a circle around the square', square(50), circle(71)],
])('%s uncovers none', (_, before, after) => expect(uncovers(before, after)).toBe(false));
