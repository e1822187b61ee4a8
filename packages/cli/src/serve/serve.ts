import cluster from 'node:cluster';
import { type ServiceName, WEB_SERVICES } from '@sojourn/platform';
import { readConfig } from '@sojourn/runtime/config';
import { metrics } from '@sojourn/runtime/metrics';
import { answer, drain, listen } from './listen.ts';
import { listenForScrapes, metricsAddress, watchProcess } from './metrics.ts';
import { type Running, startServices } from './services.ts';
import { stopSignal } from './signals.ts';

async function serveAlone(names: ServiceName[], stopped: Promise<void>): Promise<void> {
  let running: Running | undefined;
  // It listens first, so that a busy port is refused at once and a slow start passes its liveness probe.
  const server = await listen(readConfig(process.env), (request, response) => {
    if (running) running.route(request, response);
    else if (request.url === '/livez') answer(response, 200, 'Running.');
    else answer(response.setHeader('connection', 'close'), 503, 'Sojourn is starting.');
  });
  await listenForScrapes(async () => ((await running?.readMetrics()) ?? metrics).metrics());
  running = await startServices(names);
  if (metricsAddress(process.env)) watchProcess(running);
  const { backend, publicUrl } = running.platform.config;
  process.stderr.write(`Sojourn is running ${names.join(', ')} on the ${backend.kind} backend, at ${publicUrl}\n`);
  await stopped;
  await running.stop(() => drain(server));
}

/** It listens only once it is ready, since its siblings share the port and can answer meanwhile. */
async function serveSupervised(names: ServiceName[], stopped: Promise<void>): Promise<void> {
  const running = await startServices(names);
  const isWeb = names.some((name) => WEB_SERVICES.includes(name));
  const server = isWeb ? await listen(running.platform.config, running.route) : undefined;
  if (metricsAddress(process.env)) watchProcess(running);
  // The only thing that a supervisor asks for.
  const read = async (): Promise<object[]> => (await running.readMetrics()).getMetricsAsJSON();
  process.on('message', async () => process.send?.({ metrics: await read().catch(() => []) }));
  process.send?.({ ready: true });
  await stopped;
  await running.stop(async () => server && drain(server));
}

/** Runs the services in this process, on one port, until a signal says to stop. */
export async function serve(names: ServiceName[]): Promise<void> {
  // Other process managers use `cluster` too.
  const isSupervised = cluster.isWorker && process.env.SUPERVISED_BY_SOJOURN !== undefined;
  await (isSupervised ? serveSupervised : serveAlone)(names, stopSignal());
  process.exit(0);
}
