import { once } from 'node:events';
import { createServer } from 'node:http';
import { HOUR } from '@sojourn/core/time';
import { openPlatform } from '@sojourn/operations';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { buildApp } from '../../services/api/src/app.ts';
import { createEmbedded } from '../support/backends.ts';
import { iso } from '../support/person.ts';
import { addGroup, addHousehold } from './support/household.ts';
import { fieldsOf, routesOf, sampleOf, send } from './support/requests.ts';

// This suite runs the API from its source, and the thread that reads uploads exists only in the build.
vi.mock('../../services/api/src/imports/reading.ts', async () => {
  const { readFile } = await import('@sojourn/sources/files/read');
  return { readOnThread: readFile };
});
// So does the process that loads venues.
vi.mock('../../services/api/src/admin/catalogue-process.ts', () => ({ loadInProcess: async () => {} }));

const OPEN_ROUTES = [
  'GET installation',
  'GET auth/session',
  'POST groups/preview',
  ...[
    'sign-in',
    'code',
    'sign-out',
    'invitation',
    'sign-up',
    'forgot-password',
    'reset-link',
    'reset-password',
    'oidc',
  ].map((step) => `POST auth/${step}`),
  ...[
    'oauth/callback',
    'links/answers/{token}',
    'links/confirmations/{token}',
    'links/unsubscriptions/{token}',
  ].flatMap((path) => [`GET ${path}`, `POST ${path}`]),
  'GET links/feeds/{userId}/{id}/{secret}/check-ins.ics',
];

/** What an id outside the path stands for. Null where it is not one of Sojourn's. */
const KIND_OF_FIELD = {
  placeId: 'places',
  userId: 'users',
  places: 'places',
  visitId: 'visits',
  destinationId: 'destinations',
  optedInPlaces: 'places',
  excludedPlaces: 'places',
  'POST places/change-many ids': 'places',
  'POST places/delete-many ids': 'places',
  'POST places/count-visits ids': 'places',
  'POST places/erase-visits ids': 'places',
  'POST checkins id': 'venues',
  'PATCH checkins/{id} id': 'venues',
  'POST stays/{id}/checkin id': 'venues',
  'POST questions/{id}/answer id': 'venues',
  'PUT destinations/{id}/venues/{placeId} id': null,
};

/** These only filter or label the caller's own rows, so an id that is not theirs matches nothing. */
const ONLY_MATCHED = /^GET .* query\.|Places\.0$|^DELETE destinations\/\{id\}\/venues.* path\.placeId$/;

const ODD_VALUES = [
  ...[null, true, [], [[null]], {}, { $ne: null }, -1, 0.5, 1e308, Number.MAX_SAFE_INTEGER],
  ...['', '__proto__', '\0\ud800 %{{\n', 'x'.repeat(3000), '0000-01-01T00:00:00Z', '9999-12-31T23:59:59-23:59'],
];

const ZOD_WORDS = /Too (big|small):|Invalid (input|option|string)|Unrecognized key/;

// It stands for every outside server that a request can name.
const server = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
await once(server, 'listening');
const serverUrl = `http://127.0.0.1:${server.address().port}`;
const storage = await createEmbedded();
const settings = { SOJOURN_ALLOW_PRIVATE_HOSTS: new URL(serverUrl).host, SOJOURN_LOG_LEVEL: 'error' };
const platform = await openPlatform({ ...storage.env, ...settings });
const app = await buildApp(platform);
const household = (name, role) => addHousehold({ app, platform, serverUrl }, name, role);
const withGroup = async (name) => addGroup({ app, serverUrl }, await household(name, 'admin'));
afterAll(async () => {
  server.close().closeAllConnections();
  await app.close();
  await platform.close();
  await storage.dispose();
});

const routes = routesOf(app.swagger());
const isAdmin = ({ path }) => path.startsWith('admin/');
/** Who may call these is tried in test/groups/every-route.test.ts. */
const isOfGroup = ({ path }) => path.startsWith('groups/{groupId}');
const ownRoutes = routes.filter((route) => !route.isOpen && !isAdmin(route) && !isOfGroup(route));
const each = (list) => test.each(list.map((item) => [item.name, item]));
const OWNER = 'confidential';
const owner = await household(OWNER);
const admin = await withGroup('operator');
const rowsOfOwner = () =>
  Promise.all(platform.database.tables.map((table) => platform.store.all(table, owner.ids.users)));
const ownerRows = await rowsOfOwner();

function kindOf(route, keys) {
  if (keys.join() === 'path,groupId') return 'groups';
  return isOfGroup(route) ? `group ${ownKindOf(route, keys)}` : ownKindOf(route, keys);
}

function ownKindOf(route, keys) {
  const name = keys.findLast((key) => key !== 0);
  if (keys.join() === 'path,id') return route.path.split('/{id}')[0].split('/').pop();
  return KIND_OF_FIELD[`${route.name} ${name}` in KIND_OF_FIELD ? `${route.name} ${name}` : name];
}

/** A well-formed request about the caller's own things, but for `value` in the field at `target`. */
function ask(caller, route, target = [], value = undefined) {
  const idFields = fieldsOf(route.schema).filter(({ isId }) => isId);
  const known = { url: serverUrl, from: iso(Date.now() - HOUR), to: iso(Date.now()), email: 'user@example.org' };
  const chosen = (keys) => {
    if (keys.length > 0 && keys.join() === target.join()) return value;
    if (idFields.some((field) => field.keys.join() === keys.join())) return caller.ids[kindOf(route, keys)];
    // A correction must correct something.
    if (`${route.name} ${keys}` === 'PATCH checkins/{id} body' && target[0] !== 'body') return { leftAt: known.to };
    // A place's check-in takes no position.
    if (`${route.name} ${keys} ${target}` === 'POST checkins body body,placeId') return { placeId: value };
    if (route.path.startsWith('visits')) Object.assign(known, { arrivedAt: known.from, leftAt: known.to });
    if (route.path.startsWith('reports/') && /^query,(from|to)$/.test(`${keys}`)) return known[keys[1]].slice(0, 10);
    if (route.path.includes('expectations')) Object.assign(known, { by: '09:00', from: '2026-03-04' });
    return known[keys.at(-1)];
  };
  return send(app, caller.token, route, sampleOf(route.schema, target, chosen));
}

describe('without a credential', () => {
  test('only the listed routes are open', () => {
    const open = routes.filter(({ isOpen }) => isOpen).map(({ name }) => name);
    expect(open.sort()).toEqual(OPEN_ROUTES.toSorted());
  });

  each(routes.filter(({ name }) => !OPEN_ROUTES.includes(name)))('%s refuses', async (_, route) => {
    for (const token of [undefined, `${owner.token}x`]) {
      expect((await ask({ ...owner, token }, route)).statusCode).toBe(401);
    }
  });

  each(routes.filter(({ path }) => path.startsWith('links/')))('%s needs its secret', async (_, route) => {
    const path = { userId: owner.ids.users, id: owner.ids.destinations, secret: 'guess', token: 'guess' };
    expect((await send(app, undefined, route, { path })).statusCode).toBe(404);
  });
});

describe('a plain user', () => {
  each(routes.filter(isAdmin))('is refused %s', async (_, route) => {
    expect((await ask(owner, route)).statusCode).toBe(403);
  });
});

describe("another user's data", () => {
  const idFields = ownRoutes.flatMap((route) =>
    fieldsOf(route.schema)
      .filter(({ isId, keys }) => isId && kindOf(route, keys) !== null)
      .map(({ keys }) => ({ name: `${route.name} ${keys.join('.')}`, route, keys })),
  );

  each(idFields)('is out of reach of %s', async (name, { route, keys }) => {
    const kind = kindOf(route, keys);
    expect(Object.keys(owner.ids), 'addHousehold must make one, and KIND_OF_FIELD name it').toContain(kind);
    // Not even an administrator may pass.
    const stranger = await household('stranger', 'admin');
    const foreign = await ask(stranger, route, keys, owner.ids[kind]);
    expect(foreign.body).not.toContain(OWNER);
    if (!ONLY_MATCHED.test(name)) expect(foreign.statusCode).toBe(404);
    expect(await rowsOfOwner()).toEqual(ownerRows);

    const own = await ask(stranger, route, keys, stranger.ids[kind]);
    expect([200, 201, 202, 204, 409], own.body).toContain(own.statusCode);
  });

  each(ownRoutes)('is neither shown nor changed by %s', async (_, route) => {
    const { body } = await ask(await household('stranger'), route);
    for (const mark of [OWNER, ...Object.values(owner.ids)]) expect(body).not.toContain(mark);
    expect(await rowsOfOwner()).toEqual(ownerRows);
  });
});

describe('odd input', () => {
  each(routes)('never breaks %s', async (_, route) => {
    const caller = await (isOfGroup(route) ? withGroup('careless') : household('careless', 'admin'));
    const failures = [];
    for (const { keys } of fieldsOf(route.schema).filter(({ keys }) => keys.length > 1 || keys[0] === 'body')) {
      for (const value of ODD_VALUES) {
        const { statusCode, body } = await ask(caller, route, keys, value);
        if (statusCode >= 500 || ZOD_WORDS.test(body))
          failures.push(`${keys.join('.')} = ${JSON.stringify(value).slice(0, 40)}`);
      }
    }
    // What was accepted must also be fit to read back.
    const readers = isOfGroup(route) ? routes.filter(isOfGroup) : ownRoutes;
    for (const list of readers.filter(({ method, path }) => method === 'get' && !/\{(?!groupId)/.test(path))) {
      if (route.method !== 'get' && (await ask(caller, list)).statusCode >= 500) failures.push(`then ${list.name}`);
    }
    expect(failures).toEqual([]);
  });
});

describe('a huge wrong body', () => {
  const withBody = routes.filter(({ schema, path }) => schema.properties.body && !path.startsWith('links/'));
  const HUGE = [
    Array(1_000_001).fill(0),
    Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [i, 0])),
    JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`),
  ];

  each(withBody)('is refused unparsed by %s', async (_, route) => {
    for (const body of HUGE) {
      const reply = await send(app, admin.token, route, { path: { groupId: admin.ids.groups }, body });
      if (reply.statusCode !== 413) expect(reply.json().message).toMatch(/^body: (holds|has|is nested) over/);
    }
  });

  const lists = withBody.flatMap((route) =>
    fieldsOf(route.schema)
      .filter(({ keys }) => keys.at(-1) === 0)
      .map(({ keys }) => ({ name: `${route.name} ${keys.slice(0, -1).join('.')}`, route, keys: keys.slice(0, -1) })),
  );

  each(lists)('is checked no further than the first wrong item of %s', async (_, { route, keys }) => {
    let faults = 0;
    z.config({ customError: () => void faults++ });
    onTestFinished(() => z.config({ customError: undefined }));
    for (const wrong of [null, '!\0!', [999, 999], [[999, 999]], { days: [], from: '', to: '' }]) {
      faults = 0;
      expect((await ask(admin, route, keys, Array(1000).fill(wrong))).statusCode).toBe(400);
      expect(faults, JSON.stringify(wrong)).toBeLessThan(10);
    }
  });
});
