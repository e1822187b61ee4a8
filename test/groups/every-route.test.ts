import { once } from 'node:events';
import { createServer } from 'node:http';
import { publishGroupEvents } from '@sojourn/delivery';
import { KEY_SCOPES, personId } from '@sojourn/groups';
import { afterAll, describe, expect, test } from 'vitest';
import { openApiDocument } from '../../services/api/src/document.ts';
import { routesOf, send } from '../api/support/requests.ts';
import { east } from '../support/phone.ts';
import { useGroupWorld } from './world.ts';

/**
 * Every route under `groups/{groupId}` needs an entry here, or the first test fails.
 *
 * - `for` is who may call it: any `member`, or only an `owner`.
 * - `key` is the least scope of the group's keys that may call it. Without it, no key may.
 * - `body` and `query` make a good request from the ids of `furnish`, and `path` gives any parameter but the group's.
 *   `{id}` is by default the id named by the word before it, so a new kind of thing is added to `furnish`.
 * - `status` is for a good request that this world cannot satisfy. It may not be 403 or 404.
 */
const ENTRIES = {
  'GET G': { for: 'member', key: 'read' },
  'PATCH G': { for: 'owner', body: () => ({ name: 'Renamed' }) },
  'DELETE G': { for: 'owner' },
  'GET G/members': { for: 'member' },
  'PATCH G/members/{id}': { for: 'owner', body: () => ({ role: 'owner' }) },
  // Of another member. Anyone may remove themselves.
  'DELETE G/members/{id}': { for: 'owner' },
  'GET G/invitations': { for: 'owner' },
  'POST G/invitations': { for: 'owner', body: () => ({}) },
  'DELETE G/invitations/{id}': { for: 'owner' },
  'GET G/places': { for: 'member', key: 'read' },
  'POST G/places': { for: 'owner', key: 'full', body: () => ({ name: 'Pool', ...east(900) }) },
  'PUT G/places': {
    for: 'owner',
    key: 'full',
    body: () => ({ items: [{ externalId: 'pool', name: 'Pool', ...east(900) }] }),
  },
  'POST G/places/delete-many': { for: 'owner', key: 'full', body: () => ({ externalIds: ['school'] }) },
  'GET G/places/external/{externalId}': { for: 'member', key: 'read', path: () => ({ externalId: 'school' }) },
  'DELETE G/places/external/{externalId}': { for: 'owner', key: 'full', path: () => ({ externalId: 'school' }) },
  'GET G/places/{id}': { for: 'member', key: 'read' },
  'PATCH G/places/{id}': { for: 'owner', key: 'full', body: () => ({ radius: 30 }) },
  'DELETE G/places/{id}': { for: 'owner', key: 'full' },
  'GET G/places-in-use': { for: 'member' },
  'GET G/sharing': { for: 'member' },
  'PUT G/sharing': { for: 'member', body: (ids) => ({ places: [ids.places] }) },
  'GET G/following': { for: 'member' },
  'PUT G/following': { for: 'member', body: (ids) => ({ follows: [{ userId: ids.members, placeId: ids.places }] }) },
  'GET G/checkins': { for: 'member', key: 'read' },
  'GET G/presence': { for: 'member' },
  'GET G/events': { for: 'owner', key: 'read' },
  'GET G/visitors': { for: 'owner', key: 'read', query: (ids) => ({ placeId: ids.places }) },
  'GET G/destinations': { for: 'member', key: 'full' },
  'POST G/destinations': { for: 'owner', key: 'full', body: () => ({ kind: 'webhook', url: serverUrl }) },
  'GET G/destinations/{id}': { for: 'owner', key: 'full' },
  'PATCH G/destinations/{id}': { for: 'owner', key: 'full', body: () => ({ enabled: false }) },
  'DELETE G/destinations/{id}': { for: 'owner', key: 'full' },
  'POST G/destinations/{id}/secret': { for: 'owner', key: 'full' },
  'POST G/destinations/{id}/connect': { for: 'owner' },
  'POST G/destinations/{id}/retry': { for: 'owner', key: 'full' },
  'POST G/destinations/{id}/test': { for: 'owner', key: 'full' },
  'GET G/deliveries': { for: 'owner', key: 'read' },
  'GET G/deliveries/{id}': { for: 'owner', key: 'read' },
  'POST G/deliveries/{id}/{action}': { for: 'owner', key: 'full', path: () => ({ action: 'undo' }) },
  'GET G/told': { for: 'member' },
  'GET G/keys': { for: 'owner' },
  'POST G/keys': { for: 'owner', body: () => ({ name: 'Another' }) },
  'DELETE G/keys/{id}': { for: 'owner' },
  'GET G/limits': { for: 'owner', key: 'read' },
  'GET G/people': { for: 'owner', key: 'read' },
  'GET G/people/{person}': { for: 'owner', key: 'read' },
  'PUT G/people/{person}': { for: 'owner', key: 'full', body: () => ({ tags: ['gold'] }) },
  'DELETE G/people/{person}': { for: 'owner', key: 'full' },
  'GET G/people/{person}/export': { for: 'owner', key: 'read' },
  'GET G/people/{person}/visits': { for: 'owner', key: 'read' },
  'GET G/people/{person}/why-not': {
    for: 'owner',
    key: 'read',
    query: (ids) => ({ placeId: ids.places, from: '2026-03-04T00:00:00Z', to: '2026-03-05T00:00:00Z' }),
  },
  'POST G/back-tests': { for: 'owner', key: 'read', body: (ids) => ({ placeId: ids.places, place: { radius: 30 } }) },
  'GET G/people/{person}/devices': { for: 'owner', key: 'read' },
  'POST G/people/{person}/devices': { for: 'owner', key: 'full', body: () => ({}) },
  'DELETE G/people/{person}/devices/{id}': { for: 'owner', key: 'full' },
  'GET G/expectations': { for: 'member' },
  'POST G/expectations': {
    for: 'member',
    body: (ids) => ({ userId: ids.members, placeId: ids.places, by: '10:00', days: ['tue'] }),
  },
  // Of one that an owner set for another member.
  'PATCH G/expectations/{id}': { for: 'owner', body: () => ({ skipToday: true }) },
  'DELETE G/expectations/{id}': { for: 'owner' },
};

const SECRET = 'confidential';
const HOOK_PATH = 'for-owners-only';
const OWN_PLACE = 'Clinic';

const server = createServer((_, response) => response.writeHead(200).end()).listen(0, '127.0.0.1');
await once(server, 'listening');
const serverUrl = `http://127.0.0.1:${server.address().port}`;
afterAll(() => server.close().closeAllConnections());

const world = useGroupWorld();
const everyRoute = routesOf(await openApiDocument());
const routes = everyRoute
  .filter(({ path }) => path.startsWith('groups/{'))
  .map((route) => ({ ...route, name: route.name.replace('groups/{groupId}', 'G') }));

/** A group with one of everything, all called `name`. `ids` goes by the word for each in the routes' paths. */
async function furnish(name) {
  const {
    parent: owner,
    child,
    group,
    groupId,
    school,
  } = await world.family({ place: { name, dwell: 0, externalId: 'school' } });
  const member = await world.join(owner, group, await world.person(name));
  const add = async (path, body) => (await owner.call('POST', `${group}/${path}`, body)).id;
  await owner.call('PATCH', group, { name });
  const ids = {
    groups: groupId,
    members: child.id,
    places: school.id,
    destinations: await add('destinations', { name, kind: 'webhook', url: `${serverUrl}/${HOOK_PATH}` }),
    invitations: await add('invitations', { name }),
    expectations: await add('expectations', { userId: child.id, placeId: school.id, by: '23:00', days: ['mon'] }),
  };
  const keys = {};
  for (const scope of KEY_SCOPES) {
    const { id, key } = await owner.call('POST', `${group}/keys`, { name, scope });
    [ids.keys, keys[scope]] = [id, { token: key }];
  }
  Object.assign(ids, { person: `${name} 1`, devices: await add(`people/${name} 1/devices`, { name }) });
  await child.call('POST', 'places', { name: OWN_PLACE, ...east(500), dwell: 0 });
  await child.call('POST', 'destinations', { name: OWN_PLACE, kind: 'webhook', url: serverUrl });
  await child.report(500, 2);
  await child.report(0, 4);
  await publishGroupEvents(world.platform, groupId);
  const [delivery] = await owner.list(`${group}/deliveries`);
  return { owner, member, child, ...keys, group, ids: { ...ids, deliveries: delivery.id } };
}

function ask(caller, route, ids) {
  const { path, query, body } = ENTRIES[route.name];
  const id = ids[route.path.split('/{id}')[0].split('/').pop()];
  const request = {
    path: { groupId: ids.groups, id, person: ids.person, ...path?.(ids) },
    query: query?.(ids),
    body: body?.(ids),
  };
  return send(world.app, caller.token, route, request);
}

function rowsOf({ ids }) {
  const { store, database } = world.platform;
  const owners = [ids.groups, ids.members, personId(ids.groups, ids.person)];
  return Promise.all(database.tables.flatMap((table) => owners.map((id) => store.all(table, id))));
}

/** Reads and refusals change nothing, so they can all be tried on one group. */
async function makeTarget() {
  const target = await furnish(SECRET);
  const former = await world.join(target.owner, target.group, await world.person('Former'));
  await target.owner.call('PATCH', `${target.group}/members/${former.id}`, { role: 'owner' });
  await former.call('DELETE', `${target.group}/members/${former.id}`);
  return { ...target, former, outsider: await world.person('Operator', 'admin'), other: await furnish('Other') };
}
let made: ReturnType<typeof makeTarget> | undefined;

function sharedTarget() {
  made ??= makeTarget();
  return made;
}

async function refusal(route, pick, idsOf = ({ ids }) => ids) {
  const target = await sharedTarget();
  const before = await rowsOf(target);
  const reply = await ask(pick(target), route, idsOf(target));
  expect(reply.body).not.toContain(SECRET);
  expect(await rowsOf(target)).toEqual(before);
  return [reply.statusCode, reply.json().message];
}

async function expectServed(route, role) {
  const furnished = await (route.method === 'get' ? sharedTarget() : furnish('Family'));
  const { statusCode, body } = await ask(furnished[role], route, furnished.ids);
  const { status } = ENTRIES[route.name];
  expect(status ? [status] : [200, 201, 202, 204], body).toContain(statusCode);
  expect([403, 404]).not.toContain(statusCode);
  if (role === 'member') expect(body).not.toContain(HOOK_PATH);
  for (const hidden of [furnished.child.email, OWN_PLACE, String(east(500).lon)]) expect(body).not.toContain(hidden);
}

test('every route of a group has an entry', () => {
  expect(routes.map(({ name }) => name).sort()).toEqual(Object.keys(ENTRIES).sort());
});

test('a key reaches no route outside its group, even one of an administrator’s', async () => {
  const operator = await world.person('Operator', 'admin');
  const { id } = await operator.call('POST', 'groups', { name: 'Shops' });
  const { key } = await operator.call('POST', `groups/${id}/keys`, { name: 'Server' });
  const outside = everyRoute.filter(({ path, isOpen }) => !isOpen && !path.startsWith('groups/{'));
  expect(outside.length).toBeGreaterThan(100);
  for (const route of outside) {
    expect((await send(world.app, key, route, { path: { id } })).statusCode, route.name).toBe(403);
  }
  expect((await send(world.app, key, { method: 'get', path: 'auth/session' }, {})).json()).toEqual({ user: null });
});

describe.each(routes.filter(({ name }) => name in ENTRIES).map((route) => [route.name, route]))('%s', (name, route) => {
  const { for: allowed, key, body } = ENTRIES[name];

  test.each(['outsider', 'former'])('is not there for a caller who is: %s', async (who) => {
    expect(await refusal(route, (target) => target[who])).toEqual([404, 'There is no such group.']);
  });

  test('is not there for another group’s key', async () => {
    expect(await refusal(route, ({ other }) => other.full)).toEqual([404, 'There is no such group.']);
  });

  for (const scope of KEY_SCOPES) {
    if (scope === key || (key && scope === 'full'))
      test(`serves a key of scope ${scope}`, () => expectServed(route, scope));
    else
      test(`refuses a key of scope ${scope}`, async () =>
        expect((await refusal(route, (target) => target[scope]))[0]).toBe(403));
  }

  if (route.path.includes('{person}') && ['get', 'delete'].includes(route.method)) {
    test('reaches no member’s account, and no other group’s person', async () => {
      for (const pick of [({ child }) => child.id, ({ child }) => child.email, ({ other }) => other.ids.person]) {
        const mixed = (target) => ({ ...target.ids, person: pick(target) });
        expect(await refusal(route, ({ owner }) => owner, mixed)).toEqual([404, 'There is no such person.']);
      }
    });
  }

  if (route.path.includes('{id}') || body?.length > 0) {
    test('does not reach this group’s things through another group', async () => {
      const mixed = ({ ids, other }) => ({ ...ids, groups: other.ids.groups });
      const [status] = await refusal(route, ({ other }) => other.owner, mixed);
      expect(route.path.includes('{id}') ? [404] : [400, 404]).toContain(status);
    });
  }

  if (allowed === 'member') test('serves a member', () => expectServed(route, 'member'));
  else test('refuses a member', async () => expect((await refusal(route, ({ member }) => member))[0]).toBe(403));

  test('serves an owner', () => expectServed(route, 'owner'));
});
