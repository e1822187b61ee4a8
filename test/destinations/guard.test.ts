import { createECDH } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { useWorld } from './world.ts';

const world = useWorld({ kinds: [], people: 5, injectors: 0 });
let [server, connections] = [undefined, 0];

beforeAll(async () => {
  server = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  // What follows runs with the default, while the first API still allows loopback, as if the setting had changed.
  world.sojourn.env.SOJOURN_ALLOW_PRIVATE_HOSTS = '';
  world.strict = await world.sojourn.serve('api', 'injector');
});
afterAll(() => server.close());

const PUSH_KEYS = { p256dh: createECDH('prime256v1').generateKeys('base64url'), auth: 'A'.repeat(22) };

it.each([
  ['webhook', 'url', (port) => ({ url: `http://localhost:${port}/` })],
  ['ntfy', 'server', (port) => ({ server: `http://127.0.0.1:${port}`, topic: 'visits' })],
  ['mqtt', 'host', (port) => ({ host: '127.0.0.1', port })],
  ['email', 'host', (port) => ({ host: 'localhost', port, to: 'user@example.org' })],
  ['web-push', 'endpoint', (port) => ({ endpoint: `https://localhost:${port}/`, ...PUSH_KEYS })],
])('refuses a private host for %s, when saving and again when sending', async (kind, field, settingsFor) => {
  const person = await world.person();
  const body = { kind, optedInPlaces: [person.place.id], ...settingsFor(server.address().port) };
  const refusal = await fetch(`${world.strict.url}/api/v1/destinations`, {
    method: 'POST',
    headers: { authorization: `Bearer ${person.token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  expect(await refusal.json()).toEqual({ field, message: expect.stringContaining('SOJOURN_ALLOW_PRIVATE_HOSTS') });

  await person.post('destinations', body);
  await person.arrive();
  const firstAttempt = async () => (await person.get('deliveries')).items[0].attempts[0];
  await expect
    .poll(firstAttempt, { timeout: 30_000 })
    .toMatchObject({ outcome: 'not-sent', detail: expect.stringContaining('SOJOURN_ALLOW_PRIVATE_HOSTS') });
  expect(connections).toBe(0);
});
