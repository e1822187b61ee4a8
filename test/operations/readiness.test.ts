import { expect, test } from 'vitest';
import { makeDisk } from '../faults/disk.ts';
import { describeBackends } from '../support/backends.ts';
import { east, keptFixes } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWithPlatform, useOwnership } from './support.ts';

const own = useOwnership();

const readiness = async ({ url }) => (await fetch(`${url}/readyz`)).status;
const untilReadiness = (server, status) =>
  until(`/readyz to give ${status}`, async () => (await readiness(server)) === status);

async function phoneOf(user, { url }) {
  const { username, password } = await user.post('devices', { name: 'Phone' });
  const headers = { authorization: `Basic ${btoa(`${username}:${password}`)}`, 'content-type': 'application/json' };
  const body = JSON.stringify({ _type: 'location', tst: Math.floor(Date.now() / 1000), ...east(0) });
  return async () => (await fetch(`${url}/ingest/owntracks`, { method: 'POST', headers, body })).status;
}

describeBackends('readiness', (backend) => {
  test('a collector is not ready while the queue is full, and comes back with no upload', async () => {
    const options = { backend, env: { SOJOURN_QUEUE_MAX_MB: '1' }, processes: [['api'], ['collector']] };
    const { sojourn, platform } = await startWithPlatform(own, options);
    const [api, collector] = sojourn.servers;
    const user = await sojourn.addUser('--admin');
    const upload = await phoneOf(user, collector);
    const fits = (bytes) =>
      platform.queue.publish('inputs', [{ partition: 0, body: '[]'.padEnd(bytes) }]).then(
        () => true,
        () => false,
      );
    for (let bytes = 2 ** 19; bytes > 2; ) if (!(await fits(bytes))) bytes /= 2;

    expect(await upload()).toBe(503);
    expect([await readiness(collector), await readiness(api)]).toEqual([503, 200]);
    const upSince = async () =>
      (await user.get('admin/status')).workers.find(({ services }) => services.includes('collector')).upSince;
    const before = await upSince();
    await until('a heartbeat that counts the refusal as a break', async () => (await upSince()) > before);
    expect(await readiness(collector)).toBe(503);

    await sojourn.serve('processor');
    await untilReadiness(collector, 200);
    expect(await upload()).toBe(200);
    await until('the fix', async () => (await keptFixes(user)).length === 1);
    expect((await user.get('admin/status')).deadLetters).toBe(0);
  }, 180_000);
});

test('a process is not ready while its disk is full, and comes back with no upload', async ({ skip }) => {
  const disk = own(makeDisk({ mayMount: false }));
  if (!disk.how) skip('prlimit is missing');
  const { sojourn } = await startWithPlatform(own);
  const [server] = sojourn.servers;
  const upload = await phoneOf(await sojourn.addUser(), server);
  disk.fill([server.child.pid]);
  await untilReadiness(server, 503);
  expect(await upload()).toBe(503);
  disk.free([server.child.pid]);
  await untilReadiness(server, 200);
  expect(await upload()).toBe(200);
});
