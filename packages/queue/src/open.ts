import type { Config } from '@sojourn/runtime/config';
import type { Queue } from './port.ts';
import { type QueueSettings, readQueueSettings } from './settings.ts';

export async function openQueue(config: Config, settings: QueueSettings = readQueueSettings(config)): Promise<Queue> {
  const { backend } = config;
  if (backend.kind === 'scaled') {
    return (await import('./jetstream/queue.ts')).openJetStreamQueue(backend.natsUrl, settings);
  }
  return (await import('./sqlite/queue.ts')).SqliteQueue.open(backend.dataDir, settings);
}
