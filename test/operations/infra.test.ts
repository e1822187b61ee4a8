import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { QUEUE_NAMES, readQueueSettings } from '@sojourn/queue';
import { expect, test } from 'vitest';
import { freePort } from '../../infra/test-servers/ports.ts';
import { requireProgram } from '../../infra/test-servers/programs.ts';
import { durableFor } from '../../packages/queue/src/jetstream/streams.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { closing, useOwnership } from './support.ts';

const own = useOwnership();

test('KEDA watches every queue, through consumers that exist', () => {
  const manifest = readFileSync('infra/kubernetes/scaling.yaml', 'utf8');
  const watched = [...manifest.matchAll(/stream: (\S+)\s+consumer: (\S+)/g)].map(([, stream, name]) => ({
    stream,
    name,
  }));
  const scaled = readQueueSettings({ env: {}, backend: { kind: 'scaled' } });
  const partitions = Array.from({ length: scaled.partitions }, (_, partition) => partition);
  const real = QUEUE_NAMES.flatMap((queue) => partitions.map((partition) => durableFor(queue, partition, 0)));
  for (const consumer of watched) expect(real).toContainEqual(expect.objectContaining(consumer));
  expect(new Set(watched.map(({ stream }) => stream)).size).toBe(QUEUE_NAMES.length);
});

async function startCaddy(expose) {
  const upstream = own(createServer((_, response) => response.end()).listen(0, '127.0.0.1'), closing);
  await once(upstream, 'listening');
  const port = await freePort();
  const folder = own(mkdtempSync(join(tmpdir(), 'sojourn-caddy-')), (path) => rmSync(path, { recursive: true }));
  const env = {
    XDG_CONFIG_HOME: folder,
    XDG_DATA_HOME: folder,
    SOJOURN_DOMAIN: `http://127.0.0.1:${port}`,
    SOJOURN_UPSTREAM: `127.0.0.1:${upstream.address().port}`,
    SOJOURN_EXPOSE: expose,
  };
  const child = spawn(requireProgram('caddy')[0], ['run', '--config', 'infra/compose/personal/Caddyfile'], { env });
  own(child, () => child.kill('SIGKILL') && once(child, 'close'));
  const caddy = { upstream, log: '' };
  child.stderr.on('data', (text) => {
    caddy.log += text;
  });
  caddy.statusOf = async (path) => (await fetch(`${env.SOJOURN_DOMAIN}${path}`, { method: 'POST' })).status;
  await until('Caddy', () => caddy.statusOf('/').catch(() => false));
  return caddy;
}

describeWith(['caddy'], 'the Caddy files', () => {
  const PATHS = [
    '/ingest/osmand/t',
    '/api/v1/links/answers/t',
    '/',
    '/api/v1/admin/status',
    '/ingest/..%2fapi',
    '/readyz',
  ];

  test.each([
    ['phones', [200, 200, 404, 404, 404, 404]],
    ['everything', [200, 200, 200, 200, 200, 404]],
  ])('expose %s', async (expose, statuses) => {
    const { statusOf } = await startCaddy(expose);
    expect(await Promise.all(PATHS.map(statusOf))).toEqual(statuses);
  });

  test('log no address of a request that failed', async () => {
    const caddy = await startCaddy('phones');
    caddy.upstream.removeAllListeners('request').on('request', ({ socket }) => socket.destroy());
    expect(await caddy.statusOf('/ingest/osmand/password?lat=49.123')).toBe(502);
    await until('the log line', () => caddy.log.includes('"status":502'));
    expect(caddy.log).not.toMatch(/password|lat=/);
  });

  test('send phones to the collectors of the scaled stack', () => {
    const args = ['adapt', '--config', 'infra/compose/scaled/Caddyfile'];
    const options = { env: { SOJOURN_DOMAIN: 'example.org' }, encoding: 'utf8', stdio: 'pipe' };
    const { routes } = JSON.parse(execFileSync(requireProgram('caddy')[0], args, options)).apps.http.servers.srv0;
    const targets = routes[0].handle[0].routes.map(({ match, handle }) => [
      match?.[0].path[0],
      /"name":"(\w+)"/.exec(JSON.stringify(handle))?.[1],
    ]);
    expect(targets).toEqual(
      expect.arrayContaining([
        ['/ingest/*', 'collector'],
        [undefined, 'api'],
      ]),
    );
  });
});
