import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { createClient, SojournError, unwrap } from 'sojourn/client';
import { afterAll, expect, test } from 'vitest';
import { freePort } from '../infra/test-servers/ports.ts';
import { startInstallation } from './support/installation.ts';

const EXAMPLE = 'examples/first-webhook.mjs';

const sojourn = await startInstallation();
afterAll(() => sojourn.dispose());
const user = await sojourn.addUser();
const client = createClient({ url: `${sojourn.url}/`, token: user.token });

test('the example is short, ends in a verified webhook, and leaves no group behind', async () => {
  expect(readFileSync(EXAMPLE, 'utf8').split('\n').length).toBeLessThan(60);
  const args = [EXAMPLE, sojourn.url, `http://127.0.0.1:${await freePort()}`];
  const options = { env: { SOJOURN_TOKEN: user.token }, timeout: 120_000 };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  expect(stdout).toBe('Verified checkin.created: customer-1 arrived at shop-1\n');
  expect((await user.get('groups')).items).toEqual([]);
});

test('a refusal is thrown with its status and field', async () => {
  const body = { name: 'Nowhere', lat: 91, lon: 0 };
  const error = await unwrap(client.POST('/api/v1/places', { body })).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SojournError);
  expect(error).toMatchObject({ status: 400, field: 'lat', message: expect.stringContaining('lat: ') });
});

test("a proxy's page is thrown with the time to wait", async () => {
  const fetch = async () => new Response('<h1>Down</h1>', { status: 503, headers: { 'retry-after': '7' } });
  await expect(unwrap(createClient({ url: sojourn.url, token: '', fetch }).GET('/api/v1/me'))).rejects.toMatchObject({
    message: 'The server answered with error 503.',
    retryAfterSeconds: 7,
  });
});

test('a file is sent as it is', async () => {
  const body = new Blob(['name,lat,lon\nLibrary,48.2,16.37\n']);
  const { items } = await unwrap(client.POST('/api/v1/imports/places/preview', { body }));
  expect(items).toMatchObject([{ name: 'Library' }]);
});
