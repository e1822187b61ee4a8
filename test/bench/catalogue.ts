// BENCH_VENUES sets the size, and BENCH_VENUES_FORMAT=osm loads an extract in place of CSV.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getUser } from '@sojourn/accounts';
import { offsetPosition } from '@sojourn/core/geo';
import { HOUR } from '@sojourn/core/time';
import { guessVenues } from '@sojourn/journal';
import { withPlatform } from '@sojourn/operations';
import { catalogueAround } from '@sojourn/venues';
import { COMMAND } from '../support/command.ts';
import { startInstallation } from '../support/installation.ts';
import { denseBlock, headerBlock, wayBlock } from '../support/osm-file.ts';
import { east, pairPhone } from '../support/phone.ts';
import { quantile, seededRandom, startCountingReceiver, usageOf, whole } from './measure.ts';

const VENUES = Number(process.env.BENCH_VENUES ?? 5_000_000);
const IS_OSM = process.env.BENCH_VENUES_FORMAT === 'osm';
const AT_ONCE = 1000;
/** Each checks in once. That is enough for the target's ten minutes. */
const BYSTANDERS = 60 + Math.ceil(VENUES / 8000);
const GUESSES = 1000;
const AROUND_METRES = 150;
/** In the middle of a town. Central Helsinki has about 900 in OpenStreetMap. */
const VENUES_A_SQUARE_KM = 2000;
const CORNERS = 8;
const OTHER_NODES_A_VENUE = 20;
const KINDS = ['cafe', 'restaurant', 'bar', 'school', 'pharmacy', 'bank', 'library', 'fast_food'];
const WORDS = 'Golden Corner Old Harbour Garden Royal Little Market Station Park River North Blue Green Kings'.split(
  ' ',
);

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Towns whose sizes follow Zipf's law, and thin out from their centres. One venue in ten is in the country. */
function* venueBatches() {
  const random = seededRandom(1);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const anywhere = () => ({ lat: 40 + 18 * random(), lon: -5 + 35 * random() });
  const towns = times(Math.ceil(VENUES / 200), anywhere);
  function position() {
    if (random() < 0.1) return anywhere();
    const rank = Math.floor((towns.length + 1) ** random());
    const size = (0.9 * VENUES * Math.log(1 + 1 / rank)) / Math.log(towns.length + 1);
    const metres =
      -1000 * Math.sqrt(size / (2 * Math.PI * VENUES_A_SQUARE_KM)) * Math.log((1 - random()) * (1 - random()));
    const angle = 2 * Math.PI * random();
    return offsetPosition(towns[rank - 1], metres * Math.cos(angle), metres * Math.sin(angle));
  }
  for (let first = 0; first < VENUES; first += AT_ONCE) {
    yield times(Math.min(AT_ONCE, VENUES - first), (i) => ({
      number: first + i + 1,
      name: `${pick(WORDS)} ${pick(WORDS)} ${(first + i).toString(36)}`,
      kind: pick(KINDS),
      hours: i % 3 === 0 ? 'Mo-Fr 08:00-18:00; Sa 10:00-16:00' : '',
      ...position(),
    }));
  }
}

function csvOf(venues) {
  return venues
    .map(({ name, lat, lon, kind, hours }) => `${name},${lat.toFixed(6)},${lon.toFixed(6)},${kind},${hours}\n`)
    .join('');
}

/** One venue in four is a building, and most nodes belong to no venue. */
function osmOf(venues) {
  const [nodes, ways] = [[], []];
  for (const { number, name, kind, hours, ...position } of venues) {
    const tags = { name, amenity: kind, ...(hours && { opening_hours: hours }) };
    const ring = times(OTHER_NODES_A_VENUE, (i) => {
      const angle = (2 * Math.PI * i) / CORNERS;
      return { id: number * 32 + i + 1, ...offsetPosition(position, 15 * Math.cos(angle), 15 * Math.sin(angle)) };
    });
    if (number % 4 === 0) ways.push({ id: number, tags, nodes: times(CORNERS + 1, (i) => ring[i % CORNERS].id) });
    else nodes.push({ id: number * 32, ...position, tags });
    nodes.push(...ring);
  }
  return Buffer.concat([denseBlock(nodes), wayBlock(ways)]);
}

async function timeLoad(path, env) {
  const startedAt = performance.now();
  const options = { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'inherit'] };
  const child = spawn(process.execPath, [COMMAND, 'venues', 'import', path], options);
  let megabytes = 0;
  const watching = setInterval(() => {
    megabytes = Math.max(megabytes, usageOf(child.pid).peakMegabytes);
  }, 100);
  const [code, signal] = await once(child, 'exit').finally(() => clearInterval(watching));
  if (code !== 0) throw new Error(`The load ended with ${signal ?? code}.`);
  return { seconds: (performance.now() - startedAt) / 1000, megabytes };
}

/** At venues, and so mostly in towns. The first are repeated untimed, to warm the code but not the cache. */
async function timeEach(spots, work) {
  for (let i = 0; i < 500; i++) await work(spots[i % 10]);
  const samples = [];
  for (const spot of spots) {
    const startedAt = performance.now();
    await work(spot);
    samples.push(performance.now() - startedAt);
  }
  return samples;
}

const spread = (ms) => `median ${quantile(ms, 0.5).toFixed(1)} ms, p95 ${quantile(ms, 0.95).toFixed(1)} ms`;

/** Times one bystander's check-in after another, from fix to webhook, for as long as the load lasts. */
async function delaysDuring(load, nextPhone, receiver, pauseMs = 50) {
  const delays = [];
  let isOver = false;
  const loading = load().finally(() => {
    isOver = true;
  });
  while (!isOver) {
    const phone = nextPhone();
    const startedAt = performance.now();
    const delivered = new Promise((done) => Object.assign(receiver, { onCheckin: done }));
    await Promise.all([phone.report(east(0)), delivered]);
    delays.push(performance.now() - startedAt);
    await sleep(pauseMs);
  }
  await loading;
  return delays;
}

export async function catalogue() {
  const [sojourn, receiver] = await Promise.all([startInstallation(), startCountingReceiver()]);
  try {
    const path = join(sojourn.env.SOJOURN_DATA_DIR, 'venues');
    appendFileSync(path, IS_OSM ? headerBlock() : 'name,lat,lon,category,opening_hours\n');
    for (const venues of venueBatches()) appendFileSync(path, IS_OSM ? osmOf(venues) : csvOf(venues));

    const users = await sojourn.addUsers(BYSTANDERS);
    const phones = [];
    for (const user of users) {
      await user.post('places', { name: 'Cafe', ...east(0), dwell: 0 });
      await user.post('destinations', { kind: 'webhook', url: receiver.url });
      phones.push(await pairPhone(user, sojourn.url));
    }
    const idle = await delaysDuring(
      () => sleep(3000),
      () => phones.pop(),
      receiver,
      1000,
    );
    const loading = timeLoad(path, sojourn.env);
    const delays = await delaysDuring(
      () => loading,
      () => phones.pop(),
      receiver,
      1000,
    );
    const load = await loading;
    const spots = venueBatches().next().value.slice(0, GUESSES);
    const found = [];
    const [around, guesses] = await withPlatform(sojourn.env, async (platform) => {
      const user = await getUser(platform.store, users[0].id);
      const to = Date.now();
      return [
        await timeEach(spots, async (spot) =>
          found.push((await catalogueAround(platform.store, spot, AROUND_METRES)).length),
        ),
        await timeEach(spots, ({ lat, lon }) => guessVenues(platform, user, [{ lat, lon, from: to - HOUR, to }])),
      ];
    });
    const megabytesOf = (file) => whole(statSync(file).size / 2 ** 20);
    const addedMs = quantile(delays, 0.99) - quantile(idle, 0.5);
    return [
      {
        what: `Loading ${whole(VENUES)} venues from ${IS_OSM ? 'an extract' : 'CSV'}`,
        figure: `${whole(load.seconds)} s in ${whole(load.megabytes)} MB`,
        target: '< 600 s, < 500 MB',
        met: load.seconds < 600 && load.megabytes < 500,
      },
      {
        what: 'The store’s file',
        figure: `${megabytesOf(join(sojourn.env.SOJOURN_DATA_DIR, 'store.db'))} MB`,
        baseline: `the file loaded: ${megabytesOf(path)} MB`,
        target: '',
      },
      {
        what: 'Check-ins meanwhile',
        figure: `p99 ${whole(addedMs)} ms later, at most ${whole(Math.max(...delays))} ms, in ${delays.length}`,
        baseline: `${whole(quantile(idle, 0.5))} ms idle`,
        target: 'p99 ≤ 250 ms later',
        met: addedMs <= 250,
      },
      {
        what: `The venues within ${AROUND_METRES} m: median ${quantile(found, 0.5)}, p95 ${quantile(found, 0.95)}`,
        figure: spread(around),
        target: '',
      },
      { what: 'A guess', figure: spread(guesses), target: 'p95 < 5 ms', met: quantile(guesses, 0.95) < 5 },
    ];
  } finally {
    receiver.close();
    await sojourn.dispose();
  }
}
