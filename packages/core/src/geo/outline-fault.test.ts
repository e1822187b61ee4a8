import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { wrapDegrees } from './geometry.ts';
import { outlineFault } from './outline-fault.ts';

/** Rings are parted by `/`, and each corner is two digits: east, then north. */
const cornersOf = (text) => text.split(' / ').map((ring) => ring.split(' ').map((corner) => [...corner].map(Number)));

describe.each([
  [2.9, 49.1],
  [179.997, -16.8],
  [-0.002, -0.002],
])('at %d, %d', (lon, lat) => {
  const placed = (rings) => rings.map((ring) => ring.map(([x, y]) => [wrapDegrees(lon + x / 1000), lat + y / 1000]));
  const bothWays = (text) => [cornersOf(text), cornersOf(text).map((ring) => ring.toReversed())].map(placed);

  it.each([
    ['a closed ring', '00 80 88 08 00'],
    ['repeated corners, and corners along a side', '00 00 40 80 80 88 08 00 00'],
    ['holes drawn either way', '00 80 88 08 / 11 31 33 / 55 57 77'],
    ['a hole that touches a side, and another hole', '00 80 88 08 / 40 52 32 / 52 74 54'],
    ['two lobes that touch at a corner', '00 44 80 88 44 08'],
    ['a corner that touches a side', '00 80 88 40 08'],
    ['a hole reached by a slit', '00 80 88 08 00 22 26 66 62 22'],
    ['a spike', '00 60 63 93 63 66 06'],
  ])('accepts %s', (_, text) => {
    for (const polygon of bothWays(text)) expect(outlineFault(polygon)).toBeUndefined();
  });

  it.each([
    ['a bow tie', '00 88 80 08', '44'],
    ['a bow tie knotted at a corner', '00 44 88 80 44 08', '44'],
    ['a corner that passes through a side', '00 88 80 44 08', '44'],
    ['a closing side that crosses', '00 08 80 88', '44'],
    ['a small loop', '00 80 88 38 36 56 57 27 07', '37'],
  ])('finds where %s crosses', (_, text, where) => {
    const [[[faultLon, faultLat]]] = placed(cornersOf(where));
    for (const polygon of bothWays(text)) {
      expect(outlineFault(polygon)).toMatchObject({
        lat: expect.closeTo(faultLat, 7),
        lon: expect.closeTo(faultLon, 7),
      });
    }
  });

  it.each([
    ['a hole across the outline', '00 60 66 06 / 42 82 84 44'],
    ['holes that overlap', '00 90 99 09 / 11 51 55 15 / 33 73 77 37'],
    ['a hole outside', '00 40 44 04 / 66 86 88'],
    ['a hole in a hole', '00 90 99 09 / 11 81 88 18 / 33 53 55'],
    ['a ring drawn twice', '00 80 88 08 00 80 88 08'],
  ])('refuses %s', (_, text) => {
    for (const polygon of bothWays(text)) expect(outlineFault(polygon)).toBeDefined();
  });

  it('agrees with a comparison of every pair of sides', () => {
    const turn = ([ax, ay], [bx, by], [cx, cy]) => Math.sign((bx - ax) * (cy - ay) - (by - ay) * (cx - ax));
    const coordinate = fc.noBias(fc.integer({ min: 0, max: 9000 })).map((steps) => steps / 1024);
    const property = fc.property(fc.array(fc.tuple(coordinate, coordinate), { minLength: 3, maxLength: 7 }), (ring) => {
      const sides = ring.map((corner, i) => [ring.at(i - 1), corner]);
      const parts = ([a, b], [c, d]) => turn(a, b, c) * turn(a, b, d) < 0;
      const crosses = sides.some((one) => sides.some((other) => parts(one, other) && parts(other, one)));
      expect(outlineFault(placed([ring])) !== undefined).toBe(crosses);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
