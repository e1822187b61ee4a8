import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { sojourn } from './support/command.ts';

const folder = mkdtempSync(join(tmpdir(), 'sojourn-play-'));
afterAll(() => rmSync(folder, { recursive: true }));

const START = 1_718_452_800;
const TRACE = `time,lat,lon,accuracy,speed,received,hint
${START + 60}.25,2,9,7.5,1.25,,
${START},1,9,,,${START + 90},ping
${START + 120},3,9,,0,,entered`;

/** Answers with each of `refusals` in turn, and then accepts. */
async function collector(...refusals) {
  const requests = [];
  const server = createServer(async (request, reply) => {
    requests.push({
      url: request.url,
      login: request.headers.authorization,
      at: Date.now(),
      body: await json(request),
    });
    reply.writeHead(...(refusals.shift() ?? [200])).end('[]');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

function play(url, trace = TRACE, ...options) {
  writeFileSync(join(folder, 'trace'), trace);
  const env = { SOJOURN_PUBLIC_URL: url, SOJOURN_DEVICE_PASSWORD: 'secret' };
  return sojourn(['play', join(folder, 'trace'), '--username', 'me', '--json', ...options], env);
}

test('posts unrounded fixes in order of receipt, shifted by whole seconds to end now', async () => {
  const { requests, url } = await collector();
  const before = Math.floor(Date.now() / 1000);
  const [{ sent, shiftSeconds }] = (await play(`${url}/base/`)).lines();
  const start = START + shiftSeconds;
  expect([sent, Number.isInteger(shiftSeconds)]).toEqual([3, true]);
  expect(start + 120).toBeGreaterThanOrEqual(before);
  expect(start + 120).toBeLessThanOrEqual(Date.now() / 1000);
  expect(requests[0]).toMatchObject({ url: '/base/ingest/owntracks', login: `Basic ${btoa('me:secret')}` });
  expect(requests.map(({ body }) => body)).toEqual([
    { _type: 'location', lat: 2, lon: 9, tst: start + 60.25, acc: 7.5, vel: 4.5 },
    { _type: 'location', lat: 1, lon: 9, tst: start, t: 'p' },
    { _type: 'transition', event: 'enter', t: 'c', lat: 3, lon: 9, tst: start + 120, vel: 0 },
  ]);
});

test('keeps a fix through a 503, for as long as it is asked to', async () => {
  const { requests, url } = await collector([503, { 'retry-after': '2' }]);
  expect((await play(url)).code).toBe(0);
  expect(requests.map(({ body }) => body.lat)).toEqual([2, 2, 1, 3]);
  expect(requests[1].at - requests[0].at).toBeGreaterThan(1900);
});

test.each([
  [[401], 'username or password'],
  [[404], 'answered 404'],
  [[503, { 'retry-after': '3600' }], 'too busy'],
])('stops with one line on %j', async (refusal, message) => {
  const { requests, url } = await collector([200], refusal);
  const { code, stderr } = await play(url);
  expect([code, requests.length]).toEqual([1, 2]);
  expect(stderr).toMatch(new RegExp(`^sojourn: .*${message}.*so far: 1.\n$`));
});

test('says in one line that a server has gone', async () => {
  const { server, url } = await collector();
  server.on('connection', (socket) => socket.destroy());
  expect(await play(url)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^sojourn: .*cannot be reached.*\n$/),
  });
});

test('never passes off two devices as one', async () => {
  const { requests, url } = await collector();
  const trace = `time,lat,lon,device\n${START},1,9,a\n${START + 1},2,9,b`;
  expect(await play(url, trace)).toMatchObject({ code: 1, stderr: expect.stringContaining('--device') });
  await play(url, trace, '--device', 'b');
  expect(requests.map(({ body }) => body.lat)).toEqual([2]);
});
