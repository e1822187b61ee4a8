import type { Platform } from '@sojourn/domain/platform';
import type { Service } from '@sojourn/domain/service';
import { Ingest } from './push/ingest.ts';

export async function start(platform: Platform): Promise<Service> {
  const ingest = new Ingest(platform);
  return {
    handle: (request, response) => ingest.handle(request, response),
    stop: () => ingest.stop(),
  };
}
