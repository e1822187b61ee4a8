import { createUser } from '@sojourn/accounts';
import { createSource, listQuotaUse, schedulerLeases } from '@sojourn/devices';
import { groupBy } from '@sojourn/runtime/collections';
import { publishFixes, tracks } from '@sojourn/tracking';
import { expect, test } from 'vitest';
import { outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startInspected } from './kept.ts';
import { startTracker } from './trackers.ts';

const [SOURCES, MOVING, INTERVAL_SECONDS] = [2000, 100, 10];
const QUOTA = { requests: 1200, seconds: 10 };

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const gapsOf = (polls) => polls.slice(1).map(({ at }, index) => at - polls[index].at);

/** Refuses any request that makes more than the quota in the window that ends with it. */
async function startStrictTracker() {
  const tracker = Object.assign(await startTracker('traccar'), { fullestWindow: 0 });
  // With a fix, a source has no need to ask for the list of devices. A coarse one leaves its user at rest.
  tracker.fixes.push({ time: Date.now(), lat: 49.1, lon: 2.9, accuracy: 2000 });
  let oldest = 0;
  tracker.intercept = () => {
    const { requests } = tracker;
    while (requests[oldest].at <= requests.at(-1).at - QUOTA.seconds * 1000) oldest++;
    tracker.fullestWindow = Math.max(tracker.fullestWindow, requests.length - oldest);
    return requests.length - oldest > QUOTA.requests ? [429, '', { 'retry-after': '1' }] : undefined;
  };
  return tracker;
}

async function addPeople(platform, connection) {
  const users = await Promise.all(
    Array.from({ length: SOURCES }, (_, n) => createUser(platform, { email: `user-${n}@example.org` })),
  );
  const drive = outing([[3, 0, 15]]).map((fix) => ({ ...fix, device: 'phone', received: Date.now() }));
  await Promise.all(users.slice(-MOVING).map(({ id }) => publishFixes(platform, id, drive)));
  await until('the drivers to be tracked', async () => (await platform.store.count(tracks)) === MOVING);
  const settings = { name: 'Traccar', connection, intervalSeconds: INTERVAL_SECONDS, enabled: true };
  await Promise.all(users.map((user, n) => createSource(platform, user, { ...settings, device: String(1000 + n) })));
}

test('three collectors keep 2,000 sources inside a quota, fairly, when one is killed', async ({ onTestFinished }) => {
  const tracker = await startStrictTracker();
  const env = { SOJOURN_POLL_QUOTAS: `127.0.0.1=${QUOTA.requests}/${QUOTA.seconds}` };
  const sojourn = await startInspected({ env, processes: [['processor']] });
  onTestFinished(() => Promise.all([sojourn.dispose(), tracker.close()]));
  const { platform } = sojourn;
  // Before any poll, as the tracker runs in this process and would time requests late while it is busy.
  await addPeople(platform, tracker.connection);
  // The first collector schedules, as it has the lease before the others start. That makes it the worst to lose.
  const scheduler = await sojourn.serve('collector');
  await until('a scheduler', async () => (await platform.store.count(schedulerLeases)) > 0);
  await Promise.all([sojourn.serve('collector'), sojourn.serve('collector')]);
  await until('half a round', () => tracker.requests.length > SOURCES / 2);
  const [use] = await listQuotaUse(platform, Date.now());
  await scheduler.stop('SIGKILL');
  const killedAt = Date.now();

  const bySource = () => groupBy(tracker.requests, ({ url }) => Number(url.searchParams.get('deviceId')) - 1000);
  const polledSince = () => [...bySource().values()].filter((polls) => polls.at(-1).at > killedAt).length;
  await until('every source to be polled after the kill', () => polledSince() === SOURCES, 170_000);

  const gaps = [...bySource()].map(([n, polls]) => ({ moving: n >= SOURCES - MOVING, gaps: gapsOf(polls) }));
  const [moving, still] = [true, false].map((kind) =>
    gaps.filter((each) => each.moving === kind).flatMap((each) => each.gaps),
  );
  const figures = {
    requests: tracker.requests.length,
    seconds: (tracker.requests.at(-1).at - tracker.requests[0].at) / 1000,
    fullestWindow: tracker.fullestWindow,
    shortestGapMs: Math.min(...moving, ...still),
    longestGapMs: Math.max(...moving, ...still),
    medianGapMs: { moving: median(moving), still: median(still) },
  };
  console.info(figures);
  expect(figures.fullestWindow).toBeLessThanOrEqual(QUOTA.requests);
  // The server sees when requests arrive, not when they were sent.
  expect(figures.shortestGapMs).toBeGreaterThanOrEqual(INTERVAL_SECONDS * 1000 - 1000);
  expect(figures.medianGapMs.moving).toBeLessThan(figures.medianGapMs.still);
  expect(use).toMatchObject({ provider: new URL(tracker.url).host, ...QUOTA });
  expect(use.requestsLastMinute).toBeGreaterThan(0);
}, 240_000);
