// A thread starts from a file, so this is an entry of the bundle. `serve/processor-on-thread.ts` starts it.
import { once } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { openPlatform } from '@sojourn/operations';
import { start } from '@sojourn/processor/start';
import { metrics } from '@sojourn/runtime/metrics';
import { borrowConnections } from '@sojourn/sqlite/thread';
import type { ProcessorCall, ProcessorSetUp } from './serve/processor-on-thread.ts';

const parent = parentPort as MessagePort;
const [{ workerId, connections }] = (await once(parent, 'message')) as [ProcessorSetUp];
borrowConnections(connections);
const platform = Object.assign(await openPlatform(process.env), { workerId });
const processor = await start(platform);

const CALLS = {
  metrics: () => metrics.getMetricsAsJSON(),
  stop: () => processor.stop().then(platform.close),
};

parent.on('message', async ({ name, reply }: ProcessorCall) => reply.postMessage(await CALLS[name]()));
parent.postMessage('started');
