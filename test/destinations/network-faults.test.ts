import { once } from 'node:events';
import { createServer as createWebServer } from 'node:http';
import { createServer } from 'node:net';
import { KINDS } from '@sojourn/destinations/kinds';
import { systemClock as clock } from '@sojourn/runtime/clock';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { createHttpClient } from '@sojourn/runtime/http-client';
import { describeNetworkFault } from '@sojourn/runtime/network-fault';
import { ask } from '@sojourn/sources/poll/ask';
import { TRACKERS } from '@sojourn/sources/poll/trackers';
import { expect, it, onTestFinished } from 'vitest';

const guard = new HostGuard('127.0.0.1');
const client = createHttpClient(guard);

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function closedPort() {
  const server = createServer();
  const port = await portOf(server);
  await once(server.close(), 'close');
  return port;
}

function tryKind(kind, settings, timeoutMs = 20_000) {
  const connection = { settings, guard, clock, http: async () => client, timeoutMs };
  return KINDS[kind].verify(connection).catch((failure) => failure);
}

const poll = (url) => ask(client, { kind: 'traccar', url }, TRACKERS.traccar.devices, clock);

it('says in the same words everywhere that nothing is listening', async () => {
  const [host, port] = ['127.0.0.1', await closedPort()];
  const failures = [
    await poll(`http://${host}:${port}`),
    await tryKind('ntfy', { server: `http://${host}:${port}`, topic: 't' }),
    await tryKind('mqtt', { host, port }),
    await tryKind('email', { host, port, to: 'user@example.org' }),
  ];
  for (const { message } of failures) expect(message).toMatch(/Nothing is listening at that address and port\. Check/);
});

it('tells a server without TLS from a timeout, and knows that nothing was sent', async () => {
  const port = await portOf(createWebServer());
  const server = `https://127.0.0.1:${port}`;
  const message = expect.stringMatching(/^The server does not speak TLS on that port/);
  expect(await poll(server)).toMatchObject({ message });
  expect(await tryKind('ntfy', { server, topic: 't' })).toMatchObject({ outcome: 'not-sent', message });
  expect(await tryKind('mqtt', { host: '127.0.0.1', port, tls: true })).toMatchObject({ outcome: 'not-sent', message });
});

it('stays in doubt about a server that is silent', async () => {
  const port = await portOf(createServer((socket) => socket.on('error', () => {}).resume()));
  const message = expect.stringContaining('No whole answer came in time');
  const settings = { server: `http://127.0.0.1:${port}`, topic: 't' };
  expect(await tryKind('ntfy', settings, 200)).toMatchObject({ outcome: 'unknown', message });
  expect(await tryKind('mqtt', { host: '127.0.0.1', port }, 200)).toMatchObject({ message });
});

it.each([
  ['ENOTFOUND', 'No server has that name'],
  ['EHOSTUNREACH', 'no route'],
  ['CERT_HAS_EXPIRED', 'has expired'],
  ['ERR_TLS_CERT_ALTNAME_INVALID', 'another name'],
  ['DEPTH_ZERO_SELF_SIGNED_CERT', 'not trusted'],
  ['EUNHEARDOF', 'Check the address'],
])('puts %s into words', (code, words) => {
  const described = describeNetworkFault(new Error('Wrapped', { cause: Object.assign(new Error(code), { code }) }));
  expect(described).toContain(words);
  expect(described).not.toContain(code);
});
