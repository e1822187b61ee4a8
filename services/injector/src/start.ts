import { SECOND } from '@sojourn/core/time';
import { DESTINATION_ADDED, deliveryTimeoutMs, httpClient, PENDING_EVENTS } from '@sojourn/delivery';
import { operatorMailServer } from '@sojourn/destinations/smtp';
import type { Platform, Service } from '@sojourn/platform';
import { startWorker } from '@sojourn/queue';
import { repeat } from '@sojourn/runtime/repeat';
import type { Key } from '@sojourn/store';
import { deadLetter } from '@sojourn/tracking';
import { startCurrentPlaceSync } from './current-place-sync.ts';
import { DeliveryDispatcher } from './dispatcher.ts';
import { startPublisher } from './publisher.ts';

const SWEEP_EVERY_MS = SECOND / 2;
const MESSAGES_A_BATCH = 10;

export async function start(platform: Platform): Promise<Service> {
  const { queue, log, config } = platform;
  // A wrong setting should stop the start, not the first delivery.
  deliveryTimeoutMs(platform.config);
  operatorMailServer(config.env);
  const dispatcher = new DeliveryDispatcher(platform);
  const publisher = startPublisher(Object.create(platform, { ownInjector: { value: dispatcher } }));

  // A message only names work that is due in the store. It is acked at once, so that no destination can block the queue.
  const worker = startWorker({
    name: 'The injector',
    consumer: await queue.consume('deliveries'),
    log,
    maxBatch: MESSAGES_A_BATCH,
    concurrency: 2,
    async handle(messages) {
      for (const key of messages.flatMap(({ body }): Key[] => JSON.parse(body))) {
        if (key.id === PENDING_EVENTS) publisher.wake(key.owner);
        else dispatcher.offer(key);
      }
    },
    deadLetter: (message, error) => deadLetter(platform, 'deliveries', message, error),
  });

  const sweep = repeat({ name: 'The search for due deliveries', everyMs: SWEEP_EVERY_MS, log }, () =>
    dispatcher.sweep(),
  );

  const placeSync = startCurrentPlaceSync(platform);
  // The client is slow to load, and a new destination's first check-in should not wait for that.
  const stopListening = queue.listen(DESTINATION_ADDED, () => void httpClient(platform.guard));

  return {
    async stop() {
      stopListening();
      await Promise.all([worker.stop(), sweep.stop(), placeSync.stop(), publisher.stop(), dispatcher.stop()]);
    },
  };
}
