import { expect, test } from 'vitest';
import { PlaceList } from './place-list.ts';
import { makeRules, placesNear } from './rules.ts';

let seed = 1;
function random() {
  seed = (seed * 16_807) % 2_147_483_647;
  return seed / 2_147_483_647;
}

function around([lat, lon], degrees) {
  const shifted = (at) => at + (2 * random() - 1) * degrees;
  return { lat: Math.max(-90, Math.min(90, shifted(lat))), lon: ((shifted(lon) + 540) % 360) - 180 };
}

test.each([
  ['a city', [48.8, 2.3]],
  ['the equator and the prime meridian', [0, 0]],
  ['the antimeridian', [-17, 180]],
  ['a pole', [89.99, 10]],
])('finds the same places as a user’s rules do, through edits, around %s', (_, centre) => {
  const make = (id) => ({
    id: `p${id}`,
    ...around(centre, 0.05),
    radius: 10 ** (1 + 4 * random() ** 3),
    mode: 'auto',
    cooldown: id,
  });
  const [list, places] = [new PlaceList(), new Map()];
  for (let n = 0; n < 900; n++) {
    const place = make(n % 600);
    list.set(place);
    places.set(place.id, place);
    if (n % 7 === 0) expect(list.delete(place.id)).toBe(places.delete(place.id) && place);
  }
  const rules = makeRules([...places.values()], []);
  const positions = Array.from({ length: 300 }, () => around(centre, 0.06));
  const ids = (found) => found.map(({ id }) => id).join();
  expect(positions.map((at) => ids(list.near(at, [])))).toEqual(positions.map((at) => ids(placesNear(rules, at))));
  expect(new Set(positions.map((at) => ids(list.near(at, [])))).size).toBeGreaterThan(20);
  expect(list.longestCooldown).toBe(599);
});
