import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { queueEmptied } from './flood.ts';
import { countLosses } from './losses.ts';
import { quantile, startCountingReceiver, usageOf, whole, withInstallation } from './measure.ts';
import { addPopulation } from './population.ts';
import { Traffic } from './traffic.ts';

const PHONES = Number(process.env.BENCH_PHONES ?? 500_000);
const MINUTES = Number(process.env.BENCH_MINUTES ?? 10);
const SMALL_FLEET = { count: 10_000, minutes: 2 };
const CAUGHT_UP_MS = SECOND;
const LONGEST_CATCH_UP_MS = 12 * MINUTE;

const progress = (text) => console.error(`${new Date().toISOString().slice(11, 19)} ${text}`);

/** How long the oldest fix has waited, on its phone or in the queue. */
async function backlogMs({ platform, traffic }) {
  const { oldestPublishedAt } = await platform.queue.backlog('inputs');
  return Math.max(traffic.behindMs, Date.now() - (oldestPublishedAt ?? Date.now()));
}

/** Seconds until every phone has reported to this process and the backlog is gone. Infinity if that never comes. */
async function secondsToCatchUp(fleet, since) {
  let lastBehindAt = Date.now();
  for (const from = Date.now(); Date.now() - since < LONGEST_CATCH_UP_MS; await sleep(SECOND)) {
    const backlog = await backlogMs(fleet);
    if (backlog > CAUGHT_UP_MS) lastBehindAt = Date.now();
    if (Math.round((Date.now() - from) / SECOND) % 15 === 0) progress(`${whole(backlog)} ms behind`);
    if (Date.now() - from > MINUTE && Date.now() - lastBehindAt > 10 * SECOND) return (lastBehindAt - since) / SECOND;
  }
  return Number.POSITIVE_INFINITY;
}

async function measureSteady(fleet, minutes) {
  const { server, traffic, delays } = fleet;
  const [before, fixesBefore, backlogs] = [usageOf(server.child.pid), traffic.accepted, []];
  delays.length = 0;
  for (let minute = 0; minute < minutes; minute++) {
    const [samples, endsAt] = [[], Date.now() + MINUTE];
    for (; Date.now() < endsAt; await sleep(SECOND)) samples.push(await backlogMs(fleet));
    backlogs.push(quantile(samples, 0.5));
    const { megabytes } = usageOf(server.child.pid);
    progress(`${whole(backlogs.at(-1))} ms behind, at most ${whole(Math.max(...samples))}; ${whole(megabytes)} MB`);
  }
  const [after, fixes] = [usageOf(server.child.pid), traffic.accepted - fixesBefore];
  return {
    rate: fixes / (minutes * 60),
    microsecondsPerFix: (after.cpuMicroseconds - before.cpuMicroseconds) / fixes,
    peakMegabytes: after.peakMegabytes,
    lastBacklogMs: backlogs.at(-1),
    checkins: delays.length,
    p50: quantile(delays, 0.5),
    p99: quantile(delays, 0.99),
  };
}

async function killAndCatchUp(fleet) {
  const killedAt = Date.now();
  await fleet.server.crashAndRestart();
  const seconds = await secondsToCatchUp(fleet, killedAt);
  const { peakMegabytes } = usageOf(fleet.server.child.pid);
  await fleet.traffic.stop();
  await queueEmptied(fleet.platform);
  const afterKill = { seconds, peakMegabytes, lost: await countLosses(fleet) };
  progress(JSON.stringify(afterKill));
  return afterKill;
}

async function runFleet({ count, minutes, withKill }) {
  const receiver = await startCountingReceiver();
  return withInstallation({}, async ({ platform, serve }) => {
    progress(`adding ${whole(count)} users`);
    const { phones, startAt } = await addPopulation(platform, count, receiver.url);
    const bytesPerUser = statSync(join(platform.config.backend.dataDir, 'store.db')).size / count;
    const [byUser, delays] = [new Map(phones.map((phone) => [phone.userId, phone])), []];
    receiver.onCheckin = (userId) => delays.push(Date.now() - byUser.get(userId).takenAt);
    const server = await serve();
    const traffic = new Traffic(server.url, phones, startAt);
    const fleet = { platform, server, traffic, phones, startAt, receiver, delays };
    try {
      await secondsToCatchUp(fleet, Date.now());
      const steady = await measureSteady(fleet, minutes);
      progress(JSON.stringify(steady));
      return { ...steady, bytesPerUser, afterKill: withKill && (await killAndCatchUp(fleet)) };
    } finally {
      await traffic.stop();
    }
  }).finally(receiver.close);
}

export async function fleet() {
  const large = await runFleet({ count: PHONES, minutes: MINUTES, withKill: true });
  const small = await runFleet(SMALL_FLEET);
  const { lost, ...afterKill } = large.afterKill;
  const growth = large.microsecondsPerFix / small.microsecondsPerFix;
  return [
    {
      what: `${whole(PHONES)} phones, a fix a minute, for ${MINUTES} minutes`,
      figure: `${whole(large.rate)} fixes/s; ${whole(large.lastBacklogMs)} ms behind in the last minute`,
      target: 'no growing backlog',
      met: large.lastBacklogMs <= CAUGHT_UP_MS,
    },
    {
      what: 'Fix to webhook',
      figure: `p50 ${whole(large.p50)} ms, p99 ${whole(large.p99)} ms, of ${whole(large.checkins)}`,
      baseline: `p99 ${whole(small.p99)} ms for 10,000`,
      target: 'p99 < 1 s',
      met: large.p99 < SECOND,
    },
    {
      what: 'Memory and disk',
      figure: `${whole(large.peakMegabytes)} MB at peak; ${whole(large.bytesPerUser)} bytes a user before history`,
      baseline: `${whole(small.peakMegabytes)} MB for 10,000`,
      target: '≤ 4,096 MB',
      met: large.peakMegabytes <= 4096,
    },
    {
      what: 'CPU for a fix',
      figure: `${whole(large.microsecondsPerFix)} µs, ${growth.toFixed(2)} of the baseline`,
      baseline: `${whole(small.microsecondsPerFix)} µs for 10,000`,
      target: '≤ 1.5',
      met: growth <= 1.5,
    },
    {
      what: 'After a SIGKILL',
      figure: `${lost.checkins} check-ins and ${lost.fixes} fixes lost, ${lost.deadLetters} dead letters; caught up in ${whole(afterKill.seconds)} s, in ${whole(afterKill.peakMegabytes)} MB`,
      target: 'none lost; ≤ 120 s',
      met: Object.values(lost).every((count) => count === 0) && afterKill.seconds <= 120,
    },
  ];
}
