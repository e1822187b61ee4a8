import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/wait.ts';
import { quantile, seededRandom, startCountingReceiver, whole, withInstallation } from './measure.ts';
import { addPhones, sendInTurn, uploadOf } from './phones.ts';

const CONNECTIONS = 128;
const FIXES_PER_USER = 150;
const PROBES = 300;
const PROBE_GAP_MS = 30;
/** The load starts with a thousand phones that the server has never seen. These probes, of its first 1.5 s, count apart. */
const EARLY_PROBES = 50;

const PARSING_SERVER = `
  const server = require('node:http').createServer((request, response) => {
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => response.end(JSON.parse(body) && '[]'));
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

/** Everyone walks home, a fix a minute, and stays for the last ten: one check-in each. */
function walksHome(phones, random) {
  const lanes = Array.from({ length: CONNECTIONS }, () => []);
  const now = Date.now();
  for (let minutesAgo = FIXES_PER_USER; minutesAgo > 0; minutesAgo--) {
    for (const [n, phone] of phones.entries()) {
      const metresAway = Math.max(0, minutesAgo - 10) * 85 + random() * 10;
      lanes[n % CONNECTIONS].push(uploadOf(phone, { metresAway, time: now - minutesAgo * 60_000 }));
    }
  }
  return lanes;
}

async function rateOf(lanes, url, finished = async () => {}) {
  const startedAt = performance.now();
  await Promise.all(lanes.map((lane) => sendInTurn(url, lane)));
  await finished();
  return (lanes.flat().length * 1000) / (performance.now() - startedAt);
}

async function bareRate(lanes) {
  const server = spawn(process.execPath, ['-e', PARSING_SERVER], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [port] = await once(server.stdout, 'data');
  return rateOf(lanes, `http://127.0.0.1:${Number(port)}`).finally(() => server.kill());
}

/** Milliseconds from sending a fix that decides at once to its webhook. Probes leave on time, however slow the last. */
async function delaysOf(probes, url, receiver) {
  const sentAt = new Map();
  const delays = new Map();
  receiver.onCheckin = (userId) => sentAt.has(userId) && delays.set(userId, performance.now() - sentAt.get(userId));
  for (const probe of probes) {
    sentAt.set(probe.userId, performance.now());
    void sendInTurn(url, [uploadOf(probe, { metresAway: 0, time: Date.now() })]);
    await sleep(PROBE_GAP_MS);
  }
  await until('the probes', () => delays.size === probes.length);
  return probes.map(({ userId }) => delays.get(userId));
}

/** One fix a request, timed until the last check-in has reached the webhook. */
export async function measureUploads({ backend, users, withDelays }) {
  const receiver = await startCountingReceiver();
  const random = seededRandom(1);
  return withInstallation({ backend }, async ({ platform, serve, metric }) => {
    const add = (count, dwell) => addPhones(platform, { count, dwell, webhookUrl: receiver.url, random });
    const lanes = walksHome(await add(users, 300), random);
    const { url } = await serve();
    const before = await bareRate(lanes);
    const tripsBefore = await metric('store_round_trips_total');
    const arrived = () => until('every check-in', () => receiver.checkins >= users, 600_000);
    const rate = await rateOf(lanes, url, arrived);
    const tripsPerFix = ((await metric('store_round_trips_total')) - tripsBefore) / (users * FIXES_PER_USER);
    const result = { rate, tripsPerFix, bare: (before + (await bareRate(lanes))) / 2 };
    if (!withDelays) return result;

    const idle = await delaysOf(await add(PROBES, 0), url, receiver);
    const [probes, crowd] = [await add(EARLY_PROBES + PROBES, 0), walksHome(await add(users, 300), random)];
    const gapMs = (CONNECTIONS * 1000) / (rate / 2);
    const load = Promise.all(
      crowd.map((lane, n) => sleep((gapMs * n) / CONNECTIONS).then(() => sendInTurn(url, lane, gapMs))),
    );
    const loaded = await delaysOf(probes, url, receiver);
    await load;
    return { ...result, idle, early: loaded.slice(0, EARLY_PROBES), loaded: loaded.slice(EARLY_PROBES) };
  }).finally(receiver.close);
}

export function rateRow(what, { rate, bare }, least) {
  const figure = `${whole(rate)} fixes/s, ${(rate / bare).toFixed(2)} of the baseline`;
  return { what, figure, baseline: `bare server ${whole(bare)}/s`, target: `≥ ${least}`, met: rate / bare >= least };
}

export function roundTripRow(backend, { tripsPerFix }) {
  const what = `Store round trips, ${backend}`;
  return { what, figure: `${tripsPerFix.toFixed(3)} a fix`, target: '≤ 0.05', met: tripsPerFix <= 0.05 };
}

function delayRow(what, delays, percentile, mostMs) {
  const ms = quantile(delays, percentile / 100);
  const figure = `p${percentile} ${whole(ms)} ms (p50 ${whole(quantile(delays, 0.5))} ms)`;
  return { what, figure, target: `≤ ${mostMs} ms`, met: ms <= mostMs };
}

export async function embeddedUploads() {
  const result = await measureUploads({ users: 1000, withDelays: true });
  return [
    rateRow('One fix a request, embedded', result, 0.5),
    delayRow('Fix to webhook, idle', result.idle, 95, 50),
    delayRow('Fix to webhook, at half of peak', result.loaded, 99, 250),
    { what: 'The same, as that load starts', figure: `at most ${whole(Math.max(...result.early))} ms`, target: '' },
    roundTripRow('embedded', result),
  ];
}
