import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { openQueue, startWorker } from '@sojourn/queue';
import { readConfig } from '@sojourn/runtime/config';
import { createLog } from '@sojourn/runtime/log';
import { newSecret } from '@sojourn/runtime/tokens';
import { startMongod } from '../../infra/test-servers/mongod.ts';
import { startNats } from '../../infra/test-servers/nats.ts';
import { EMULATES_X64 } from '../../infra/test-servers/programs.ts';
import { measureUploads, rateRow, roundTripRow } from './http.ts';
import { whole } from './measure.ts';

const MESSAGES = 128_000;
const AT_ONCE = 128;
const BODY = 'x'.repeat(200);

/** Messages a second, from the first publish to the last message handled. `start` gives how to publish and to stop. */
async function loopRate(start) {
  const nats = await startNats();
  let [handled, finish] = [0, undefined];
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const { publish, stop } = await start(nats.url, (count) => {
    handled += count;
    if (handled >= MESSAGES) finish();
  });
  const startedAt = performance.now();
  for (let sent = 0; sent < MESSAGES; sent += AT_ONCE) await publish();
  await finished;
  const rate = (MESSAGES * 1000) / (performance.now() - startedAt);
  await stop();
  await nats.dispose();
  return rate;
}

async function bareLoop(url, onHandled) {
  const connection = await connect({ servers: url });
  const manager = await jetstreamManager(connection);
  await manager.streams.add({ name: 'BARE', subjects: ['bare'], retention: 'workqueue' });
  await manager.consumers.add('BARE', { durable_name: 'worker', ack_policy: 'explicit' });
  const client = jetstream(connection);
  const callback = (message) => {
    message.ack();
    onHandled(1);
  };
  await (await client.consumers.get('BARE', 'worker')).consume({ callback, max_messages: 1000 });
  return {
    publish: () => Promise.all(Array.from({ length: AT_ONCE }, () => client.publish('bare', BODY))),
    stop: () => connection.close(),
  };
}

async function adapterLoop(url, onHandled) {
  const queue = await openQueue(readConfig({ SOJOURN_NATS_URL: url, SOJOURN_MONGODB_URL: 'mongodb://unused' }));
  const consumer = await queue.consumePartitions();
  await consumer.assign(Array.from({ length: queue.partitions }, (_, partition) => partition));
  const handle = async (messages) => onHandled(messages.length);
  const worker = startWorker({ name: 'The benchmark', consumer, log: createLog('warn'), maxBatch: 1000, handle });
  const messages = Array.from({ length: AT_ONCE }, (_, n) => ({ partition: n % queue.partitions, body: BODY }));
  return { publish: () => queue.publish('inputs', messages), stop: () => worker.stop().then(() => queue.close()) };
}

export async function queueAdapter() {
  const [bare, rate] = [await loopRate(bareLoop), await loopRate(adapterLoop)];
  const figure = `${whole(rate)} messages/s, ${(rate / bare).toFixed(2)} of the baseline`;
  return [
    {
      what: 'JetStream adapter',
      figure,
      baseline: `bare loop ${whole(bare)}/s`,
      target: '≥ 0.7',
      met: rate / bare >= 0.7,
    },
  ];
}

const backend = {
  async create() {
    const [nats, mongod] = await Promise.all([startNats(), startMongod()]);
    const env = { SOJOURN_NATS_URL: nats.url, SOJOURN_MONGODB_URL: `${mongod.url}/bench`, SOJOURN_SECRET: newSecret() };
    return { env, dispose: () => Promise.all([nats.dispose(), mongod.dispose()]) };
  },
};

export async function scaledUploads() {
  const result = await measureUploads({ backend, users: EMULATES_X64 ? 256 : 1000, withDelays: false });
  const row = rateRow('One fix a request, scaled', result, 0.25);
  const unmeasured = { what: row.what, target: row.target, figure: 'not measured: MongoDB runs under emulation here' };
  return [EMULATES_X64 ? unmeasured : row, roundTripRow('scaled', result)];
}
