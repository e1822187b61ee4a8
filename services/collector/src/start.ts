import { quotasOf } from '@sojourn/devices';
import type { Platform, Service } from '@sojourn/platform';
import { startPoller } from './poll/poller.ts';
import { startScheduler } from './poll/scheduler.ts';
import { Ingest } from './push/ingest.ts';

export async function start(platform: Platform): Promise<Service> {
  // A wrong quota is refused now, not at the first poll.
  quotasOf(platform.config);
  const ingest = new Ingest(platform);
  const parts = [ingest, await startPoller(platform), startScheduler(platform)];
  return {
    handle: (request, response) => ingest.handle(request, response),
    stop: async () => void (await Promise.all(parts.map((part) => part.stop()))),
  };
}
