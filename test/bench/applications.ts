import { setTimeout as sleep } from 'node:timers/promises';
import { createApiToken } from '@sojourn/accounts';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { setGroupCaps } from '@sojourn/operations';
import { chunksOf } from '@sojourn/runtime/collections';
import { apiClient } from '../support/installation.ts';
import { until } from '../support/wait.ts';
import { inventCustomers, inventShops } from './customers.ts';
import { quantile, seededRandom, startCountingReceiver, usageOf, whole, withInstallation } from './measure.ts';
import { addPhones, addUser, Connection, sendInTurn, uploadOf } from './phones.ts';

const PEOPLE = Number(process.env.BENCH_PEOPLE ?? 100_000);
const PLACES = Number(process.env.BENCH_PLACES ?? 100_000);
const MINUTES = Number(process.env.BENCH_MINUTES ?? 6);
const BURST = Number(process.env.BENCH_BURST ?? 30_000);
const FEW_PLACES = 100;
const PLACES_A_REQUEST = 10_000;
const FIXES_A_BATCH = 1000;
const CONNECTIONS = 3;
const PROBES = { idle: 20, most: 200, gapMs: 200 };
const NO_CAPS = { people: 10_000_000, places: 10_000_000, rate: 10_000_000 };
const KINDS = { 'checkin.created': 'arrival', 'checkin.ended': 'departure' };
/** Where no invented customer goes. */
const KIOSK = { lat: -20, lon: 20 };

const progress = (text) => console.error(`${new Date().toISOString().slice(11, 19)} ${text}`);

/** A new user's group, with a key and a webhook. */
async function addApplication({ platform, server, receiver }) {
  const { token } = await createApiToken(platform, (await addUser(platform, [])).id, 'Benchmark');
  const owner = apiClient(server.url, token);
  const { id } = await owner.post('groups', { name: 'Shops' });
  await setGroupCaps(platform, id, NO_CAPS);
  await owner.post(`groups/${id}/destinations`, { kind: 'webhook', url: receiver.url });
  const { key } = await owner.post(`groups/${id}/keys`, { name: 'Server' });
  const head = `POST /ingest/groups/${id}/fixes HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${key}`;
  return {
    async putPlaces(places) {
      const api = apiClient(server.url, key);
      for (const items of chunksOf(places, PLACES_A_REQUEST)) await api.put(`groups/${id}/places`, { items });
    },
    uploadOf(fixes) {
      const body = `{"fixes":[${fixes.join()}]}`;
      return `${head}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
    },
  };
}

/** Never parts a person's fixes that follow each other, as batches overlap. */
function* batchesOf(fixes) {
  const personOf = (fix) => fix.slice(0, fix.indexOf(','));
  const batch = [];
  for (const fix of fixes) {
    if (batch.length >= FIXES_A_BATCH && personOf(fix) !== personOf(batch.at(-1))) yield batch.splice(0);
    batch.push(fix);
  }
  if (batch.length > 0) yield batch;
}

/**
 * Sends the fixes, and waits until they are processed and as many events have come as are expected. Events count from the
 * start of the warm-up, as a timer can bring one forward while a person's next fix waits for that to end.
 */
async function play({ platform, server, receiver }, application, fixes, { expected, heard }) {
  const batches = batchesOf(fixes);
  let [count, lastAt] = [0, 0];
  receiver.onEvent = (type, { person, place }) => {
    heard.push(`${person} ${KINDS[type]} ${place.externalId}`);
    lastAt = performance.now();
  };
  const [startedAt, before] = [performance.now(), usageOf(server.child.pid)];
  async function sendSome(connection) {
    for (const batch of batches) {
      count += batch.length;
      if (!(await connection.send(application.uploadOf(batch)))) throw new Error('A batch got no 200.');
    }
    connection.close();
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, () => sendSome(new Connection(server.url))));
  const { published } = await platform.queue.progress('inputs');
  await until('the queue', async () => (await platform.queue.progress('inputs')).finished >= published, 10 * MINUTE);
  lastAt = performance.now();
  await until(
    'the events',
    () => heard.length >= expected.length || performance.now() - lastAt > 30 * SECOND,
    30 * MINUTE,
  );
  const [seconds, after] = [(lastAt - startedAt) / SECOND, usageOf(server.child.pid)];
  // Any that should not come get a moment to do so.
  await sleep(SECOND);
  return {
    rate: count / seconds,
    microsecondsPerFix: (after.cpuMicroseconds - before.cpuMicroseconds) / count,
    peakMegabytes: after.peakMegabytes,
    events: heard.length,
    expected: expected.length,
    areAsExpected: heard.sort().join() === expected.sort().join(),
  };
}

/** Delays from fix to webhook for bystanders, before and during a burst in which each fix adds a person and checks them in. */
async function measureBystanders(site) {
  const { platform, server, receiver } = site;
  const [flooder, other] = [await addApplication(site), await addApplication(site)];
  for (const each of [flooder, other])
    await each.putPlaces([{ externalId: 'kiosk', name: 'Kiosk', dwell: 0, ...KIOSK }]);
  const count = PROBES.idle + PROBES.most;
  const phones = await addPhones(platform, { count, dwell: 0, webhookUrl: receiver.url, random: seededRandom(1) });
  const arrival = (person) => JSON.stringify({ person, time: Date.now(), ...KIOSK, accuracy: 10, speed: 0 });
  const waiting = new Map();
  let flooded = 0;
  receiver.onEvent = (_, { person, userId }) => {
    if (person?.startsWith('flood')) flooded++;
    else waiting.get(person ?? userId)?.();
  };
  async function delayOf(who, upload) {
    const sentAt = performance.now();
    const heard = new Promise((resolve) => waiting.set(who, resolve));
    await sendInTurn(server.url, [upload]);
    await Promise.race([heard, sleep(2 * MINUTE, undefined, { ref: false })]);
    return performance.now() - sentAt;
  }
  /** Probes leave on time, however slow the last: a user's phone, and a new person of another group. */
  async function probeWhile(goesOn) {
    const delays = [];
    for (; phones.length > 0 && goesOn(delays.length / 2); await sleep(PROBES.gapMs)) {
      const phone = phones.pop();
      delays.push(delayOf(phone.userId, uploadOf(phone, { metresAway: 0, time: Date.now() })));
      delays.push(delayOf(`for-${phone.userId}`, other.uploadOf([arrival(`for-${phone.userId}`)])));
    }
    return Promise.all(delays);
  }
  const idle = await probeWhile((sent) => sent < PROBES.idle);
  const burst = flooder.uploadOf(Array.from({ length: BURST }, (_, n) => arrival(`flood-${n}`)));
  const [loaded] = await Promise.all([probeWhile(() => flooded < BURST), sendInTurn(server.url, [burst])]);
  return { idle, loaded };
}

async function runApplication(placeCount, afterwards) {
  const receiver = await startCountingReceiver();
  return withInstallation({}, async ({ platform, serve }) => {
    const site = { platform, receiver, server: await serve() };
    const [application, shops] = [await addApplication(site), inventShops(placeCount)];
    const loadedFrom = performance.now();
    await application.putPlaces(shops);
    const loadSeconds = (performance.now() - loadedFrom) / SECOND;
    progress(`${whole(placeCount)} places loaded; adding ${whole(PEOPLE)} people`);
    const customers = inventCustomers(PEOPLE, shops, MINUTES);
    const [early, heard] = [customers.eventsOf('warmUp'), []];
    const warmUp = await play(site, application, customers.warmUp(), { expected: early, heard });
    progress(`warm-up: ${JSON.stringify(warmUp)}`);
    const expected = early.concat(customers.eventsOf('measured'));
    const measured = await play(site, application, customers.measured(), { expected, heard });
    progress(`measured: ${JSON.stringify(measured)}`);
    return { ...measured, loadSeconds, ...(await afterwards?.(site)) };
  }).finally(receiver.close);
}

export async function applications() {
  const large = await runApplication(PLACES);
  const small = await runApplication(FEW_PLACES, measureBystanders);
  const growth = large.microsecondsPerFix / small.microsecondsPerFix;
  const delaysOf = (delays) => `p50 ${whole(quantile(delays, 0.5))} ms, p99 ${whole(quantile(delays, 0.99))} ms`;
  return [
    {
      what: `Loading ${whole(PLACES)} places`,
      figure: `${large.loadSeconds.toFixed(1)} s`,
      target: '< 30 s',
      met: large.loadSeconds < 30,
    },
    {
      what: `${whole(PEOPLE)} people, batches of 1,000, upload to webhook`,
      figure: `${whole(large.rate)} fixes/s, in ${whole(large.peakMegabytes)} MB`,
      baseline: `${whole(small.rate)}/s with ${FEW_PLACES} places`,
      target: '≥ 30,000',
      met: large.rate >= 30_000,
    },
    {
      what: 'Their arrivals and departures',
      figure: `${whole(large.events)} of ${whole(large.expected)}`,
      baseline: `${whole(small.events)} of ${whole(small.expected)}`,
      target: 'those expected, and no other',
      met: large.areAsExpected && small.areAsExpected && large.expected > 0,
    },
    {
      what: 'CPU for a fix',
      figure: `${whole(large.microsecondsPerFix)} µs, ${growth.toFixed(2)} of the baseline`,
      baseline: `${whole(small.microsecondsPerFix)} µs with ${FEW_PLACES} places`,
      target: '≤ 1.5',
      met: growth <= 1.5,
    },
    ...['A user’s', 'Another group’s'].map((whose, kind) => {
      const [idle, loaded] = [small.idle, small.loaded].map((delays) => delays.filter((_, n) => n % 2 === kind));
      return {
        what: `${whose} check-in while ${whole(BURST)} new people arrive at once`,
        figure: `${delaysOf(loaded)}, of ${loaded.length}`,
        baseline: `${delaysOf(idle)} idle`,
        target: 'p99 < 1 s',
        met: quantile(loaded, 0.99) < SECOND,
      };
    }),
  ];
}
