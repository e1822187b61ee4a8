import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cellOf, cellsAround, pointCellsAround } from './cells.ts';
import { distanceMetres } from './geometry.ts';

const within = (min, max) => fc.double({ min, max, noNaN: true });

it('looks in the cell of every shape that comes near, at the poles and the antimeridian too', () => {
  const cases = fc.record({
    lat: within(-90, 90),
    lon: within(-180, 180),
    north: within(-1, 1),
    east: within(-1, 1),
    scale: fc.constantFrom(0.001, 0.01, 0.1, 3),
    metres: within(0, 2000),
  });
  fc.assert(
    fc.property(cases, ({ lat, lon, north, east, scale, metres }) => {
      const centre = { lat: Math.max(-90, Math.min(90, lat + north * scale)), lon: lon + east * scale };
      const reachMetres = Math.max(0, distanceMetres(centre, { lat, lon }) - metres) + 1;
      expect(cellsAround({ lat, lon }, metres)).toContain(cellOf(centre, reachMetres));
      const apart = distanceMetres(centre, { lat, lon });
      if (apart < 2000) expect(pointCellsAround({ lat, lon }, apart + 1)).toContain(cellOf(centre, 0));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('leaves out a small shape a few kilometres away', () => {
  expect(cellsAround({ lat: 48.2, lon: 16.37 }, 100)).not.toContain(cellOf({ lat: 48.22, lon: 16.37 }, 75));
});
