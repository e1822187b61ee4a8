import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { openPlatform } from '@sojourn/operations';
import { freePort } from '../../infra/test-servers/ports.ts';
import { startInstallation } from '../support/installation.ts';

const TICK_MICROSECONDS = 10_000;

export const whole = (number) => Math.round(number).toLocaleString('en');

/** A part's size, which the environment can change for a trial run. */
export const sizeOf = (name, usual) => Number(process.env[`BENCH_${name}`] ?? usual);

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];
}

/** A repeatable source of numbers from 0 to 1. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_103_515_245) + 12_345) >>> 0;
    return state / 2 ** 32;
  };
}

/** A process's CPU time over all its threads, and its memory, as Linux counts them. */
export function usageOf(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const megabytes = (field) => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
  const cpuMicroseconds = (Number(user) + Number(system)) * TICK_MICROSECONDS;
  return { cpuMicroseconds, megabytes: megabytes('VmRSS'), peakMegabytes: megabytes('VmHWM') };
}

export async function listenOnLoopback(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** Counts the check-ins that arrive, and tells `onCheckin` whose each is. `onEvent` hears every event. */
export async function startCountingReceiver() {
  const receiver = { checkins: 0, ids: new Set(), lastAt: 0, onCheckin() {}, onEvent() {} };
  const server = await listenOnLoopback((request, response) => {
    let body = '';
    request.on('data', (chunk) => {
      body += chunk;
    });
    request.on('end', () => {
      response.end();
      const { type, data } = JSON.parse(body);
      receiver.onEvent(type, data);
      if (type !== 'checkin.created') return;
      receiver.checkins++;
      receiver.ids.add(data.id);
      receiver.lastAt = performance.now();
      receiver.onCheckin(data.userId);
    });
  });
  return Object.assign(receiver, server);
}

/** An empty installation, open in this process for seeding. `serve` starts every service, or those named, with metrics on. */
export async function withInstallation({ backend, env }, work) {
  const metricsPort = await freePort();
  const sojourn = await startInstallation({
    backend,
    processes: [],
    env: { ...env, SOJOURN_METRICS_PORT: String(metricsPort) },
  });
  const platform = await openPlatform(sojourn.env);
  async function metric(name) {
    const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    return Number(new RegExp(`^sojourn_${name} (\\S+)`, 'm').exec(text)?.[1]);
  }
  try {
    return await work({ platform, metric, serve: sojourn.serve });
  } finally {
    await platform.close();
    await sojourn.dispose();
  }
}
