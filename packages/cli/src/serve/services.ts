import type { IncomingMessage, ServerResponse } from 'node:http';
import { openPlatform, tallyDeliveries } from '@sojourn/operations';
import { announcePresence, type Platform, type Service, type ServiceName } from '@sojourn/platform';
import { metrics } from '@sojourn/runtime/metrics';
import { intakeOf } from '@sojourn/tracking';
import { AggregatorRegistry, type Registry } from 'prom-client';
import { answer } from './listen.ts';
import { processorOnThread } from './processor-on-thread.ts';

const SERVICES: Record<ServiceName, () => Promise<{ start(platform: Platform): Promise<Service> }>> = {
  collector: () => import('@sojourn/collector/start'),
  processor: () => import('@sojourn/processor/start'),
  injector: () => import('@sojourn/injector/start'),
  maintenance: () => import('@sojourn/maintenance/start'),
  api: () => import('@sojourn/api/start'),
};

/** The services of one process. */
export interface Running {
  platform: Platform;
  names: ServiceName[];
  isReady(): boolean;
  /** Those of all its threads, added up. */
  readMetrics(): Promise<Registry>;
  route(request: IncomingMessage, response: ServerResponse): void;
  /** Goes on answering requests until `drain` has resolved. */
  stop(drain: () => Promise<unknown>): Promise<void>;
}

export async function startServices(names: ServiceName[]): Promise<Running> {
  const [platform, modules] = await Promise.all([
    openPlatform(process.env),
    Promise.all(
      names.map((name) => (name === 'processor' && names.length > 1 ? processorOnThread() : SERVICES[name]())),
    ),
  ]);
  const services = await Promise.all(modules.map(({ start }) => start(platform)));
  const tally = names.includes('injector') ? tallyDeliveries(platform) : undefined;
  const presence = await announcePresence(
    platform,
    names,
    names.includes('collector') ? intakeOf(platform.queue) : undefined,
  );
  let stopping = false;
  const isReady = (): boolean => !stopping && presence.isHealthy();

  function route(request: IncomingMessage, response: ServerResponse): void {
    if (stopping) response.setHeader('connection', 'close');
    if (request.url === '/livez') {
      answer(response, 200, 'Running.');
    } else if (request.url === '/readyz') {
      if (isReady()) answer(response, 200, 'Ready.');
      else answer(response, 503, stopping ? 'Sojourn is stopping.' : 'The store or the queue is down, or full.');
    } else if (!services.some((service) => service.handle?.(request, response))) {
      // A phone sent to the wrong service must keep its fix, and some drop it on any 4xx.
      const status = request.url?.startsWith('/ingest/') ? 503 : 404;
      answer(response, status, `This process runs only: ${names.join(', ')}.`);
    }
  }

  async function readMetrics(): Promise<Registry> {
    const threads = [metrics.getMetricsAsJSON(), ...services.map((service) => service.readMetrics?.() ?? [])];
    return AggregatorRegistry.aggregate(await Promise.all(threads));
  }

  async function stop(drain: () => Promise<unknown>): Promise<void> {
    stopping = true;
    await drain();
    // Not sooner: until the last upload is answered, a revocation must wait for this process's cache.
    await presence.stop();
    await Promise.all(services.map((service) => service.stop()));
    await tally?.stop();
    await platform.close();
  }

  return { platform, names, isReady, readMetrics, route, stop };
}
