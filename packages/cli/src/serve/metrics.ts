import { setTimeout as sleep } from 'node:timers/promises';
import { readStatus, type Status } from '@sojourn/operations';
import { type Platform, SERVICE_NAMES } from '@sojourn/platform';
import { messageOf } from '@sojourn/runtime/errors';
import { metrics } from '@sojourn/runtime/metrics';
import { type Environment, readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { z } from 'zod';
import { type Address, answer, listen } from './listen.ts';
import type { Running } from './services.ts';

const SETTINGS = {
  SOJOURN_METRICS_PORT: wholeNumberSetting(1, 65_535).optional(),
  SOJOURN_METRICS_HOST: z.string().default('127.0.0.1'),
};

/** An outage must not make a scrape time out, which would hide `sojourn_ready`. */
const LONGEST_STATUS_MS = 4000;

type Sample = [value: number, labels?: Record<string, string>];

const INSTALLATION_GAUGES: Record<string, [help: string, labelNames: string[], read: (status: Status) => Sample[]]> = {
  queue_messages: [
    'Messages that are published and not finished.',
    ['queue'],
    ({ queues }) => queues.map(({ name, messages }) => [messages, { queue: name }]),
  ],
  queue_bytes: [
    'The size of those messages.',
    ['queue'],
    ({ queues }) => queues.map(({ name, bytes }) => [bytes, { queue: name }]),
  ],
  queue_oldest_seconds: [
    'The age of the oldest of those messages.',
    ['queue'],
    ({ queues }) => queues.map(({ name, oldestSeconds }) => [oldestSeconds, { queue: name }]),
  ],
  due_rows: [
    'Timers, deliveries and polls that are due, counted up to 1,000.',
    ['work'],
    ({ due }) => Object.entries(due).map(([work, { count }]) => [count, { work }]),
  ],
  due_oldest_seconds: [
    'How long the oldest of those has been due.',
    ['work'],
    ({ due }) => Object.entries(due).map(([work, { oldestSeconds }]) => [oldestSeconds, { work }]),
  ],
  workers: [
    'Running copies of each service.',
    ['service'],
    ({ workers }) =>
      SERVICE_NAMES.map((service) => [
        workers.filter(({ services }) => services.includes(service)).length,
        { service },
      ]),
  ],
  partitions_unowned: ['Partitions that no processor reads.', [], ({ partitions }) => [[partitions.unowned]]],
  dead_letters: ['Dead letters that wait for an operator.', [], ({ deadLetters }) => [[deadLetters]]],
  kind_held: [
    'A kind of destination that is held.',
    ['kind'],
    ({ heldKinds }) => heldKinds.map((kind) => [1, { kind }]),
  ],
  poll_wait_seconds: [
    'The most by which a quota is stretching polling intervals.',
    [],
    ({ quotas }) => [[Math.max(0, ...quotas.map(({ waitSeconds }) => waitSeconds))]],
  ],
};

function gaugeOnScrape(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void {
  const gauge: Gauge = new Gauge({
    name: `sojourn_${name}`,
    help,
    labelNames,
    registers: [metrics],
    async collect() {
      const samples = await read();
      gauge.reset();
      // Resetting leaves a 0 in a gauge with no labels, which would pass for a reading.
      if (labelNames.length === 0) gauge.remove();
      for (const [value, labels = {}] of samples) gauge.set(labels, value);
    },
  });
}

/** One scrape reads the status once. While it cannot be read, the gauges are absent. */
function watchInstallation(platform: Platform): void {
  let reading: Promise<Status | undefined> | undefined;
  const status = (): Promise<Status | undefined> => {
    reading ??= Promise.race([readStatus(platform), sleep(LONGEST_STATUS_MS, undefined, { ref: false })])
      .catch(() => undefined)
      .finally(() => {
        reading = undefined;
      });
    return reading;
  };
  for (const [name, [help, labelNames, read]] of Object.entries(INSTALLATION_GAUGES)) {
    gaugeOnScrape(name, help, labelNames, () => status().then((found) => (found ? read(found) : [])));
  }
}

/** Only maintenance reports on the whole installation, so that adding workers adds no load. */
export function watchProcess({ platform, names, isReady }: Running): void {
  collectDefaultMetrics({ register: metrics, eventLoopMonitoringPrecision: 100 });
  gaugeOnScrape('ready', 'Whether this process reaches the store and the queue.', [], async () => [
    [Number(isReady())],
  ]);
  if (names.includes('maintenance')) watchInstallation(platform);
}

export function metricsAddress(env: Environment): Address | undefined {
  const { SOJOURN_METRICS_PORT: port, SOJOURN_METRICS_HOST: host } = readSettings(SETTINGS, env);
  return port === undefined ? undefined : { host, port, prefix: 'SOJOURN_METRICS_' };
}

/** Metrics have a port of their own, so that no proxy in front of PORT can make them public. */
export async function listenForScrapes(readText: () => Promise<string>): Promise<void> {
  const address = metricsAddress(process.env);
  if (!address) return;
  await listen(address, (request, response) => {
    if (request.url !== '/metrics') return answer(response, 404, 'Metrics are at /metrics.');
    readText().then(
      (text) => response.writeHead(200, { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE }).end(text),
      (error) => answer(response, 500, messageOf(error)),
    );
  });
}
