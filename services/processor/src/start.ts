import { SECOND } from '@sojourn/core/time';
import { bury } from '@sojourn/domain/operations/dead-letters';
import type { Platform } from '@sojourn/domain/platform';
import type { Service } from '@sojourn/domain/service';
import { crowdsPublished } from '@sojourn/domain/tracking/inputs';
import { startWorker } from '@sojourn/queue/worker';
import { readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { Listening } from './listening.ts';
import { paced } from './pace.ts';
import { leasePartitions } from './partition-leases.ts';
import { Processor } from './processor.ts';
import { startTimers } from './timers.ts';

const MOST_MESSAGES_A_BATCH = 20_000;

const SETTINGS = { SOJOURN_TIMER_GRACE_SECONDS: wholeNumberSetting(0, 3600).default(60) };

export async function start(platform: Platform): Promise<Service> {
  const { queue, log, config } = platform;
  const listening = new Listening(readSettings(SETTINGS, config.env).SOJOURN_TIMER_GRACE_SECONDS * SECOND);
  const processor = new Processor(platform, listening);
  const consumer = await queue.consumePartitions();
  const worker = startWorker({
    name: 'The processor',
    consumer: paced(consumer, () => crowdsPublished(platform)),
    log,
    maxBatch: MOST_MESSAGES_A_BATCH,
    handle: (messages) => processor.handle(messages),
    bury: (message, error) => bury(platform, 'inputs', message, error),
  });
  const leases = leasePartitions(platform, consumer, worker);
  const timers = startTimers(platform, listening, leases.held);
  return {
    async stop() {
      await Promise.all([timers.stop(), worker.stop()]);
      await leases.leave();
    },
  };
}
