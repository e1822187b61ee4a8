import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { InputError, UnavailableError } from '@sojourn/runtime/errors';
import { createLog } from '@sojourn/runtime/log';
import { SqliteDatabase } from '@sojourn/sqlite/database';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startNats, startNatsCluster } from '../../../infra/test-servers/nats.ts';
import { createEmbedded } from '../../../test/support/backends.ts';
import { describeWith } from '../../../test/support/programs.ts';
import { startWorker } from '../src/worker.ts';
import { bodiesOf, numbered, openForTest, PATIENTLY, takeExactly } from './support.ts';

const TOO_NEW = 'This queue has format 2, and this Sojourn reads formats up to 1.';

async function disposedAfterTest(starting) {
  const thing = await starting;
  onTestFinished(() => thing.dispose());
  return thing;
}

describe('the SQLite queue', () => {
  it('refuses a newer format', async () => {
    const { env } = await disposedAfterTest(createEmbedded());
    await openForTest(env);
    const db = new SqliteDatabase(join(env.SOJOURN_DATA_DIR, 'queue.db'));
    await db.write([{ sql: 'UPDATE format SET version = 2' }]).finally(() => db.close());
    await expect(openForTest(env)).rejects.toThrow(TOO_NEW);
  });

  it('trims the log to its retention', async () => {
    const { log } = await openForTest((await disposedAfterTest(createEmbedded())).env);
    await log.append(numbered(2500));
    await log.trim(Date.now() + log.retentionMs + 1);
    await log.append(numbered(1));
    const batches = [];
    for await (const batch of log.read({})) batches.push(batch);
    expect(batches).toMatchObject([[{ sequence: 2501 }]]);
  });
});

describeWith(['nats-server'], 'the JetStream queue', () => {
  // Opening a queue never connects to MongoDB, but the setting chooses the backend.
  const open = (url, more = {}) =>
    openForTest({ SOJOURN_NATS_URL: url, SOJOURN_MONGODB_URL: 'mongodb://unused', ...more }, 3000);

  async function administer(url, work) {
    const connection = await connect({ servers: url });
    await work(await jetstreamManager(connection)).finally(() => connection.close());
  }

  /** Workers on one partition and one shared queue, and a phone that sends each message until it is accepted. */
  async function traffic(queue) {
    const handled = { inputs: [], polls: [] };
    const consumers = { inputs: await queue.consumePartitions(), polls: await queue.consume('polls') };
    await consumers.inputs.assign([0]);
    for (const [name, consumer] of Object.entries(consumers)) {
      const handle = async (messages) => void handled[name].push(...bodiesOf(messages));
      const worker = startWorker({ name, consumer, log: createLog('silent'), maxBatch: 10, handle, bury: vi.fn() });
      onTestFinished(() => worker.stop());
    }
    let sent = 0;
    return {
      async send(count) {
        for (const end = sent + count; sent < end; sent++) {
          for (const name of ['inputs', 'polls'])
            await vi.waitUntil(
              () =>
                queue.publish(name, numbered(1, 0, sent)).then(
                  () => true,
                  () => false,
                ),
              PATIENTLY,
            );
        }
      },
      async expectAllHandled() {
        await expect.poll(() => [...new Set(handled.inputs)], PATIENTLY).toEqual(bodiesOf(numbered(sent)));
        await expect.poll(() => new Set(handled.polls).size, PATIENTLY).toBe(sent);
      },
    };
  }

  it('signs in with the credentials in its URL, and keeps them out of errors', async () => {
    const nats = await disposedAfterTest(startNats(['--user', 'sojourn', '--pass', 'p@ss,word']));
    const url = (password) => `nats://sojourn:${encodeURIComponent(password)}@127.0.0.1:${nats.port}`;
    await (await open(url('p@ss,word'))).ping();
    await expect(open(url('wrong'))).rejects.toEqual(
      new InputError('NATS refused the credentials in SOJOURN_NATS_URL.'),
    );
    await nats.stop();
    await expect(open(url('p@ss,word'))).rejects.toThrow(/^NATS cannot be reached at 127.0.0.1:\d+ [^@\n]+$/);
  });

  it('names the setting that the server cannot meet', async () => {
    const { url } = await disposedAfterTest(startNats());
    await expect(open(url, { SOJOURN_NATS_REPLICAS: '3' })).rejects.toThrow('SOJOURN_NATS_REPLICAS');
    const plain = await disposedAfterTest(startNats(['-js=false']));
    await expect(open(plain.url)).rejects.toThrow('JetStream off');
  });

  it('refuses a newer format', async () => {
    const { url } = await disposedAfterTest(startNats());
    await open(url);
    await administer(url, ({ streams }) => streams.update('SOJOURN_INPUTS', { description: '{"format":2}' }));
    await expect(open(url)).rejects.toThrow(TOO_NEW);
  });

  it.each(['stop', 'kill'])('refuses work while the server is down after a %s, and recovers by itself', async (end) => {
    const nats = await disposedAfterTest(startNats());
    const queue = await open(nats.url);
    const { send, expectAllHandled } = await traffic(queue);
    await send(30);
    await nats[end]();
    await expect(queue.publish('inputs', numbered(1))).rejects.toThrow('the connection is down');
    await expect(queue.ping()).rejects.toThrow(UnavailableError);
    await nats.start();
    await send(30);
    await expectAllHandled();
    await expect.poll(async () => (await queue.backlog('inputs')).messages, PATIENTLY).toBe(0);
  });

  it('makes a deleted consumer again', async () => {
    const { url } = await disposedAfterTest(startNats());
    const queue = await open(url);
    const consumer = await queue.consume('polls');
    await queue.publish('polls', numbered(2));
    await administer(url, ({ consumers }) => consumers.delete('SOJOURN_POLLS', 'workers'));
    expect(bodiesOf(await takeExactly(consumer, 2))).toEqual(['0', '1']);
  });

  it('hands out messages that a crash has left behind its consumer', async () => {
    const nats = await disposedAfterTest(startNats());
    const messages = join(nats.folder, 'jetstream/$G/streams/SOJOURN_POLLS/msgs');
    const before = join(nats.folder, 'before');
    async function copyWhileStopped(from, to) {
      await nats.stop();
      rmSync(to, { recursive: true, force: true });
      cpSync(from, to, { recursive: true });
      await nats.start();
      return (await open(nats.url)).consume('polls');
    }
    await (await open(nats.url)).publish('polls', numbered(2));
    const first = await copyWhileStopped(messages, before);
    await first.ack(await takeExactly(first, 2));
    expect(bodiesOf(await takeExactly(await copyWhileStopped(before, messages), 2))).toEqual(['0', '1']);
  });

  it("carries on in order when a cluster's leader is killed", { timeout: 120_000 }, async () => {
    const cluster = await disposedAfterTest(startNatsCluster());
    const { send, expectAllHandled } = await traffic(await open(cluster.url, { SOJOURN_NATS_REPLICAS: '3' }));
    await send(30);
    await (await cluster.leader('SOJOURN_INPUTS')).kill();
    await send(30);
    await expectAllHandled();
  });
});
