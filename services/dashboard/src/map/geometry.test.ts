import { metresOutside } from '@sojourn/core/geo';
import { expect, test } from 'vitest';
import { boundsOf, linesOf, ringsOf } from './geometry.ts';

test.each([
  { lat: 48.5, lon: 9.25, radius: 75 },
  { lat: 78, lon: 15, radius: 100_000 },
  { lat: -16.8, lon: 179.9999, radius: 500 },
])('a circle is drawn where the detector has its edge: %j', (circle) => {
  for (const [lon, lat] of ringsOf(circle)[0]) {
    expect(Math.abs(metresOutside(circle, { lat, lon }))).toBeLessThan(0.05);
    expect(Math.abs(lon - circle.lon)).toBeLessThan(5);
  }
});

test('polygons, tracks and bounds take the short way across the date line', () => {
  const sides = [
    { lat: 1, lon: 179 },
    { lat: 2, lon: -179 },
  ];
  const polygon = [[...sides.map(({ lat, lon }) => [lon, lat]), [179, 2]]];
  expect(ringsOf({ lat: 1.5, lon: 179.5, polygon })[0].map(([lon]) => lon)).toEqual([179, 181, 179, 179]);
  expect(linesOf(sides)[0].map(([lon]) => lon)).toEqual([179, 181]);
  expect(boundsOf(sides)).toEqual([179, 1, 181, 2]);
});

test('a line joins neither two devices nor the ends of a long silence', () => {
  const fix = (lon, minute, device) => ({ lat: 0, lon, time: new Date(minute * 60_000).toISOString(), device });
  const track = [fix(1, 0, 'a'), fix(5, 1, 'b'), fix(2, 2, 'a'), fix(3, 90, 'a'), fix(4, 91, 'a')];
  expect(linesOf(track).map((line) => line.map(([lon]) => lon))).toEqual([
    [1, 2],
    [3, 4],
  ]);
});
