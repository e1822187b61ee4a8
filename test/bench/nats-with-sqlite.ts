// The real services with NATS for their queue and SQLite for their store, which no setting of Sojourn's gives. It stands
// in for the scaled backend where MongoDB is emulated, and so too slow to time.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { openPlatform } from '@sojourn/operations';
import { announcePresence, createPlatform } from '@sojourn/platform';
import { openQueue } from '@sojourn/queue';
import { metrics } from '@sojourn/runtime/metrics';
import { startInstallation } from '../support/installation.ts';
import { listenOnLoopback } from './measure.ts';

const SELF = fileURLToPath(import.meta.url);

async function open({ env, natsUrl }) {
  const { config, database, queue, vault } = await openPlatform(env);
  await queue.close();
  const nats = await openQueue({ ...config, backend: { kind: 'scaled', natsUrl } });
  return createPlatform(config, database, nats, () => vault);
}

/** As `withInstallation`. The collector has a process, and the workers another. */
export async function withNatsAndSqlite(natsUrl, work) {
  // The unused SQLite queue must have the partitions of the NATS one, or it is refused.
  const env = { SOJOURN_LOG_LEVEL: 'warn', SOJOURN_PARTITIONS: '32' };
  const sojourn = await startInstallation({ processes: [], env });
  const [settings, children] = [{ env: sojourn.env, natsUrl }, []];
  const platform = await open(settings);

  async function start(names) {
    const child = fork(SELF, [JSON.stringify(settings), ...names]);
    children.push(child);
    const [url] = await Promise.race([once(child, 'message'), once(child, 'exit').then(() => [])]);
    if (!url) throw new Error(`The ${names[0]} did not start.`);
    return { url };
  }

  async function metric(name) {
    const answers = await Promise.all(children.map((child) => child.send(name) && once(child, 'message')));
    return answers.reduce((sum, [value]) => sum + value, 0);
  }

  const serve = async () =>
    (await Promise.all([['collector'], ['processor', 'injector', 'maintenance']].map(start)))[0];
  try {
    return await work({ platform, metric, serve });
  } finally {
    await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    await platform.close();
    await sojourn.dispose();
  }
}

async function runServices([settings, ...names]) {
  const platform = await open(JSON.parse(settings));
  const [first] = await Promise.all(
    names.map(async (name) => (await import(`@sojourn/${name}/start`)).start(platform)),
  );
  await announcePresence(platform, names);
  process.on('disconnect', () => process.exit());
  process.on('message', async (name) =>
    process.send((await metrics.getSingleMetric(`sojourn_${name}`).get()).values[0].value),
  );
  process.send((await listenOnLoopback((request, response) => first.handle(request, response))).url);
}

if (process.argv[1] === SELF) await runServices(process.argv.slice(2));
