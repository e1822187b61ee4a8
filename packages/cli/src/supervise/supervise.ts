import { SECOND } from '@sojourn/core/time';
import { openPlatform } from '@sojourn/operations';
import { type ServiceName, WEB_SERVICES } from '@sojourn/platform';
import { InputError } from '@sojourn/runtime/errors';
import { repeat } from '@sojourn/runtime/repeat';
import { type Environment, readSettings, wholeNumberSetting } from '@sojourn/runtime/settings';
import { AggregatorRegistry } from 'prom-client';
import { answer, listen } from '../serve/listen.ts';
import { listenForScrapes } from '../serve/metrics.ts';
import { LONGEST_STOP_MS, stopSignal } from '../serve/signals.ts';
import type { Child } from './child.ts';
import { planPools } from './loads.ts';
import { Pool } from './pool.ts';
import type { Limits } from './sizing.ts';

const ADJUST_EVERY_MS = SECOND;
const MB = 1024 * 1024;

const SETTINGS = {
  SOJOURN_MIN_WORKERS: wholeNumberSetting(1, 1024).default(1),
  SOJOURN_MAX_WORKERS: wholeNumberSetting(1, 1024).default(50),
  SOJOURN_WORKER_MB: wholeNumberSetting(64, 1_000_000).default(400),
  SOJOURN_SHRINK_AFTER_SECONDS: wholeNumberSetting(1, 86_400).default(60),
};

function readLimits(env: Environment): Limits & { childBytes: number } {
  const settings = readSettings(SETTINGS, env);
  const { SOJOURN_MIN_WORKERS: min, SOJOURN_MAX_WORKERS: max } = settings;
  if (min > max) throw new InputError('SOJOURN_MIN_WORKERS must not be above SOJOURN_MAX_WORKERS.');
  const shrinkAfterMs = settings.SOJOURN_SHRINK_AFTER_SECONDS * SECOND;
  return { min, max, shrinkAfterMs, childBytes: settings.SOJOURN_WORKER_MB * MB };
}

/** Each child keeps its own series: a sum would fall when one of them stops, which reads as a burst. */
async function metricsOf(children: Child[]): Promise<string> {
  const labelled = async (child: Child): Promise<object> =>
    (await child.readMetrics()).map((metric) => ({
      ...metric,
      values: metric.values.map((value) => ({ ...value, labels: { ...value.labels, worker: child.name } })),
    }));
  return AggregatorRegistry.aggregate(await Promise.all(children.map(labelled))).metrics();
}

/** Keeps a pool of processes for each service, sized by its backlog, until a signal says to stop. */
export async function supervise(names: ServiceName[]): Promise<void> {
  const stopped = stopSignal(LONGEST_STOP_MS + 3 * SECOND);
  const limits = readLimits(process.env);
  const platform = await openPlatform(process.env);
  const { config, log } = platform;
  const pools: Pool[] = [];
  const children = (): Child[] => pools.flatMap((pool) => pool.children);
  let hasBacklogs = false;

  await listenForScrapes(() => metricsOf(children()));
  if (!names.some((name) => WEB_SERVICES.includes(name))) {
    await listen(config, ({ url }, response) => {
      const isReady = hasBacklogs && pools.every((pool) => pool.children.some((child) => child.isReady));
      if (url === '/livez' || (url === '/readyz' && isReady))
        answer(response, 200, url === '/livez' ? 'Running.' : 'Ready.');
      else
        answer(response, 503, `This supervisor runs only ${names.join(', ')}${isReady ? '' : ', and is not ready'}.`);
    });
  }
  pools.push(...planPools(platform, names).map((plan) => new Pool(plan, limits, log)));
  const stopAll = (): Promise<unknown> => Promise.all(pools.map((pool) => pool.stop()));

  // A wrong setting or a busy port would otherwise be tried again for ever.
  const starts = await Promise.race([Promise.all(children().map(({ started }) => started)), stopped]);
  if (starts?.includes(false)) {
    await stopAll();
    throw new InputError('A worker could not start. Its reason is above.');
  }
  const where = `on the ${config.backend.kind} backend, at ${config.publicUrl}`;
  process.stderr.write(`Sojourn is supervising ${names.join(', ')} ${where}\n`);

  const adjusting = repeat({ name: 'Reading the backlog', everyMs: ADJUST_EVERY_MS, log }, async (signal) => {
    try {
      for (const pool of pools) {
        const starting = children().filter(({ isReady }) => !isReady).length;
        await pool.adjust(Math.floor(process.availableMemory() / limits.childBytes) - starting, signal);
      }
      hasBacklogs = true;
    } catch (error) {
      hasBacklogs = false;
      throw error;
    }
  });
  await stopped;
  void adjusting.stop();
  await stopAll();
  process.exit(0);
}
