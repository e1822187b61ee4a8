import { SECOND } from '@sojourn/core/time';
import type { Platform, Service } from '@sojourn/platform';
import { startWorker } from '@sojourn/queue';
import { repeat } from '@sojourn/runtime/repeat';
import { CollectorUptime, deadLetter } from '@sojourn/tracking';
import { fenced } from './fence.ts';
import { lingering } from './linger.ts';
import { PartitionLeases } from './partition-leases.ts';
import { Processor } from './processor.ts';
import { startTimers } from './timers.ts';

const MOST_MESSAGES_A_BATCH = 1000;
/** A batch that takes longer holds up no other. */
const SLOW_BATCH_MS = 20;

export async function start(platform: Platform): Promise<Service> {
  const { queue, log, config } = platform;
  const uptime = CollectorUptime.configured(config);
  const leases = new PartitionLeases(platform);
  const stopping = new AbortController();
  const processor = new Processor(platform, uptime, stopping.signal);
  const consumer = lingering(fenced(await queue.consumePartitions(), () => leases.holdsLease));
  const worker = startWorker({
    name: 'The processor',
    consumer,
    log,
    maxBatch: MOST_MESSAGES_A_BATCH,
    concurrency: Number.POSITIVE_INFINITY,
    overlapAfterMs: SLOW_BATCH_MS,
    handle: (messages) => processor.handle(messages),
    deadLetter: (message, error) => deadLetter(platform, 'inputs', message, error),
  });
  leases.start(worker, async (partitions) => {
    await processor.takeOver(partitions);
    await consumer.assign(partitions);
  });
  const flushing = repeat({ name: 'Flushing the fix journal', everyMs: SECOND, log }, () => processor.flush());
  const timers = startTimers(platform, uptime, () => leases.reading, processor);
  return {
    async stop() {
      stopping.abort();
      await Promise.all([timers.stop(), worker.stop(), flushing.stop()]);
      await processor.flush().catch((err) => log.warn({ err }, 'The next processor will flush the fix journal'));
      await leases.leave();
    },
  };
}
