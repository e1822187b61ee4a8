import { setTimeout as sleep } from 'node:timers/promises';
import { createUser } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import { createSource } from '@sojourn/devices';
import { chunksOf } from '@sojourn/runtime/collections';
import { until } from '../support/wait.ts';
import { listenOnLoopback, usageOf, whole, withInstallation } from './measure.ts';

const SOURCES = 100_000;
const QUOTA_PER_MINUTE = 120_000;
const MEASURED_MINUTES = 2;
/** Sources that were added together take two intervals to spread out. */
const SETTLING_MS = 2 * MINUTE;

/** A Traccar server on which every device has a new position whenever it is asked. */
function traccarFor(polledAt, requestTimes) {
  return (request, response) => {
    const now = Date.now();
    polledAt[Number(/deviceId=(\d+)/.exec(request.url)[1])].push(now);
    requestTimes.push(now);
    const fixTime = new Date(now - 5000).toISOString();
    response.end(`[{"fixTime":"${fixTime}","valid":true,"latitude":49.1,"longitude":2.9,"accuracy":9,"speed":0}]`);
  };
}

function fullestMinute(times) {
  let [fullest, oldest] = [0, 0];
  for (const [index, time] of times.entries()) {
    while (times[oldest] <= time - MINUTE) oldest++;
    fullest = Math.max(fullest, index + 1 - oldest);
  }
  return fullest;
}

/** The gap after a source's first poll is left out: it is stretched on purpose, to spread sources out. */
function longestGap([, ...times], from, to) {
  const edges = [times.findLast((time) => time < from) ?? from, ...times.filter((time) => time >= from), to];
  return Math.max(...edges.slice(1).map((time, index) => time - edges[index]));
}

export async function polling() {
  const [polledAt, requestTimes] = [Array.from({ length: SOURCES }, () => []), []];
  const tracker = await listenOnLoopback(traccarFor(polledAt, requestTimes));
  const env = { SOJOURN_POLL_QUOTAS: `127.0.0.1=${QUOTA_PER_MINUTE}/60` };
  return withInstallation({ env }, async ({ platform, serve }) => {
    const connection = { kind: 'traccar', url: tracker.url, token: 'a-token' };
    const add = async (n) => {
      const user = await createUser(platform, { email: `user-${n}@example.org` });
      await createSource(platform, user, {
        name: 'Traccar',
        connection,
        device: String(n),
        intervalSeconds: 60,
        enabled: true,
      });
    };
    for (const some of chunksOf([...polledAt.keys()], 2000)) await Promise.all(some.map(add));
    const { child } = await serve();
    await until('the first poll', () => requestTimes.length > 0);
    await sleep(SETTLING_MS);
    const [from, before] = [Date.now(), usageOf(child.pid)];
    await sleep(MEASURED_MINUTES * MINUTE);
    const [to, after] = [Date.now(), usageOf(child.pid)];

    const polls = requestTimes.filter((time) => time >= from).length;
    const [perMinute, fullest] = [(polls * MINUTE) / (to - from), fullestMinute(requestTimes)];
    const longest = polledAt.reduce((most, times) => Math.max(most, longestGap(times, from, to)), 0);
    const cost = (after.cpuMicroseconds - before.cpuMicroseconds) / polls;
    return [
      {
        what: `Polling ${whole(SOURCES)} sources`,
        figure: `${whole(perMinute)} a minute at ${whole(cost)} µs each; longest gap ${whole(longest / 1000)} s`,
        baseline: `fullest minute ${whole(fullest)} of a quota of ${whole(QUOTA_PER_MINUTE)}`,
        target: 'each once a minute',
        // A source is never polled early, so each gap is a little over the minute.
        met: perMinute >= 0.97 * SOURCES && fullest <= QUOTA_PER_MINUTE && longest <= 1.5 * MINUTE,
      },
    ];
  }).finally(tracker.close);
}
