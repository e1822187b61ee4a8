import { decide, initialState, makeRules } from '@sojourn/core/detection';
import { offsetPosition } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import { buildPlace } from '@sojourn/places/build-place';
import { Life } from './lives.ts';
import { seededRandom } from './measure.ts';

const SHOPS_A_CITY = 1000;
const CITY_METRES = 20_000;
/** People share this many different days. */
const LIVES = 20_000;
/** Long enough for whoever is at a shop to check in. */
const FIRST_MINUTES = 7;
/** A track is written at the latest for every so many fixes. People start staggered, so that each minute has its share. */
const STAGGER_MINUTES = 32;

/** Shops on the grids of cities, so that no two overlap. */
export function inventShops(count) {
  const random = seededRandom(count);
  const columns = Math.ceil(Math.sqrt(Math.min(count, SHOPS_A_CITY)));
  const gapMetres = CITY_METRES / columns;
  return Array.from({ length: count }, (_, n) => {
    const [city, own] = [Math.floor(n / SHOPS_A_CITY), n % SHOPS_A_CITY];
    const corner = { lat: 30 + (city % 20), lon: Math.floor(city / 20) - 100 };
    const [east, north] = [own % columns, Math.floor(own / columns)].map((at) => (at + random() / 3) * gapMetres);
    const { lat, lon } = offsetPosition(corner, east, north);
    return { externalId: `shop-${n}`, name: `Shop ${n}`, lat, lon, tags: ['retail'], metadata: { floor: n % 5 } };
  });
}

/** Two shops of one city, so far apart that nobody lingers at a third on the way. */
function shopsOf(seed, shops) {
  const first = (seed * 7919) % shops.length;
  const start = first - (first % SHOPS_A_CITY);
  const inCity = Math.min(SHOPS_A_CITY, shops.length - start);
  return [shops[first], shops[start + ((first - start + (inCity >> 1)) % inCity)]];
}

/** A life's fixes as JSON with no person, and the events that the decision makes of them, given only its own shops. */
function live(seed, shops, startAt, minutes) {
  const life = new Life(seed, 0);
  life.places = shopsOf(seed, shops).map(({ externalId, name, lat, lon }) =>
    buildPlace(externalId, { name, lat, lon }),
  );
  const rules = makeRules(life.places, [], 14);
  const lived = { fixes: [], warmUp: [], measured: [] };
  let state = initialState();
  for (let minute = -FIRST_MINUTES - (seed % STAGGER_MINUTES); minute < minutes; minute++) {
    const [reading, time] = [life.fixAt(minute), startAt + minute * MINUTE];
    const outcome = decide(state, rules, { kind: 'fix', fix: { ...reading, time, received: time, device: 'd' } });
    state = outcome.state;
    lived.fixes.push(JSON.stringify({ time: new Date(time), ...reading }).slice(1));
    for (const { kind, visit, placeId = visit?.placeId } of outcome.decisions) {
      if (kind === 'arrival' || kind === 'departure') lived[minute < 0 ? 'warmUp' : 'measured'].push([kind, placeId]);
    }
  }
  return lived;
}

/** An application's people, who go from shop to shop for `minutes` that end now, after a warm-up. */
export function inventCustomers(count, shops, minutes) {
  const startAt = Date.now() - minutes * MINUTE;
  const lives = Array.from({ length: Math.min(count, LIVES) }, (_, seed) => live(seed, shops, startAt, minutes));
  const everyone = Array.from({ length: count }, (_, n) => [`customer-${n}`, lives[n % lives.length]]);
  function* fixesOf(from, to) {
    for (const [person, { fixes }] of everyone)
      for (const fix of fixes.slice(from, to)) yield `{"person":"${person}",${fix}`;
  }
  return {
    *warmUp() {
      yield* fixesOf(0, FIRST_MINUTES);
      yield* fixesOf(FIRST_MINUTES, -minutes);
    },
    *measured() {
      for (let left = minutes; left > 0; left--) yield* fixesOf(-left, 1 - left || undefined);
    },
    eventsOf: (phase) =>
      everyone.flatMap(([person, life]) => life[phase].map(([kind, shop]) => `${person} ${kind} ${shop}`)),
  };
}
