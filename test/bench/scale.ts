import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getUser } from '@sojourn/accounts/users/users';
import { MINUTE, SECOND } from '@sojourn/core/time/time';
import { deliveries } from '@sojourn/delivery/tables';
import { askForHeldFixes } from '@sojourn/tracking/catch-up';
import { readKeptFixes } from '@sojourn/tracking/history/fixes';
import { packFix } from '@sojourn/tracking/history/packed-fix';
import { publishInputs } from '@sojourn/tracking/inputs';
import { until } from '../support/wait.ts';
import { startCountingReceiver, usageOf, whole, withInstallation } from './measure.ts';
import { Population } from './population.ts';

const MILLION = 1_000_000;
const FIXES_A_SECOND = MILLION / 60;
const PUBLISH_EVERY_MS = 100;
/** An allowance for writing the tracks, whose last fix should be about a minute old when the run starts. */
const SEEDING_MS_A_USER = 0.1;
const USERS_CHECKED = 1000;
/** Until fixes have been held for their full time, less work is done than will be later. */
const SETTLING_SECONDS = 720;

/** Sends `FIXES_A_SECOND` to the queue. With under a million users, their minutes pass faster than the clock's. */
async function feed({ platform, people }, startAt, seconds, eachSecond) {
  const began = Date.now();
  const total = Math.round(seconds * FIXES_A_SECOND);
  for (let sent = 0, sampled = 0; sent < total; await sleep(PUBLISH_EVERY_MS)) {
    const now = Date.now();
    const inputs = [];
    for (const due = Math.min(total, ((now - began) / SECOND) * FIXES_A_SECOND); sent < due; sent++) {
      const { id, life } = people[sent % people.length];
      const minutes = sent / people.length;
      inputs.push([id, packFix(life.fixAt(Math.floor(minutes), Math.round(startAt + minutes * MINUTE), now))]);
    }
    await publishInputs(platform, inputs);
    for (; sampled < (now - began) / SECOND; sampled++) await eachSecond();
  }
}

async function deliveryWaitOf({ store }) {
  const now = Date.now();
  const [oldest] = await store.due(deliveries, { upTo: now, limit: 1 });
  return oldest ? (now - oldest.value.post.createdAt) / SECOND : 0;
}

/** Kills the server, has its successor wake some users, and counts the fixes that their history lacks. */
async function afterCrash(server, { platform, people }, startAt, minutes) {
  const killedAt = Date.now();
  await server.crashAndRestart();
  const sample = people.filter((_, n) => n % (people.length / USERS_CHECKED) === 0);
  await Promise.all(sample.map(({ id }) => askForHeldFixes(platform, id)));
  const isDone = async () => (await platform.queue.backlog('inputs')).messages === 0;
  await until('the backlog to clear', isDone, 30 * MINUTE);
  const resumedSeconds = (Date.now() - killedAt) / SECOND;
  const range = { from: startAt, to: startAt + minutes * MINUTE };
  const histories = await Promise.all(
    sample.map(async ({ id }) => readKeptFixes(platform.store, await getUser(platform.store, id), range)),
  );
  const missing = histories.reduce((sum, kept) => sum + minutes - kept.length, 0);
  return { missing, resumedSeconds, resumedMegabytes: usageOf(server.child.pid).peakMegabytes };
}

/** Runs every service in one process under a million users' load. It measures `seconds`, after `settlingSeconds`. */
async function runPopulation({ count, placeCount, seconds, settlingSeconds = 0 }) {
  const receiver = await startCountingReceiver();
  return withInstallation({}, async ({ platform, serve, metric }) => {
    const population = await Population.create(platform, { count, placeCount, webhookUrl: receiver.url });
    const allSeconds = settlingSeconds + seconds;
    const minutes = Math.round((allSeconds * FIXES_A_SECOND) / count);
    const readyAt = Date.now() + 10 * SECOND + count * SEEDING_MS_A_USER;
    const startAt = readyAt + allSeconds * SECOND - minutes * MINUTE;
    await population.startAt(startAt, minutes);
    await sleep(readyAt - Date.now());
    const server = await serve();

    const bytesOf = (file) => statSync(join(platform.config.backend.dataDir, file)).size;
    const seededBytes = bytesOf('store.db');
    const snapshot = async () => ({
      at: Date.now(),
      ...usageOf(server.child.pid),
      fixes: await metric('inputs_processed_total'),
      trips: await metric('store_round_trips_total'),
      held: await metric('fixes_held'),
      checkins: receiver.checkins,
      deliveryWait: await deliveryWaitOf(platform),
    });
    const waits = [];
    let starting = snapshot();
    await feed(population, startAt, allSeconds, async () => {
      const { oldestPublishedAt } = await platform.queue.backlog('inputs');
      waits.push(oldestPublishedAt === null ? 0 : (Date.now() - oldestPublishedAt) / SECOND);
      if (waits.length === settlingSeconds) starting = snapshot();
    });
    const [before, after] = [await starting, await snapshot()];
    const fixes = after.fixes - before.fixes;
    return {
      settlingWaits: waits.slice(0, settlingSeconds),
      waits: waits.slice(settlingSeconds),
      held: [before.held, after.held],
      deliveryWaits: [before.deliveryWait, after.deliveryWait],
      rate: (fixes * SECOND) / (after.at - before.at),
      microsecondsAFix: (after.cpuMicroseconds - before.cpuMicroseconds) / fixes,
      peakMegabytes: after.peakMegabytes,
      tripsAFix: (after.trips - before.trips) / fixes,
      checkins: after.checkins - before.checkins,
      bytesAUser: seededBytes / count,
      storeBytesAFix: (bytesOf('store.db') - seededBytes) / after.fixes,
      queueBytesAFix: bytesOf('queue.db') / after.fixes,
      ...(settlingSeconds > 0 && (await afterCrash(server, population, startAt, minutes))),
    };
  }).finally(receiver.close);
}

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

function growthRow(what, small, large) {
  const ratio = large.microsecondsAFix / small.microsecondsAFix;
  const figure = `${whole(large.microsecondsAFix)} µs of CPU a fix, ${ratio.toFixed(2)} of the baseline`;
  return { what, figure, baseline: `${whole(small.microsecondsAFix)} µs`, target: '≤ 2', met: ratio <= 2 };
}

export async function millionUsers() {
  const small = await runPopulation({ count: 10_000, placeCount: 10, seconds: 60 });
  const large = await runPopulation({
    count: MILLION,
    placeCount: 10,
    seconds: 300,
    settlingSeconds: SETTLING_SECONDS,
  });
  const [first, last] = [large.waits.slice(0, 60), large.waits.slice(-60)].map(mean);
  const [heldBefore, heldAfter] = large.held;
  return [
    {
      what: 'A million users for 5 minutes: backlog',
      figure: `${last.toFixed(1)} s old in the last minute; ${whole(large.rate)} fixes/s, ${whole(large.checkins)} check-ins`,
      baseline: `${first.toFixed(1)} s in the first`,
      target: 'does not grow',
      // The age saws up and down by a batch, which is no growth.
      met: last <= first + 0.5 && large.rate >= 0.99 * FIXES_A_SECOND,
    },
    {
      what: 'A million users: fixes held back',
      figure: `${whole(heldAfter)} at the end`,
      baseline: `${whole(heldBefore)} at the start`,
      target: 'does not grow',
      // Two seconds' fixes, as the count also saws.
      met: heldAfter <= heldBefore + 2 * FIXES_A_SECOND,
    },
    {
      what: 'A million users: longest-due delivery',
      figure: `${large.deliveryWaits[1].toFixed(1)} s old at the end`,
      baseline: `${large.deliveryWaits[0].toFixed(1)} s at the start`,
      target: '≤ 5 s',
      met: large.deliveryWaits[1] <= 5,
    },
    {
      what: 'A million users: fixes missing after a kill',
      figure: `${large.missing} for ${whole(USERS_CHECKED)} users; at work again after ${whole(large.resumedSeconds)} s, in ${whole(large.resumedMegabytes)} MB`,
      target: '0',
      met: large.missing === 0,
    },
    {
      what: 'A million users: the 12 minutes before, from a start',
      figure: `backlog up to ${whole(Math.max(...large.settlingWaits))} s old, and over 5 s for ${large.settlingWaits.filter((wait) => wait > 5).length} s`,
      target: '',
    },
    {
      what: 'A million users: memory',
      figure: `${whole(large.peakMegabytes)} MB at peak; ${large.tripsAFix.toFixed(3)} round trips a fix`,
      baseline: `${whole(small.peakMegabytes)} MB for 10,000`,
      target: '≤ 2,000 MB',
      met: large.peakMegabytes <= 2000,
    },
    growthRow('Growth from 10,000 to 1,000,000 users', small, large),
    {
      what: 'Disk',
      figure: `${whole(large.bytesAUser)} bytes a user; for each fix, ${whole(small.storeBytesAFix)} in the store and ${whole(small.queueBytesAFix)} in the log`,
      target: '',
    },
  ];
}

export async function manyPlaces() {
  const few = await runPopulation({ count: 1000, placeCount: 10, seconds: 60 });
  const many = await runPopulation({ count: 1000, placeCount: 1000, seconds: 60 });
  return [growthRow('Growth from 10 to 1,000 places a user', few, many)];
}
