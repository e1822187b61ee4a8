import { once } from 'node:events';
import { createServer } from 'node:http';
import { MINUTE } from '@sojourn/core/time';
import { personId } from '@sojourn/groups';
import { visits } from '@sojourn/journal';
import { setGroupCaps, setSuspended } from '@sojourn/operations';
import { UnavailableError } from '@sojourn/runtime/errors';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { Ingest } from '../../services/collector/src/push/ingest.ts';
import { start as startProcessor } from '../../services/processor/src/start.ts';
import { START, useGroupWorld } from '../groups/world.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const world = useGroupWorld(undefined, { SOJOURN_GROUP_PEOPLE: '3', SOJOURN_GROUP_RATE: '1' });
let [ingest, processor, server] = [];

beforeAll(async () => {
  [ingest, processor] = [new Ingest(world.platform), await startProcessor(world.platform)];
  server = createServer((request, response) => ingest.handle(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
});
afterEach(() => vi.restoreAllMocks());
afterAll(async () => {
  server.close().closeAllConnections();
  await Promise.all([ingest.stop(), processor.stop()]);
});

const fix = (person, minutesAgo = 0, metres = 0) => ({
  person,
  time: START - minutesAgo * MINUTE,
  ...east(metres),
  accuracy: 10,
});
/** They count against the rate, and are no work for the processor. */
const unusable = (count) => Array(count).fill({ person: 'ann' });
const processed = () => until('the queue', async () => (await world.platform.queue.backlog('inputs')).messages === 0);

async function application(given) {
  const owner = given ?? (await world.person('Developer'));
  const { id } = await owner.call('POST', 'groups', { name: 'Shops' });
  const group = `groups/${id}`;
  const newKey = (scope) => owner.call('POST', `${group}/keys`, { name: 'Server', scope });
  const own = await newKey('fixes');
  async function post(body, key = own.key) {
    const url = `http://127.0.0.1:${server.address().port}/ingest/${group}/fixes`;
    const reply = await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${key}` }, body });
    return { status: reply.status, retryAfter: Number(reply.headers.get('retry-after')), ...(await reply.json()) };
  }
  const send = (fixes, key) => post(JSON.stringify({ fixes }), key);
  const people = async () => (await owner.list(`${group}/people`)).map(({ id }) => id).sort();
  return { id, owner, group, own, newKey, post, send, people };
}

it('gives the right visits for a batch in any order, however often it is sent', async () => {
  const { id, owner, group, send } = await application();
  await owner.call('POST', `${group}/places`, { name: 'Shop', ...east(0) });
  const newestFirst = Array.from({ length: 400 }, (_, ago) => [
    fix('ann', ago, ago < 20 ? 0 : 900),
    fix('bob', ago, ago >= 20 && ago < 40 ? 0 : 900),
  ]).flat();
  const visitsOf = (person) => world.platform.store.all(visits, personId(id, person));
  expect(await send(newestFirst)).toMatchObject({ status: 200, accepted: 800, refused: [] });
  await processed();
  const first = [await visitsOf('ann'), await visitsOf('bob')];
  const ago = (minutes) => START - minutes * MINUTE;
  expect(first).toMatchObject([[{ arrivedAt: ago(19), leftAt: null }], [{ arrivedAt: ago(39), leftAt: ago(20) }]]);

  expect(await send(newestFirst)).toMatchObject({ status: 200, accepted: 800 });
  world.now += 10 * MINUTE;
  await send([fix('ann', -10), fix('bob', -10, 900)]);
  await processed();
  expect([await visitsOf('ann'), await visitsOf('bob')]).toEqual(first);
});

it('says which fixes it left out, and keeps the others', async () => {
  const { send, people } = await application();
  const fixes = [
    fix('ann'),
    fix(''),
    { ...fix('eve'), lat: 91 },
    fix(7),
    fix('cat'),
    fix('dan'),
    fix('dan', 1),
    fix('7', 1),
  ];
  expect(await send([...fixes, { ...fix('ann'), time: 'noon' }])).toMatchObject({
    status: 200,
    accepted: 4,
    refused: [
      { index: 1, reason: 'no-person' },
      { index: 2, reason: 'no-position', person: 'eve' },
      { index: 5, reason: 'too-many-people', person: 'dan' },
      { index: 6, reason: 'too-many-people', person: 'dan' },
      { index: 8, reason: 'no-time', person: 'ann' },
    ],
  });
  expect(await people()).toEqual(['7', 'ann', 'cat']);
});

it('forgets the people and phones that went with the last owner’s account', async () => {
  const { owner, group, send } = await application();
  const heir = await world.join(owner, group, await world.person('Heir'));
  const { token } = await owner.call('POST', `${group}/people/ann/devices`, {});
  async function fromPhone() {
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{"fixes":[]}' };
    return (await fetch(`http://127.0.0.1:${server.address().port}/ingest/fixes`, request)).status;
  }
  await send([fix('ann', 2)]);
  expect(await fromPhone()).toBe(200);
  await owner.call('DELETE', 'me');
  const { key } = await heir.call('POST', `${group}/keys`, { name: 'Server' });
  await until('the key', async () => (await send([fix('ann', 1)], key)).accepted === 1);
  expect(await heir.list(`${group}/people`)).toMatchObject([{ id: 'ann' }]);
  expect(await fromPhone()).toBe(401);
});

it('reads nothing for people whom it knows, until they are deleted', async () => {
  const { id, owner, group, send, people } = await application();
  await send([fix('ann', 2)]);
  const get = vi.spyOn(world.platform.store, 'get');
  const lookUps = () => get.mock.calls.filter(([{ name }, by]) => by === id && /keys|people/.test(name)).length;
  await send([fix('ann', 1)]);
  expect(lookUps()).toBe(0);

  await owner.call('DELETE', `${group}/people/ann`);
  world.now += MINUTE;
  expect(await send([fix('ann')])).toMatchObject({ accepted: 1 });
  expect(lookUps()).toBeGreaterThan(0);
  expect(await people()).toEqual(['ann']);
});

it('takes only a standing key of this group that may send', async () => {
  const [{ owner, group, own, newKey, send, people }, other] = [await application(), await application()];
  const statusWith = async (key) => (await send([], key)).status;
  expect((await other.send([])).status).toBe(200);
  for (const key of ['', owner.token, other.own.key, `${own.key}x`])
    expect((await send([fix('ann')], key)).status).toBe(401);
  expect(await people()).toEqual([]);
  expect([await statusWith((await newKey('read')).key), await statusWith((await newKey('full')).key)]).toEqual([
    403, 200,
  ]);

  expect(await statusWith(own.key)).toBe(200);
  await setSuspended(world.platform, owner.id, true);
  expect(await statusWith(own.key)).toBe(403);
  await setSuspended(world.platform, owner.id, false);
  expect(await statusWith(own.key)).toBe(200);
  await owner.call('DELETE', `${group}/keys/${own.id}`);
  expect(await statusWith(own.key)).toBe(401);
});

it('refuses a body that is no batch, or too large', async () => {
  const { post, send } = await application();
  expect(await post('{"fixes":')).toMatchObject({ status: 400, field: 'fixes' });
  expect(await send(unusable(30_001))).toMatchObject({ status: 413, message: expect.stringContaining('30000') });
  expect((await post(' '.repeat(8 * 2 ** 20 + 1))).status).toBe(413);
});

it('shares a burst between an owner’s groups, until the operator raises one’s rate', async () => {
  const first = await application();
  const [second, strangers] = [await application(first.owner), await application()];
  expect((await first.send(unusable(30_000))).status).toBe(200);
  const batch = [fix('ann'), ...unusable(4999)];
  const { status, retryAfter } = await second.send(batch);
  expect(status).toBe(429);
  expect(retryAfter).toBeGreaterThan(4000);
  expect(retryAfter).toBeLessThan(5200);
  expect(await second.people()).toEqual([]);
  expect((await strangers.send(batch)).status).toBe(200);

  await setGroupCaps(world.platform, second.id, { rate: 1000 });
  expect(await second.send(batch)).toMatchObject({ status: 200, accepted: 1 });
});

it('answers 503 unless every fix is in the queue, and does not count that against the rate', async () => {
  const { id, send } = await application();
  const { queue } = world.platform;
  const [publish, theirs] = [queue.publish.bind(queue), personId(id, 'bob')];
  const batch = [...Array.from({ length: 300 }, (_, ago) => fix('ann', ago)), fix('bob'), ...unusable(20_000)];
  const failing = vi.spyOn(queue, 'publish').mockImplementation(async (name, messages) => {
    if (messages.some(({ body }) => body.includes(theirs))) throw new UnavailableError('The queue is down.');
    return publish(name, messages);
  });
  expect(await send(batch)).toMatchObject({ status: 503, retryAfter: 5 });
  failing.mockRestore();
  expect(await send(batch)).toMatchObject({ status: 200, accepted: 301 });
});
