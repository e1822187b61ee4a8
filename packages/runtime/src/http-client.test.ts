import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { HostGuard } from './host-guard.ts';
import { createHttpClient } from './http-client.ts';
import { retryAfterMs } from './retry-after.ts';

async function serve(answer = (response) => response.end('ok')) {
  const seen = { connections: 0 };
  const server = createServer((_, response) => answer(response)).on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return Object.assign(seen, { port, url: `http://127.0.0.1:${port}` });
}

const clientAllowing = (hosts) => createHttpClient(new HostGuard(hosts));

it.each([
  'http://127.0.0.1',
  'http://localhost',
  'https://localhost',
  'http://2130706433',
  'http://[::ffff:127.0.0.1]',
])('opens no connection to %s', async (origin) => {
  const server = await serve();
  await expect(clientAllowing('').get(`${origin}:${server.port}`)).rejects.toThrow('SOJOURN_ALLOW_PRIVATE_HOSTS');
  expect(server.connections).toBe(0);
});

it('reaches the one port that is allowed, and no other through a redirect', async () => {
  const other = await serve();
  const allowed = await serve((response) => response.writeHead(302, { location: other.url }).end());
  const client = clientAllowing(`127.0.0.1:${allowed.port}`);
  expect((await client.get(allowed.url)).status).toBe(302);
  await expect(client.get(allowed.url, { maxRedirects: 3 })).rejects.toThrow(`127.0.0.1:${other.port}`);
  expect(other.connections).toBe(0);
});

it('gives up on a reply that trickles, or is too large', async () => {
  const trickling = await serve((response) => {
    const drip = setInterval(() => response.write('.'), 20);
    response.on('close', () => clearInterval(drip));
  });
  const huge = await serve((response) => response.end(Buffer.alloc(2 * 1024 * 1024)));
  const client = clientAllowing('127.0.0.1');
  await expect(client.get(trickling.url, { timeout: 300 })).rejects.toThrow(/canceled|timeout/);
  await expect(client.get(huge.url)).rejects.toThrow('maxContentLength');
});

it('reads Retry-After as seconds or a date', () => {
  const now = Date.UTC(2026, 0, 1);
  const headers = ['7', 'Thu, 01 Jan 2026 00:01:00 GMT', 'soon', undefined];
  expect(headers.map((header) => retryAfterMs(header, now))).toEqual([7000, 60_000, undefined, undefined]);
});
