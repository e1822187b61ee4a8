import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { MINUTE, SECOND } from '@sojourn/core/time';
import { openQueue } from '@sojourn/queue';
import { readConfig } from '@sojourn/runtime/config';
import { newSecret } from '@sojourn/runtime/tokens';
import { publishFixes } from '@sojourn/tracking';
import { startMongod, withDatabase } from '../../infra/test-servers/mongod.ts';
import { startNats } from '../../infra/test-servers/nats.ts';
import { EMULATES_X64, findProgram } from '../../infra/test-servers/programs.ts';
import { floodToTheEnd, inTurns, sendingTo, uploadsOf } from './flood.ts';
import { sizeOf, startCountingReceiver, whole, withInstallation } from './measure.ts';
import { withNatsAndSqlite } from './nats-with-sqlite.ts';
import { addPopulation } from './population.ts';

const TARGET_RATE = 16_667;
const PHONES = sizeOf('SCALED_PHONES', 20_000);
const EMULATED_PHONES = sizeOf('EMULATED_PHONES', 2000);
/** At the target rate, this many uploads are open if each is answered in 120 ms. */
const IN_FLIGHT = sizeOf('IN_FLIGHT', 2000);
const MINUTES = { warmUp: [0, 2], overHttp: [2, 12], direct: [12, 22] };
const SINGLES = { atOnce: 128, body: 'x'.repeat(200), forMs: 2 * SECOND };
const NATS = process.env.BENCH_NATS ?? (findProgram('nats-server-2.10') ? 'nats-server-2.10' : 'nats-server');
const [SHIPPED_SYNC] = /sync_interval: \w+/.exec(readFileSync('infra/compose/scaled/nats.conf', 'utf8'));

async function withNats(setting, work) {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-bench-'));
  writeFileSync(join(folder, 'nats.conf'), `jetstream { ${setting} }`);
  const nats = await startNats(['-c', join(folder, 'nats.conf')], NATS).finally(() =>
    rmSync(folder, { recursive: true }),
  );
  return work(nats.url).finally(() => nats.dispose());
}

async function versionAt(natsUrl) {
  const connection = await connect({ servers: natsUrl });
  const { version } = connection.info;
  await connection.close();
  return version;
}

/** Messages a second that the stream confirms, with nobody reading them. */
async function singlePublishes(natsUrl) {
  const queue = await openQueue(readConfig({ SOJOURN_NATS_URL: natsUrl, SOJOURN_MONGODB_URL: 'mongodb://unused' }));
  const { atOnce, body, forMs } = SINGLES;
  const messages = Array.from({ length: atOnce }, (_, n) => ({ partition: n % queue.partitions, body }));
  const startedAt = performance.now();
  let sent = 0;
  for (; performance.now() - startedAt < forMs; sent += atOnce) await queue.publish('inputs', messages);
  const rate = (sent * SECOND) / (performance.now() - startedAt);
  await queue.close();
  return rate;
}

async function withMongo(natsUrl, work) {
  const mongod = await startMongod();
  const env = { SOJOURN_NATS_URL: natsUrl, SOJOURN_MONGODB_URL: `${mongod.url}/bench`, SOJOURN_SECRET: newSecret() };
  async function documentsWritten() {
    const { metrics } = await withDatabase(env.SOJOURN_MONGODB_URL, (db) => db.admin().serverStatus());
    return metrics.document.inserted + metrics.document.updated + metrics.document.deleted;
  }
  const backend = { create: () => ({ env, dispose() {} }) };
  return withInstallation({ backend }, (installation) => work({ ...installation, documentsWritten })).finally(() =>
    mongod.dispose(),
  );
}

/** Gives each fix to the call with which the collector publishes. */
function floodWithoutHttp({ platform, receiver }, { phones, startAt }) {
  const lanes = inTurns(phones, IN_FLIGHT, MINUTES.direct, ({ userId, deviceId, life }, minute) => ({
    userId,
    fix: { ...life.fixAt(minute), time: startAt + minute * MINUTE, device: deviceId, received: 0 },
  }));
  return floodToTheEnd({ platform, receiver }, lanes, ({ userId, fix }) =>
    publishFixes(platform, userId, [Object.assign(fix, { received: Date.now() })]),
  );
}

async function measure(withStore, count, { isTimed }) {
  const receiver = await startCountingReceiver();

  async function run({ platform, serve, metric, documentsWritten }) {
    const population = await addPopulation(platform, count, receiver.url, Date.now() - MINUTES.direct[1] * MINUTE);
    const [warmUp, lanes] = [MINUTES.warmUp, MINUTES.overHttp].map((range) => uploadsOf(population, IN_FLIGHT, range));
    const send = sendingTo((await serve()).url);
    await floodToTheEnd({ platform, receiver }, warmUp, send);
    const counts = () => Promise.all([metric('store_round_trips_total'), documentsWritten?.()]);
    const before = await counts();
    const overHttp = await floodToTheEnd({ platform, receiver }, lanes, send);
    const [trips, documents] = (await counts()).map((after, n) => (after - before[n]) / overHttp.fixes);
    const direct = isTimed && (await floodWithoutHttp({ platform, receiver }, population));
    return { overHttp, direct, trips, documents };
  }

  return withNats(SHIPPED_SYNC, (natsUrl) => withStore(natsUrl, run)).finally(receiver.close);
}

/** As a generator, so that the rates are shown before the slow count on an emulated MongoDB. */
export async function* scaled() {
  const [version, usual] = await withNats('', async (url) => [await versionAt(url), await singlePublishes(url)]);
  yield {
    what: `Single publishes to NATS ${version}, with \`${SHIPPED_SYNC}\``,
    figure: `${whole(await withNats(SHIPPED_SYNC, singlePublishes))} messages/s`,
    baseline: `${whole(usual)}/s without it`,
    target: '',
  };

  const timed = await measure(EMULATES_X64 ? withNatsAndSqlite : withMongo, PHONES, { isTimed: true });
  const store = EMULATES_X64 ? 'SQLite in place of MongoDB, which is emulated here' : 'MongoDB';
  const rateOf = ({ rate, checkins }) => `${whole(rate)} fixes/s, with ${whole(checkins)} check-ins`;
  yield {
    what: `Collector to processor, one fix a request, on NATS and ${store}`,
    figure: rateOf(timed.overHttp),
    target: `≥ ${whole(TARGET_RATE)}`,
    met: timed.overHttp.rate >= TARGET_RATE,
  };
  yield { what: `The same without HTTP, on NATS and ${store}`, figure: rateOf(timed.direct), target: '' };

  const counted = EMULATES_X64 ? await measure(withMongo, EMULATED_PHONES, { isTimed: false }) : timed;
  const mongo = EMULATES_X64 ? 'an emulated MongoDB' : 'MongoDB';
  const aFix = (count, { overHttp }) => `${count.toFixed(3)} a fix, at ${whole(overHttp.rate)} fixes/s`;
  yield {
    what: `Store round trips, on ${mongo}`,
    figure: aFix(counted.trips, counted),
    baseline: EMULATES_X64 ? `SQLite: ${aFix(timed.trips, timed)}` : '',
    target: '≤ 0.05',
    met: counted.trips <= 0.05,
  };
  yield { what: `Documents written, on ${mongo}`, figure: aFix(counted.documents, counted), target: '' };
}
