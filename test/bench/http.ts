import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MINUTE } from '@sojourn/core/time';
import { until } from '../support/wait.ts';
import { flood, floodToTheEnd, inTurns, sendingTo, uploadsOf } from './flood.ts';
import { quantile, seededRandom, sizeOf, startCountingReceiver, whole, withInstallation } from './measure.ts';
import { addPhones, uploadOf } from './phones.ts';
import { addPopulation } from './population.ts';
import { Probes } from './probes.ts';

const CONNECTIONS = 128;
const [WARM_MINUTES, ALL_MINUTES] = [2, 12];
const BACKLOG_FIXES = 150;

const PARSING_SERVER = `
  const server = require('node:http').createServer((request, response) => {
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => response.end(JSON.parse(body) && '[]'));
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

async function bareRate(lanes) {
  const server = spawn(process.execPath, ['-e', PARSING_SERVER], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [port] = await once(server.stdout, 'data');
  const startedAt = performance.now();
  await flood(lanes, sendingTo(`http://127.0.0.1:${Number(port)}`)).finally(() => server.kill());
  const seconds = (performance.now() - startedAt) / 1000;
  return lanes.flat().length / seconds;
}

function rateRow(what, { rate, checkins }, [before, after], least) {
  const share = rate / ((before + after) / 2);
  return {
    what,
    figure: `${whole(rate)} fixes/s, ${share.toFixed(2)} of the baseline, with ${whole(checkins)} check-ins`,
    baseline: `bare server ${whole(before)}/s before, ${whole(after)}/s after`,
    target: `≥ ${least}`,
    met: share >= least,
  };
}

/** Everyday traffic: many phones take turns, each with one fix. */
export async function manyPhones() {
  const [count, receiver] = [sizeOf('TURNS_PHONES', 50_000), await startCountingReceiver()];
  return withInstallation({}, async ({ platform, serve }) => {
    const population = await addPopulation(platform, count, receiver.url, Date.now() - ALL_MINUTES * MINUTE);
    const warmUp = uploadsOf(population, CONNECTIONS, [0, WARM_MINUTES]);
    const lanes = uploadsOf(population, CONNECTIONS, [WARM_MINUTES, ALL_MINUTES]);
    const before = await bareRate(lanes);
    const server = await serve();
    const send = sendingTo(server.url);
    await floodToTheEnd({ platform, receiver }, warmUp, send);
    const result = await floodToTheEnd({ platform, receiver }, lanes, send);
    // It would go on writing tracks, and slow the bare server.
    await server.stop('SIGKILL');
    return [rateRow(`${whole(count)} phones in turn, one fix a request`, result, [before, await bareRate(lanes)], 0.5)];
  }).finally(receiver.close);
}

/** Everyone has walked home, a fix a minute, and stayed for the last ten: one check-in each. */
export async function burst() {
  const [count, receiver, random] = [sizeOf('BURST_PHONES', 1000), await startCountingReceiver(), seededRandom(1)];
  return withInstallation({}, async ({ platform, serve, metric }) => {
    const phones = await addPhones(platform, { count, dwell: 300, webhookUrl: receiver.url, random });
    const now = Date.now();
    const lanes = inTurns(phones, CONNECTIONS, [-BACKLOG_FIXES, 0], (phone, minute) =>
      uploadOf(phone, { metresAway: Math.max(0, -minute - 10) * 85 + random() * 10, time: now + minute * MINUTE }),
    );
    const before = await bareRate(lanes);
    const server = await serve();
    const result = await floodToTheEnd({ platform, receiver }, lanes, sendingTo(server.url));
    if (result.checkins !== count) throw new Error(`${count} phones made ${result.checkins} check-ins.`);
    await until('the server to be idle', async () => (await metric('tracks_behind_journal')) === 0);
    const delays = await new Probes(platform, server.url, receiver).alone(sizeOf('PROBES', 200));
    await server.stop('SIGKILL');
    return [
      rateRow(`${whole(count)} phones send their backlogs`, result, [before, await bareRate(lanes)], 0.4),
      {
        what: 'Fix to webhook, idle',
        figure: `p50 ${whole(quantile(delays, 0.5))} ms, p95 ${whole(quantile(delays, 0.95))} ms`,
        target: 'p95 ≤ 20 ms',
        met: quantile(delays, 0.95) <= 20,
      },
    ];
  }).finally(receiver.close);
}
