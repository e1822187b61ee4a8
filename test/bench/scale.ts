import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { packFix } from '@sojourn/domain/history/packed-fix';
import { publishInputs } from '@sojourn/domain/tracking/inputs';
import { startCountingReceiver, usageOf, whole, withInstallation } from './measure.ts';
import { Population } from './population.ts';

const MILLION = 1_000_000;
const FIXES_A_SECOND = MILLION / 60;
const PUBLISH_EVERY_MS = 100;
/** An allowance for writing the tracks, whose last fix should be about a minute old when the run starts. */
const SEEDING_MS_A_USER = 0.1;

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

/** Runs every service in one process under a million users' load. */
async function runPopulation({ count, placeCount, seconds }) {
  const receiver = await startCountingReceiver();
  return withInstallation({}, async ({ platform, serve, metric }) => {
    const population = await Population.create(platform, { count, placeCount, webhookUrl: receiver.url });
    const minutes = Math.ceil((seconds * FIXES_A_SECOND) / count);
    const readyAt = Date.now() + 10 * SECOND + count * SEEDING_MS_A_USER;
    const startAt = readyAt + seconds * SECOND - minutes * MINUTE;
    await population.startAt(startAt, minutes);
    await sleep(readyAt - Date.now());
    const { child } = await serve();

    const waits = [];
    const noteWait = async () => {
      const { oldestPublishedAt } = await platform.queue.backlog('inputs');
      waits.push(oldestPublishedAt === null ? 0 : (Date.now() - oldestPublishedAt) / SECOND);
    };
    const bytesOf = (file) => statSync(join(platform.config.backend.dataDir, file)).size;
    const seededBytes = bytesOf('store.db');
    const [before, began] = [usageOf(child.pid), Date.now()];
    await feed(population, startAt, seconds, noteWait);
    const [after, fixes] = [usageOf(child.pid), await metric('inputs_processed_total')];
    return {
      waits,
      rate: (fixes * SECOND) / (Date.now() - began),
      microsecondsAFix: (after.cpuMicroseconds - before.cpuMicroseconds) / fixes,
      peakMegabytes: after.peakMegabytes,
      tripsAFix: (await metric('store_round_trips_total')) / fixes,
      checkins: receiver.checkins,
      bytesAUser: seededBytes / count,
      storeBytesAFix: (bytesOf('store.db') - seededBytes) / fixes,
      queueBytesAFix: bytesOf('queue.db') / fixes,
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
  const large = await runPopulation({ count: MILLION, placeCount: 10, seconds: 300 });
  const [first, last] = [large.waits.slice(0, 60), large.waits.slice(-60)].map(mean);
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
