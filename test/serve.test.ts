import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { freePort } from '../infra/test-servers/ports.ts';
import { sojourn } from './support/command.ts';
import { startInstallation } from './support/installation.ts';

let installation;
beforeAll(async () => {
  installation = await startInstallation({ processes: [] });
  await installation.run('user', 'add', 'first@example.org');
});
afterAll(() => installation.dispose());

async function refusal(env) {
  const { code, stderr } = await sojourn(['serve'], { ...installation.env, PORT: await freePort(), ...env });
  expect([code, stderr.trimEnd().split('\n').length]).toEqual([1, 1]);
  return stderr;
}

test.each([
  [{ PORT: 'eighty' }, /PORT must be a whole number/],
  [{ SOJOURN_PUBLIC_URL: 'example.org' }, /SOJOURN_PUBLIC_URL must be an address/],
  [{ SOJOURN_PUBLIC_URL: 'https://example.org/sojourn' }, /SOJOURN_PUBLIC_URL must have no path/],
  [{ SOJOURN_SECRET: 'short' }, /SOJOURN_SECRET must have 32/],
  [{ SOJOURN_SECRET: 'x'.repeat(32) }, /not the secret that this data was stored with/],
  [{ SOJOURN_NATS_URL: 'nats://127.0.0.1:1' }, /Set both/],
  [{ SOJOURN_ALLOW_PRIVATE_HOSTS: 'http://nas/' }, /SOJOURN_ALLOW_PRIVATE_HOSTS holds/],
])('the wrong setting %j gives one clear line', async (env, message) => {
  expect(await refusal(env)).toMatch(message);
});

test('doctor refuses a path in the public address too', async () => {
  const env = { ...installation.env, SOJOURN_PUBLIC_URL: 'http://127.0.0.1/sojourn/' };
  expect(await sojourn(['doctor'], env)).toMatchObject({ code: 1, stdout: expect.stringContaining('no path') });
});

test('a busy port gives one clear line', async () => {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  expect(await refusal({ PORT: holder.address().port })).toMatch(/is in use/);
  holder.close();
});

test('one wrong or taken address adds nobody', async () => {
  for (const other of ['not-an-address', 'FIRST@example.org', 'second@example.org']) {
    expect(await installation.run('user', 'add', 'second@example.org', other)).toMatchObject({ code: 1, stdout: '' });
  }
  expect((await installation.run('user', 'add', 'second@example.org', '--json')).lines()).toHaveLength(1);
});

test('only its owner can read the data', () => {
  for (const file of ['secret', 'store.db', 'queue.db']) {
    expect(statSync(join(installation.env.SOJOURN_DATA_DIR, file)).mode & 0o077).toBe(0);
  }
});
