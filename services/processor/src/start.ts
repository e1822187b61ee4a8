import { SECOND } from '@sojourn/core/time/time';
import type { Platform } from '@sojourn/operations/open';
import type { Service } from '@sojourn/platform/service';
import { startWorker } from '@sojourn/queue/worker';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { Listening } from '@sojourn/tracking/collector-uptime';
import { bury } from '@sojourn/tracking/dead-letters/store';
import { crowdsPublished } from '@sojourn/tracking/inputs';
import { fenced } from './fence.ts';
import { Holding } from './holding.ts';
import { paced } from './pace.ts';
import { PartitionLeases } from './partition-leases.ts';
import { Processor } from './processor.ts';
import { startTimers } from './timers.ts';

const MOST_MESSAGES_A_BATCH = 20_000;

const SETTINGS = {
  SOJOURN_TIMER_GRACE_SECONDS: wholeNumberSetting(0, 3600).default(60),
  SOJOURN_TURNS_A_SECOND: wholeNumberSetting(0, 1_000_000).default(1500),
};

export async function start(platform: Platform): Promise<Service> {
  const { queue, log, config } = platform;
  const settings = readSettings(SETTINGS, config.env);
  const listening = new Listening(settings.SOJOURN_TIMER_GRACE_SECONDS * SECOND);
  const leases = new PartitionLeases(platform);
  const isSoleOwner = (): boolean => leases.areSure;
  const holding = new Holding(platform, { turnsASecond: settings.SOJOURN_TURNS_A_SECOND, isSoleOwner });
  const processor = new Processor(platform, listening, holding);
  const consumer = fenced(await queue.consumePartitions(), isSoleOwner);
  const worker = startWorker({
    name: 'The processor',
    consumer: paced(consumer, () => crowdsPublished(platform)),
    log,
    maxBatch: MOST_MESSAGES_A_BATCH,
    handle: (messages) => processor.handle(messages),
    bury: (message, error) => bury(platform, 'inputs', message, error),
  });
  leases.start(worker, async (partitions) => {
    await holding.own(partitions);
    await consumer.assign(partitions);
  });
  const timers = startTimers(platform, listening, holding, () => leases.reading);
  return {
    async stop() {
      await Promise.all([timers.stop(), worker.stop()]);
      await leases.leave();
    },
  };
}
