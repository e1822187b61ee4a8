import { localDay } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { timeZoneOf } from './build-place.ts';

test('every position lies in a zone that Node knows', () => {
  const zones = new Set();
  for (let lat = -90; lat <= 90; lat += 0.25) {
    for (let lon = -180; lon < 180; lon += 0.25) zones.add(timeZoneOf({ lat, lon }));
  }
  expect(zones.size).toBeGreaterThan(350);
  for (const zone of zones) expect(localDay(0, zone)).toBeLessThanOrEqual(0);
});
