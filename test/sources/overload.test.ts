import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createUser } from '@sojourn/accounts';
import { createDevice, tokenOf, usernameOf } from '@sojourn/devices';
import { openPlatform } from '@sojourn/operations';
import { announcePresence, readPresences } from '@sojourn/platform';
import { UnavailableError } from '@sojourn/runtime/errors';
import { metrics } from '@sojourn/runtime/metrics';
import { intakeOf } from '@sojourn/tracking';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Ingest } from '../../services/collector/src/push/ingest.ts';
import { createEmbedded } from '../support/backends.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { ownTracksLocation, postOwnTracks } from './apps.ts';

/** The collector's routes alone, in this process, with no processor to empty the queue. */
async function startCollector(env = {}) {
  const storage = await createEmbedded();
  const platform = await openPlatform({ ...storage.env, SOJOURN_LOG_LEVEL: 'silent', ...env });
  const ingest = new Ingest(platform);
  const server = createServer((incoming, response) => ingest.handle(incoming, response)).listen(0, '127.0.0.1');
  const sockets = [];
  await once(
    server.on('connection', (socket) => sockets.push(socket)),
    'listening',
  );
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await ingest.stop().then(platform.close).then(storage.dispose);
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  const user = await createUser(platform, { email: 'user@example.org' });
  async function pair() {
    const settings = { name: 'Phone', app: 'script', sendRegions: false, encryptionKey: null };
    const { device, password } = await createDevice(platform, user, settings);
    const address = `${url}/ingest/fixes/${tokenOf({ userId: user.id, deviceId: device.id, password })}`;
    const login = { username: usernameOf(user.id, device.id), password };
    return {
      address,
      report: () => postOwnTracks(url, login, ownTracksLocation(east(0))),
      async upload(count) {
        const fixes = Array.from({ length: count }, (_, n) => ({ time: Date.now() - n * 1000, ...east(n) }));
        const reply = await fetch(address, { method: 'POST', body: JSON.stringify({ fixes }) });
        return { status: reply.status, retryAfter: reply.headers.get('retry-after'), ...(await reply.json()) };
      },
    };
  }
  return { platform, pair, sockets };
}

test('a backlog goes through, a flood is slowed, and other devices carry on', async () => {
  const { pair } = await startCollector();
  const [flooder, other] = [await pair(), await pair()];
  for (let batch = 0; batch < 20; batch++) expect((await flooder.upload(1000)).accepted).toBe(1000);
  expect((await flooder.upload(25_000)).status).toBe(200);
  expect(await flooder.upload(1)).toMatchObject({ status: 503, retryAfter: '5' });
  expect((await other.report()).status).toBe(200);
  expect(await other.upload(25_001)).toMatchObject({ status: 413, field: 'fixes' });
  expect(await metrics.metrics()).toContain('sojourn_ingest_fixes_total{protocol="fixes"} 45000');
});

test('a full queue gives 503, keeps what was acknowledged, and recovers', async () => {
  const { platform, pair } = await startCollector({ SOJOURN_QUEUE_MAX_MB: '1' });
  const phone = await pair();
  let acknowledged = 0;
  const refusal = await until('the queue to fill', async () => {
    const reply = await phone.upload(2000);
    acknowledged += reply.accepted ?? 0;
    return reply.status !== 200 && reply;
  });
  expect(refusal).toMatchObject({ status: 503, retryAfter: '5' });

  const consumer = await platform.queue.consumePartitions();
  await consumer.assign(Array.from({ length: platform.queue.partitions }, (_, partition) => partition));
  const messages = await consumer.take(1000, AbortSignal.timeout(10_000));
  await consumer.ack(messages).then(() => consumer.close());
  expect(acknowledged).toBeGreaterThan(0);
  expect(messages.flatMap(({ body }) => JSON.parse(body))).toHaveLength(acknowledged);
  expect((await phone.report()).status).toBe(200);
});

test('an outage of the store gives 503, never 401', async () => {
  const { platform, pair } = await startCollector();
  const phone = await pair();
  const read = vi.spyOn(platform.store, 'row').mockRejectedValue(new UnavailableError('The store is down.'));
  expect((await phone.report()).status).toBe(503);
  read.mockRestore();
  expect((await phone.report()).status).toBe(200);
});

test("unfinished uploads use up only their own device's share of memory, and give it back", async () => {
  const { platform, pair, sockets } = await startCollector();
  const [hog, other] = [await pair(), await pair()];
  const stalled = Array.from({ length: 2 }, () => request(hog.address, { method: 'POST' }).on('error', () => {}));
  for (const upload of stalled) await new Promise((done) => upload.write(Buffer.alloc(4_150_000, ' '), done));
  // A probe that came sooner could take the room, and get one of these refused instead.
  await until('both to be read', () => sockets.filter(({ bytesRead }) => bytesRead > 4_150_000).length === 2);
  await until('the share to be used up', async () => (await hog.upload(2000)).status === 503);
  expect((await other.upload(2000)).status).toBe(200);
  expect(intakeOf(platform.queue).overloads()).toBe(0);
  for (const upload of stalled) upload.destroy();
  await until('the share to be free', async () => (await hog.upload(2000)).status === 200);
});

test('a collector that is too full for other phones records a break, so that their timers wait', async () => {
  const { platform, pair, sockets } = await startCollector();
  const presence = await announcePresence(platform, ['collector'], intakeOf(platform.queue));
  onTestFinished(presence.stop);
  const upSince = async () => (await readPresences(platform.store))[0].upSince;
  const [before, other] = [await upSince(), await pair()];
  for (let n = 0; n < 16; n++) {
    const upload = request((await pair()).address, { method: 'POST' }).on('error', () => {});
    await new Promise((done) => upload.write(Buffer.alloc(4_190_000, ' '), done));
  }
  await until('all to be read', () => sockets.filter(({ bytesRead }) => bytesRead > 4_190_000).length === 16);
  await until('a refusal', async () => (await other.upload(2000)).status === 503);
  await until('a heartbeat that counts it', async () => (await upSince()) > before);
  expect(presence.isHealthy()).toBe(true);
});
