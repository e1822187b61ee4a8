import fc from 'fast-check';
import { isPointInPolygon } from 'geolib';
import { describe, expect, it } from 'vitest';
import { ORIGIN, place, polygonPlace, run, stay } from '../../test/journey.ts';
import { NEAR_METRES } from '../detection/reach.ts';
import { makeRules, placesNear } from '../detection/rules.ts';
import { areaSquareMetres, distanceMetres, metresOutside, offsetPosition } from './geometry.ts';

const square = (half) => [
  [-half, -half],
  [half, -half],
  [half, half],
  [-half, half],
];
const ORIGINS = [
  ORIGIN,
  { lat: -16.8, lon: 179.9995 },
  { lat: 65, lon: -180 },
  { lat: 82.5, lon: -62.3 },
  { lat: 0.001, lon: 0.001 },
];

describe.each(ORIGINS)('at $lat, $lon', (origin) => {
  const courtyard = polygonPlace('courtyard', [square(400), square(100)], origin);

  it('measures a polygon with a hole', () => {
    const outsideBy = (east) => metresOutside(courtyard, offsetPosition(origin, east, 0));
    expect([-450, -300, 0, 150, 420].map(outsideBy)).toEqual([50, -100, 100, -50, 20].map((m) => expect.closeTo(m, 0)));
    expect(distanceMetres(courtyard, origin)).toBeLessThan(1);
    expect(areaSquareMetres(courtyard) / 600_000).toBeCloseTo(1, 2);
  });

  it('checks in on either side of the hole, and not in it', () => {
    const arrivals = (east) => run([courtyard], stay(0, 10, 0, offsetPosition(origin, east, 0))).arrivals.length;
    expect([-250, 0, 250].map(arrivals)).toEqual([1, 0, 1]);
  });

  it('finds every nearby place through the index', () => {
    const metres = fc.integer({ min: -4000, max: 4000 });
    const circles = fc.array(fc.tuple(metres, metres, fc.constantFrom(20, 75, 900, 50_000)), {
      minLength: 17,
      maxLength: 60,
    });
    const property = fc.property(circles, metres, metres, (all, east, north) => {
      const places = all.map(([e, n, radius], id) => place(`${id}`, 0, { ...offsetPosition(origin, e, n), radius }));
      const rules = makeRules(places, []);
      const position = offsetPosition(origin, east, north);
      const isNear = (one) => metresOutside(one, position) < NEAR_METRES;
      expect(placesNear(rules, position).filter(isNear)).toEqual(rules.places.filter(isNear));
    });
    fc.assert(property, { seed: 1 });
  });
});

it('finds a place at the pole among many', () => {
  const places = [place('pole', 0, { lat: -90, lon: 0 }), ...Array.from({ length: 20 }, (_, n) => place(`${n}`, n))];
  expect(run(places, stay(0, 10, 0, { lat: -89.9996, lon: 140 })).arrivals).toEqual(['pole@0']);
});

it('measures a ring of many corners as if it had looked at every side', () => {
  const metres = fc.integer({ min: -900, max: 900 });
  const radii = fc.array(fc.integer({ min: 300, max: 700 }), { minLength: 3, maxLength: 400, size: 'max' });
  const property = fc.property(radii, fc.array(fc.tuple(metres, metres)), (all, points) => {
    const angle = (i) => (2 * Math.PI * i) / all.length;
    const star = polygonPlace('star', [all.map((r, i) => [r * Math.cos(angle(i)), r * Math.sin(angle(i))])]);
    const [ring] = star.polygon;
    for (const [east, north] of points) {
      const position = offsetPosition(ORIGIN, east + 0.3, north + 0.3);
      const toSide = (from, i) => metresOutside({ ...ORIGIN, polygon: [[from, ring.at(i - 1)]] }, position);
      const sign = isPointInPolygon([position.lon, position.lat], ring) ? -1 : 1;
      expect(metresOutside(star, position)).toBeCloseTo(sign * Math.min(...ring.map(toSide)), 6);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
