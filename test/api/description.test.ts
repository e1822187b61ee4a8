import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import { afterAll, describe, expect, test } from 'vitest';
import { ROUTES } from '../../services/collector/src/push/routes.ts';
import { useTellingWorld } from '../groups/telling-world.ts';
import { startInstallation } from '../support/installation.ts';
import { east, outing, pairPhone } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { checksOf } from './support/description.ts';

const [sojourn, receiver] = await Promise.all([startInstallation(), startWebhookReceiver()]);
afterAll(() => Promise.all([sojourn.dispose(), receiver.close()]));
const [sender, visitor, developer] = await sojourn.addUsers(3);
const document = await (await fetch(`${sojourn.url}/api/v1/openapi.json`)).json();
const { expectBody, expectReply, expectWebhook } = checksOf(document);
const operations = Object.values({ ...document.paths, ...document.webhooks }).flatMap(Object.values);

/** Sends a request to a path of the document, and holds the reply against it. */
async function exchange(method, path, { token, body, query = '', ...params }) {
  const url = `${document.servers[0].url}${path.replace(/\{(\w+)\}/g, (_, name) => params[name] ?? token)}?${query}`;
  const headers = {
    ...(!path.includes('{token}') && { authorization: `Bearer ${token}` }),
    ...(body && { 'content-type': 'application/json' }),
  };
  const reply = await fetch(url, { method: method.toUpperCase(), headers, body: JSON.stringify(body) });
  const answer = await reply.json();
  expectReply(method, path, reply.status, answer);
  return { status: reply.status, body: answer };
}

async function addGroup() {
  const { id: groupId } = await developer.post('groups', { name: 'Shops' });
  const keyOf = async (scope) => (await developer.post(`groups/${groupId}/keys`, { name: scope, scope })).key;
  return { groupId, keys: { full: await keyOf('full'), read: await keyOf('read'), fixes: await keyOf('fixes') } };
}

describe('the document', () => {
  test('is valid OpenAPI 3.1, with valid schemas and no broken reference', async () => {
    const validator = new Validator();
    expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
    expect(validator.version).toBe('3.1');
    const ajv = new Ajv({ strict: false });
    const bodies = operations.flatMap(({ requestBody, responses }) => [requestBody, ...Object.values(responses)]);
    const schemas = bodies.flatMap((body) => Object.values(body?.content ?? {})).map(({ schema }) => schema);
    const all = [...schemas, ...Object.values(document.components.schemas)];
    expect(all.filter((schema) => !ajv.validateSchema(schema))).toEqual([]);
  });

  test('gives each operation an id of its own, a summary, and what it answers', () => {
    const ids = operations.map(({ operationId }) => operationId);
    expect(ids.filter((id, i) => !/^[a-z]+[A-Z]\w+$/.test(id) || ids.indexOf(id) !== i)).toEqual([]);
    const isSilent = ({ responses }) => responses[200] && !responses[200].content;
    expect(operations.filter((each) => !each.summary || isSilent(each)).map((each) => each.operationId)).toEqual([]);
  });

  test('declares each parameter of a path', () => {
    for (const [path, methods] of Object.entries(document.paths)) {
      for (const { parameters = [] } of Object.values(methods)) {
        const declared = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `{${name}}`);
        expect(declared.sort(), path).toEqual((path.match(/\{\w+\}/g) ?? []).sort());
      }
    }
  });

  test('names exactly the keys that each route of a group lets in', async () => {
    const { groupId, keys } = await addGroup();
    const routes = Object.entries(document.paths).filter(([path]) => path.includes('{groupId}'));
    for (const [path, methods] of routes) {
      const url = sojourn.url + path.replace('{groupId}', groupId).replace(/\{\w+\}/g, 'nothing');
      for (const [method, { security }] of Object.entries(methods)) {
        const admitted = [];
        for (const [scope, key] of Object.entries(keys)) {
          const reply = await fetch(url, { method: method.toUpperCase(), headers: { authorization: `Bearer ${key}` } });
          await reply.arrayBuffer();
          if (![401, 403].includes(reply.status)) admitted.push(scope);
        }
        expect(security.flatMap(({ groupKey = [] }) => groupKey).sort(), `${method} ${path}`).toEqual(admitted.sort());
      }
    }
  });

  test('has the shape of errors', async () => {
    const { token } = sender;
    expect((await exchange('get', '/api/v1/me', { token: 'wrong' })).status).toBe(401);
    expect((await exchange('get', '/api/v1/admin/users', { token })).status).toBe(403);
    expect((await exchange('get', '/api/v1/places/{id}', { token, id: 'nothing' })).status).toBe(404);
    expect((await exchange('post', '/api/v1/places', { token, body: {} })).body.field).toBe('name');
  });

  test('is all on the reference page, which has no script and no broken link', async () => {
    const page = await (await fetch(`${sojourn.url}/api/v1/reference`)).text();
    const ids = [...page.matchAll(/ id="([^"]+)"/g)].map(([, id]) => id);
    const links = [...page.matchAll(/ href="([^"]+)"/g)].map(([, link]) => link);
    expect(ids).toEqual(expect.arrayContaining(operations.map(({ operationId }) => operationId)));
    expect(new Set(ids).size).toBe(ids.length);
    expect(links.filter((link) => !ids.includes(link.slice(1)))).toEqual(['openapi.json']);
    expect(page.match(/<script| src=|undefined|\[object Object/g)).toBeNull();
  });
});

describe('uploads', () => {
  const { lat, lon } = east(0);
  const time = new Date().toISOString();
  const BODIES = {
    owntracks: { _type: 'location', lat, lon, tst: Date.parse(time) / 1000 },
    overland: { locations: [{ geometry: { coordinates: [lon, lat] }, properties: { timestamp: time } }] },
    traccar: { location: { timestamp: time, coords: { latitude: lat, longitude: lon } } },
    fixes: { fixes: [{ time, lat, lon }] },
  };
  const FAULTY = [
    { time, lat: 0, lon: 0 },
    { lat, lon },
  ];

  test.each(ROUTES)('$name answers as described, at each path and method', async ({ name, methods, protocol }) => {
    await sender.post('places', { name, lat, lon });
    const { token } = await sender.post('devices', { name });
    for (const path of [`/ingest/${name}`, `/ingest/${name}/{token}`]) {
      expect(Object.keys(document.paths[path])).toEqual(methods.map((method) => method.toLowerCase()));
      for (const method of Object.keys(document.paths[path])) {
        const body = method === 'get' ? undefined : BODIES[name];
        if (body) expectBody(method, path, body);
        const request = body ? { body } : { query: new URLSearchParams({ lat, lon, timestamp: time }) };
        expect(protocol.read({ body: JSON.stringify(body) ?? '', query: `${request.query ?? ''}` }).refusals).toEqual(
          [],
        );
        expect((await exchange(method, path, { token, ...request })).status).toBe(200);
        expect((await exchange(method, path, { token: 'wrong', ...request })).status).toBe(401);
      }
    }
  });

  test("a script's refusals are as described", async () => {
    const { token } = await sender.post('devices', { name: 'Script' });
    const { body } = await exchange('post', '/ingest/fixes', { token, body: { fixes: FAULTY } });
    expect(body.refused.map(({ reason }) => reason)).toEqual(['no-position', 'no-time']);
    expect((await exchange('post', '/ingest/fixes', { token, body: {} })).status).toBe(400);
  });

  test("a group's replies are as described", async () => {
    const { groupId, keys } = await addGroup();
    const send = (token, body) => exchange('post', '/ingest/groups/{groupId}/fixes', { groupId, token, body });
    const fixes = [{ time, lat, lon }, ...FAULTY].map((fix) => ({ person: 'one', ...fix }));
    expectBody('post', '/ingest/groups/{groupId}/fixes', { fixes: fixes.slice(0, 1) });
    const { body } = await send(keys.fixes, { fixes: [...fixes, { time, lat, lon }] });
    expect(body.refused.map(({ reason }) => reason)).toEqual(['no-position', 'no-time', 'no-person']);
    expect((await send(keys.read, { fixes })).status).toBe(403);
    expect((await send(keys.full, {})).status).toBe(400);
  });
});

describe('webhooks', () => {
  const { household, receiver: householdReceiver } = useTellingWorld();

  async function expectSent(type, path) {
    const find = () => receiver.requests.find((request) => request.path === path && request.event.type === type);
    const request = await until(type, find);
    expectWebhook(request);
    return request.event.data;
  }

  test("a user's are as described", async () => {
    const sent = (type) => expectSent(type, '/own');
    const hook = await visitor.post('destinations', {
      kind: 'webhook',
      url: `${receiver.url}/own`,
      sendsNotices: true,
    });
    await visitor.post(`destinations/${hook.id}/test`, {});
    await sent('test.created');
    const place = await visitor.post('places', { name: 'Library', ...east(0) });
    await visitor.post('places', { name: 'Clinic', ...east(9000), mode: 'ask' });
    const phone = await pairPhone(visitor, sojourn.url);
    await phone.reportAll(
      outing([
        [8, 0],
        [10, 1000, 13],
        [8, 9000],
      ]),
    );
    await sent('question.created');
    await visitor.post('trials', { placeId: place.id });
    for (const family of ['checkin', 'trial']) {
      const { id } = await sent(`${family}.created`);
      await sent(`${family}.ended`);
      await visitor.patch(`checkins/${id}`, { note: 'Returned a book' });
      await sent(`${family}.updated`);
      await visitor.delete(`checkins/${id}`);
      await sent(`${family}.deleted`);
    }
    receiver.statusFor = ({ path }) => (path === '/gone' ? 410 : 204);
    await visitor.post('destinations', { kind: 'webhook', url: `${receiver.url}/gone` });
    await visitor.post('trials', { placeId: place.id });
    await sent('notice.created');
  });

  test("an application's are as described", async () => {
    const { groupId, keys } = await addGroup();
    const ours = { externalId: 'shop', tags: ['north'], metadata: { floors: [1, 2] } };
    await developer.post(`groups/${groupId}/destinations`, { kind: 'webhook', url: `${receiver.url}/shops` });
    await developer.put(`groups/${groupId}/places`, { items: [{ name: 'Shop', ...east(0), ...ours }] });
    const fixes = outing([
      [8, 0],
      [10, 1000, 13],
    ]).map((fix) => ({ person: 'one', ...fix }));
    await exchange('post', '/ingest/groups/{groupId}/fixes', { groupId, token: keys.fixes, body: { fixes } });
    for (const type of ['checkin.created', 'checkin.ended']) {
      expect(await expectSent(type, '/shops')).toMatchObject({ person: 'one', place: ours });
    }
  });

  test("a household's are as described", async () => {
    const { parent, hook, follow, arrive, leave, miss, tell } = await household();
    const channel = await follow();
    await miss(true).then(tell);
    const checkIn = await arrive();
    await tell();
    await leave(checkIn).then(tell);
    const arrival = (await parent.list('deliveries')).find(({ event }) => event === 'arrival');
    await parent.call('POST', `deliveries/${arrival.id}/undo`).then(tell);
    expect(hook.types().sort()).toEqual(['arrival.missed', 'checkin.created', 'checkin.ended']);
    expect(channel.types()).toEqual(expect.arrayContaining(['followed.created', 'followed.ended', 'followed.deleted']));
    for (const request of householdReceiver().requests) expectWebhook(request);
  });
});
