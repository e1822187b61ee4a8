import type { Platform } from '@sojourn/domain/platform';
import type { Service } from '@sojourn/domain/service';

export async function start(_platform: Platform): Promise<Service> {
  return { stop: async () => {} };
}
