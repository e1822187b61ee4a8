import type { Platform } from '@sojourn/domain/platform';
import type { Service } from '@sojourn/domain/service';
import { buildApp } from './app.ts';

export async function start(platform: Platform): Promise<Service> {
  const app = await buildApp(platform);
  return {
    handle(request, response) {
      app.routing(request, response);
      return true;
    },
    stop: () => app.close(),
  };
}
