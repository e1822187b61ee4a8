// One of several processes that claim from one queue. It never acks, and reports each batch to its parent.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { readConfig } from '@sojourn/runtime/config';
import { openQueue } from '../src/open.ts';
import { readQueueSettings } from '../src/settings.ts';

const config = readConfig(process.env);
const queue = await openQueue(config, { ...readQueueSettings(config), leaseMs: 600_000 });
const consumer = await queue.consume('deliveries');
const stopping = new AbortController();
void once(process, 'disconnect').then(() => stopping.abort());
process.send?.([]);
while (!stopping.signal.aborted) {
  const messages = await consumer.take(5, stopping.signal);
  if (process.connected) process.send?.(messages.map(({ body }) => body));
  await sleep(5);
}
await queue.close();
