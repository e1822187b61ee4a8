import { statSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { deliveries } from '@sojourn/delivery';
import { chunksOf } from '@sojourn/runtime/collections';
import { SYSTEM } from '@sojourn/store';
import { journalAppends, packFix, publishInputs } from '@sojourn/tracking';
import { until } from '../support/wait.ts';
import { Life } from './lives.ts';
import { startCountingReceiver, usageOf, whole, withInstallation } from './measure.ts';
import { addUser } from './phones.ts';

/** Users share this many different days. */
const LIVES = 1000;
const PLACES_SEEDED_AT_ONCE = 5000;
const FIXES_PER_PUBLISH = 1000;
/** Most users start at a place, and check in there within these. */
const WARM_UP_MINUTES = 8;

async function addPeople(platform, { count, placeCount, webhookUrl }) {
  const lives = Array.from({ length: LIVES }, (_, seed) => new Life(seed, placeCount));
  const everyone = Array.from({ length: count }, (_, n) => lives[n % LIVES]);
  const addOne = async (life) => ({ life, id: (await addUser(platform, life.places, webhookUrl)).id });
  const people = [];
  for (const some of chunksOf(everyone, Math.ceil(PLACES_SEEDED_AT_ONCE / placeCount))) {
    people.push(...(await Promise.all(some.map(addOne))));
  }
  return people;
}

/** Queues everyone's fix of one minute, and waits for them, so that no batch has two fixes of one user to save together. */
async function playMinute(platform, people, minute, time) {
  for (const some of chunksOf(people, FIXES_PER_PUBLISH)) {
    const inputs = some.map(({ id, life }) => [id, packFix(life.fixAt(minute, time, Date.now()))]);
    await publishInputs(platform, inputs);
  }
  await until('the backlog to clear', async () => (await platform.queue.backlog('inputs')).messages === 0, 30 * MINUTE);
}

/** Runs every service in one process, with the users' minutes passing as fast as it takes them. */
async function runPeople({ count, placeCount, minutes }) {
  const receiver = await startCountingReceiver();
  return withInstallation({}, async ({ platform, serve, metric }) => {
    const people = await addPeople(platform, { count, placeCount, webhookUrl: receiver.url });
    const { child } = await serve();
    const isFlushed = async () => (await platform.store.count(journalAppends, SYSTEM)) === 0;
    const flushed = () => until('the fix journal to empty', isFlushed, 30 * MINUTE);
    const snapshot = async () => ({
      ...usageOf(child.pid),
      checkins: receiver.checkins,
      trips: await metric('store_round_trips_total'),
      storeBytes: statSync(join(platform.config.backend.dataDir, 'store.db')).size,
    });
    const startAt = Date.now() - (WARM_UP_MINUTES + minutes) * MINUTE;
    async function play(from, to) {
      for (let minute = from; minute < to; minute++)
        await playMinute(platform, people, minute, startAt + minute * MINUTE);
    }
    await play(0, WARM_UP_MINUTES);
    const isDelivered = async () => (await platform.store.due(deliveries, { upTo: Date.now(), limit: 1 })).length === 0;
    await until('the first check-ins', isDelivered, 30 * MINUTE);
    const [before, startedAt] = [await flushed().then(snapshot), performance.now()];
    await play(WARM_UP_MINUTES, WARM_UP_MINUTES + minutes);
    const tookMs = performance.now() - startedAt;
    const [after, fixes] = [await flushed().then(snapshot), count * minutes];
    return {
      rate: (fixes * SECOND) / tookMs,
      microsecondsPerFix: (after.cpuMicroseconds - before.cpuMicroseconds) / fixes,
      tripsPerFix: (after.trips - before.trips) / fixes,
      peakMegabytes: after.peakMegabytes,
      bytesPerUser: before.storeBytes / count,
      checkins: after.checkins - before.checkins,
    };
  }).finally(receiver.close);
}

function growthRow(what, small, large) {
  const ratio = large.microsecondsPerFix / small.microsecondsPerFix;
  const figure = `${whole(large.microsecondsPerFix)} µs of CPU a fix, ${ratio.toFixed(2)} of the baseline`;
  return { what, figure, baseline: `${whole(small.microsecondsPerFix)} µs`, target: '≤ 2', met: ratio <= 2 };
}

export async function manyUsers() {
  const small = await runPeople({ count: 10_000, placeCount: 10, minutes: 10 });
  const large = await runPeople({ count: 100_000, placeCount: 10, minutes: 10 });
  return [
    {
      what: '100,000 users, from the queue',
      figure: `${whole(large.rate)} fixes/s, ${large.tripsPerFix.toFixed(3)} round trips a fix, ${whole(large.checkins)} check-ins`,
      baseline: `${whole(small.rate)} fixes/s for 10,000`,
      target: 'a fix a minute from each',
      met: large.rate >= 100_000 / 60,
    },
    {
      what: '100,000 users: memory and disk',
      figure: `${whole(large.peakMegabytes)} MB at peak; ${whole(large.bytesPerUser)} bytes a user before history`,
      baseline: `${whole(small.peakMegabytes)} MB for 10,000`,
      target: '≤ 2,000 MB',
      met: large.peakMegabytes <= 2000,
    },
    growthRow('Growth from 10,000 to 100,000 users', small, large),
  ];
}

export async function manyPlaces() {
  const few = await runPeople({ count: 1000, placeCount: 10, minutes: 100 });
  const many = await runPeople({ count: 1000, placeCount: 1000, minutes: 100 });
  return [growthRow('Growth from 10 to 1,000 places a user', few, many)];
}
