import { expect, it } from 'vitest';
import { localityOf } from './locality.ts';

it.each([
  ['Belém', 38.697, -9.206, 'Lisbon', 'PT'],
  ['across the Tagus', 38.679, -9.157, 'Almada', 'PT'],
  ['the City', 51.513, -0.09, 'London', 'GB'],
  ['the Upper West Side', 40.785, -73.97, 'New York City', 'US'],
  ['across the Rhine from Strasbourg', 48.573, 7.815, 'Kehl', 'DE'],
  ['Paulista Avenue', -23.561, -46.656, 'São Paulo', 'BR'],
  ['47 km from a town in Fiji', -16.5, 179.8, null, 'FJ'],
  ['the North Sea', 56, 3, null, null],
  ['the Atlantic', 40, -40, null, null],
  ['the South Pole', -90, 180, null, null],
])('names %s', (_, lat, lon, town, country) => {
  expect(localityOf({ lat, lon })).toEqual({ town, country });
});
