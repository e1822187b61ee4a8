import { once } from 'node:events';
import { createServer } from 'node:net';
import { readWorkers } from '@sojourn/platform';
import { messagesByPartition, packFix, publishFixes } from '@sojourn/tracking';
import { expect, test } from 'vitest';
import { freePort } from '../../infra/test-servers/ports.ts';
import { describeBackends } from '../support/backends.ts';
import { sojourn as run, Server } from '../support/command.ts';
import { east, keptFixes, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { closing, scrape, startWithPlatform, useOwnership } from './support.ts';

const own = useOwnership();
const SLOW = { timeout: 240_000 };

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function supervised(backend, services, env) {
  const { sojourn, platform } = await startWithPlatform(own, { backend, processes: [], env });
  const supervisor = new Server(['supervise', ...services], sojourn.env);
  sojourn.servers.push(supervisor);
  await supervisor.start();
  await until('the first workers', () => supervisor.output.includes('is supervising'), 100_000);
  const workers = async (service) =>
    (await readWorkers(platform.store, Date.now())).filter(({ services }) => !service || services.includes(service));
  return { sojourn, platform, supervisor, workers };
}

describeBackends('supervise', (backend) => {
  test('goes from one processor to several under a burst, drains it, and goes back', SLOW, async () => {
    const env = { SOJOURN_MAX_WORKERS: '3', SOJOURN_SHRINK_AFTER_SECONDS: '2', SOJOURN_PARTITIONS: '6' };
    const { sojourn, platform, supervisor, workers } = await supervised(backend, ['processor', 'api'], env);
    const users = await sojourn.addUsers(12);
    const [first, ...others] = await workers('processor');
    expect(others).toEqual([]);

    // The backlog is topped up until the pool has grown, so that the test holds on a machine of any speed.
    const sent = 100;
    const fixOf = (i) => ({
      ...east(0),
      device: 'phone',
      time: first.upSince - (sent - i) * 60_000,
      received: first.upSince,
    });
    const fixes = Array.from({ length: sent }, (_, i) => fixOf(i));
    const repeats = users.flatMap(({ id }) => Array.from({ length: 4000 }, () => [id, packFix(fixes.at(-1))]));
    const burst = messagesByPartition(repeats, platform.queue.partitions);
    await Promise.all(users.map(({ id }) => publishFixes(platform, id, fixes)));
    await until(
      'three processors with partitions',
      async () => {
        const { bytes } = await platform.queue.backlog('inputs');
        if (bytes < 16e6) await platform.queue.publish('inputs', [...burst, ...burst]);
        return (await workers('processor')).filter(({ partitions }) => partitions.length > 0).length === 3;
      },
      150_000,
    );

    await until('the backlog to drain', async () => (await platform.queue.backlog('inputs')).messages === 0, 100_000);
    const isAlone = (found) => found.length === 1 && found[0].partitions.length === 6;
    await until('one processor again', () => workers('processor').then(isAlone));
    for (const user of users) expect(await keptFixes(user)).toHaveLength(sent);
    expect(supervisor.output).not.toContain('will be started again');

    const pids = (await workers()).map(({ pid }) => pid);
    expect(await supervisor.stop()).toBe(0);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await workers()).toEqual([]);
  });
});

test('shares one port, restarts what crashes with backoff, and takes its children with it', SLOW, async () => {
  const env = { SOJOURN_MIN_WORKERS: '2', SOJOURN_METRICS_PORT: `${await freePort()}` };
  const { sojourn, supervisor, workers } = await supervised(undefined, ['collector', 'api', 'maintenance'], env);
  const phone = await pairPhone(await sojourn.addUser(), supervisor.url);
  const takers = async () =>
    (await scrape(env.SOJOURN_METRICS_PORT)).match(/^sojourn_ingest_fixes_total.* [1-9]\d*$/gm);
  await until('both copies to take fixes', async () => {
    await Promise.all([1, 2, 3, 4].map(() => phone.report(east(0))));
    return (await takers())?.length === 2;
  });

  const killed = [];
  const maintenance = async () => (await workers('maintenance')).find(({ pid }) => !killed.includes(pid));
  for (const count of [1, 2]) {
    const { pid } = await until(`maintenance process ${count}`, maintenance);
    process.kill(pid, 'SIGKILL');
    killed.push(pid);
  }
  await until('another restart', maintenance);
  const pauses = [...supervisor.output.matchAll(/"pauseMs":(\d+)/g)].map(([, pauseMs]) => Number(pauseMs));
  expect(pauses).toEqual([pauses[0], 2 * pauses[0]]);

  // The children share the supervisor's standard error, which closes only when the last of them has ended.
  const closed = once(supervisor.child, 'close');
  await supervisor.stop('SIGKILL');
  await closed;
  await expect(fetch(`${supervisor.url}/livez`)).rejects.toThrow();
});

test('gives up with the reason where a first worker cannot start', async () => {
  const { sojourn } = await startWithPlatform(own, { processes: [] });
  const holder = own(createServer().listen(0, '127.0.0.1'), closing);
  await once(holder, 'listening');
  const { code, stderr } = await run(['supervise', 'collector'], { ...sojourn.env, PORT: holder.address().port });
  expect(code).toBe(1);
  expect(stderr).toMatch(/is in use.*could not start/s);
});
