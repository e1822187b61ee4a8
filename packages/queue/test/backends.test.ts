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
import { durableFor } from '../src/jetstream/streams.ts';
import { startWorker } from '../src/worker.ts';
import {
  bodiesOf,
  describeEachNats,
  natsSettings,
  numbered,
  openForTest,
  PATIENTLY,
  takeBriefly,
  takeExactly,
} from './support.ts';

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

describeEachNats('the JetStream queue', (version) => {
  const start = (words = []) => disposedAfterTest(startNats(words, version));
  const open = (url, more = {}) => openForTest({ ...natsSettings(url), ...more }, 3000);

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
      const worker = startWorker({
        name,
        consumer,
        log: createLog('silent'),
        maxBatch: 10,
        handle,
        deadLetter: vi.fn(),
      });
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
    const nats = await start(['--user', 'sojourn', '--pass', 'p@ss,word']);
    const url = (password) => `nats://sojourn:${encodeURIComponent(password)}@127.0.0.1:${nats.port}`;
    await (await open(url('p@ss,word'))).ping();
    await expect(open(url('wrong'))).rejects.toEqual(
      new InputError('NATS refused the credentials in SOJOURN_NATS_URL.'),
    );
    await nats.stop();
    await expect(open(url('p@ss,word'))).rejects.toThrow(/^NATS cannot be reached at 127.0.0.1:\d+ [^@\n]+$/);
  });

  it('names the setting that the server cannot meet', async () => {
    const { url } = await start();
    await expect(open(url, { SOJOURN_NATS_REPLICAS: '3' })).rejects.toThrow('SOJOURN_NATS_REPLICAS');
    const plain = await start(['-js=false']);
    await expect(open(plain.url)).rejects.toThrow('JetStream off');
  });

  it('refuses a newer format', async () => {
    const { url } = await start();
    await open(url);
    await administer(url, ({ streams }) => streams.update('SOJOURN_INPUTS', { description: '{"format":2}' }));
    await expect(open(url)).rejects.toThrow(TOO_NEW);
  });

  it.each(['stop', 'kill'])('refuses work while the server is down after a %s, and recovers by itself', async (end) => {
    const nats = await start();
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
    const { url } = await start();
    const queue = await open(url);
    const consumer = await queue.consume('polls');
    await queue.publish('polls', numbered(2));
    await administer(url, ({ consumers }) => consumers.delete('SOJOURN_POLLS', 'workers'));
    expect(bodiesOf(await takeExactly(consumer, 2))).toEqual(['0', '1']);
  });

  describe.each(['inputs', 'polls'])('after a crash that loses what %s had last written', (name) => {
    /** `crash` takes one part of the stream's folder back to this moment: its `msgs`, or its consumers in `obs`. */
    async function startWithSnapshot(part, published) {
      const nats = await start();
      const folder = join(nats.folder, `jetstream/$G/streams/SOJOURN_${name.toUpperCase()}`, part);
      const snapshot = join(nats.folder, 'snapshot');
      const first = await open(nats.url);
      await first.publish(name, numbered(published));
      await first.close();
      const { stream, name: durable_name, subject: filter_subject } = durableFor(name, 0, 0);
      const config = { durable_name, filter_subject, ack_policy: 'explicit', ack_wait: 3e9, max_ack_pending: -1 };
      await administer(nats.url, ({ consumers }) => consumers.add(stream, config));
      await nats.stop();
      cpSync(folder, snapshot, { recursive: true });
      await nats.start();
      const queue = await open(nats.url);
      const consumer = await (name === 'inputs' ? queue.consumePartitions() : queue.consume(name));
      await consumer.assign?.([0]);
      async function crash() {
        await nats.stop();
        rmSync(folder, { recursive: true });
        cpSync(snapshot, folder, { recursive: true });
        await nats.start();
        await vi.waitFor(() => queue.backlog(name), PATIENTLY);
      }
      return { queue, consumer, crash };
    }

    /** A worker whose first batch stays in hand until `during` is done. Gives what it handled, once all is acked. */
    async function handledAround({ queue, consumer }, during) {
      const handled = new Set();
      let pause = null;
      async function handle(messages) {
        pause ??= during();
        await pause;
        for (const body of bodiesOf(messages)) handled.add(body);
      }
      const worker = startWorker({
        name,
        consumer,
        log: createLog('silent'),
        maxBatch: 100,
        handle,
        deadLetter: vi.fn(),
      });
      onTestFinished(() => worker.stop());
      await vi.waitUntil(() => handled.size > 0, PATIENTLY);
      await expect.poll(async () => (await queue.backlog(name)).messages, PATIENTLY).toBe(0);
      return [...handled];
    }

    it('carries on where the consumer is rewound to before the batch in hand', async () => {
      const world = await startWithSnapshot('obs', 600);
      expect(await handledAround(world, world.crash)).toEqual(bodiesOf(numbered(600)));
    });

    it('does not take new messages for those in hand, whose sequences the stream gives again', async () => {
      const { queue, consumer, crash } = await startWithSnapshot('msgs', 0);
      await queue.publish(name, numbered(3));
      const inFlight = await takeExactly(consumer, 3);
      await crash();
      await queue.publish(name, numbered(2, 0, 3));
      await consumer.ack(inFlight);
      await queue.publish(name, numbered(3, 0, 5));
      const handled = await handledAround({ queue, consumer }, async () => {});
      expect(name === 'inputs' ? handled : handled.sort()).toEqual(bodiesOf(numbered(5, 0, 3)));
    });

    it('hands out messages that are back, though the consumer is past them', async () => {
      const { queue, consumer, crash } = await startWithSnapshot('msgs', 2);
      await consumer.ack(await takeExactly(consumer, 2));
      await crash();
      await vi.waitUntil(async () => {
        await consumer.ack(await takeBriefly(consumer));
        return (await queue.backlog(name)).messages === 0;
      }, PATIENTLY);
    });
  });

  it('gives up on a server that has stopped answering', async () => {
    const nats = await start();
    const queue = await open(nats.url);
    const consumer = await queue.consume('polls');
    await queue.publish('polls', numbered(1));
    const inFlight = await takeExactly(consumer, 1);
    process.kill(nats.pid, 'SIGSTOP');
    const large = Array(40).fill({ partition: 0, body: 'x'.repeat(500_000) });
    const calls = [queue.ping(), queue.announce('a', 'b'), consumer.ack(inFlight), queue.publish('polls', large)];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(UnavailableError)));
    await queue.close();
  });

  it('gets each message from a cluster without waiting for its lease to end', async () => {
    const { url } = await disposedAfterTest(startNatsCluster(version));
    const queue = await openForTest({ ...natsSettings(url), SOJOURN_NATS_REPLICAS: '3' }, 600_000);
    const consumer = await queue.consume('deliveries');
    // A request may be filled, or end with room to spare.
    for (const max of Array(20).fill([1, 3, 10]).flat()) {
      await queue.publish('deliveries', numbered(3));
      const taken = [];
      const signal = AbortSignal.timeout(PATIENTLY.timeout);
      while (taken.length < 3 && !signal.aborted) taken.push(...(await consumer.take(max, signal)));
      expect(bodiesOf(taken).sort()).toEqual(bodiesOf(numbered(3)));
      await consumer.ack(taken);
    }
  });

  it("carries on in order when a cluster's leader is killed", async () => {
    const cluster = await disposedAfterTest(startNatsCluster(version));
    const { send, expectAllHandled } = await traffic(await open(cluster.url, { SOJOURN_NATS_REPLICAS: '3' }));
    await send(30);
    await (await cluster.leader('SOJOURN_INPUTS')).kill();
    await send(30);
    await expectAllHandled();
  });
});
