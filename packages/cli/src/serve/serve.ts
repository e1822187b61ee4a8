import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { openPlatform, type Platform } from '@sojourn/domain/platform';
import type { Service, ServiceName } from '@sojourn/domain/service';
import { announcePresence } from '@sojourn/domain/workers/presence';
import { readConfig } from '@sojourn/runtime/config';
import { drain, listen } from './listen.ts';

/** Inside the 30 s that Kubernetes allows. Work that is cut off resumes as it does after a crash. */
const LONGEST_STOP_MS = 25_000;

const SERVICES: Record<ServiceName, () => Promise<{ start(platform: Platform): Promise<Service> }>> = {
  collector: () => import('@sojourn/collector/start'),
  processor: () => import('@sojourn/processor/start'),
  injector: () => import('@sojourn/injector/start'),
  maintenance: () => import('@sojourn/maintenance/start'),
  api: () => import('@sojourn/api/start'),
};

function answer(response: ServerResponse, status: number, message: string): void {
  const retry = status === 503 && { 'retry-after': '5' };
  response.writeHead(status, { 'content-type': 'application/json', ...retry }).end(JSON.stringify({ message }));
}

/** Runs the services in this process, on one port, until a signal says to stop. */
export async function serve(names: ServiceName[]): Promise<void> {
  const stopSignal = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  let running: { services: Service[]; isHealthy(): boolean } | undefined;

  function route(request: IncomingMessage, response: ServerResponse): void {
    if (request.url === '/livez') {
      answer(response, 200, 'Running.');
    } else if (!running) {
      answer(response.setHeader('connection', 'close'), 503, 'Sojourn is starting or stopping.');
    } else if (request.url === '/readyz') {
      const ready = running.isHealthy();
      answer(response, ready ? 200 : 503, ready ? 'Ready.' : 'The store or the queue cannot be reached.');
    } else if (!running.services.some((service) => service.handle?.(request, response))) {
      // A phone sent to the wrong service must keep its fix, and some drop it on any 4xx.
      const status = request.url?.startsWith('/ingest/') ? 503 : 404;
      answer(response, status, `This process runs only: ${names.join(', ')}.`);
    }
  }

  const server = await listen(readConfig(process.env), route);
  const [platform, modules] = await Promise.all([
    openPlatform(process.env),
    Promise.all(names.map((name) => SERVICES[name]())),
  ]);
  const services = await Promise.all(modules.map(({ start }) => start(platform)));
  const presence = await announcePresence(platform, names);
  running = { services, isHealthy: presence.isHealthy };
  const { backend, publicUrl } = platform.config;
  process.stderr.write(`Sojourn is running ${names.join(', ')} on the ${backend.kind} backend, at ${publicUrl}\n`);

  await stopSignal;
  setTimeout(() => process.exit(1), LONGEST_STOP_MS);
  running = undefined;
  await Promise.all([drain(server), presence.stop()]);
  await Promise.all(services.map((service) => service.stop()));
  await platform.close();
  process.exit(0);
}
