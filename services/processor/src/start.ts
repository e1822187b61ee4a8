import { SECOND } from '@sojourn/core/time';
import type { Platform, Service } from '@sojourn/platform';
import { startWorker } from '@sojourn/queue';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { CollectorUptime, deadLetter } from '@sojourn/tracking';
import { fenced } from './fence.ts';
import { PartitionLeases } from './partition-leases.ts';
import { Processor } from './processor.ts';
import { startTimers } from './timers.ts';

const MOST_MESSAGES_A_BATCH = 1000;

const SETTINGS = { SOJOURN_TIMER_GRACE_SECONDS: wholeNumberSetting(0, 3600).default(60) };

export async function start(platform: Platform): Promise<Service> {
  const { queue, log, config } = platform;
  const uptime = new CollectorUptime(readSettings(SETTINGS, config.env).SOJOURN_TIMER_GRACE_SECONDS * SECOND);
  const leases = new PartitionLeases(platform);
  const stopping = new AbortController();
  const processor = new Processor(platform, uptime, stopping.signal);
  const consumer = fenced(await queue.consumePartitions(), () => leases.holdsLease);
  const worker = startWorker({
    name: 'The processor',
    consumer,
    log,
    maxBatch: MOST_MESSAGES_A_BATCH,
    concurrency: Number.POSITIVE_INFINITY,
    handle: (messages) => processor.handle(messages),
    deadLetter: (message, error) => deadLetter(platform, 'inputs', message, error),
  });
  leases.start(worker, (partitions) => consumer.assign(partitions));
  const timers = startTimers(platform, uptime, () => leases.reading);
  return {
    async stop() {
      stopping.abort();
      await Promise.all([timers.stop(), worker.stop()]);
      await leases.leave();
    },
  };
}
