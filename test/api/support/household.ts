import { createApiToken, createUser, recordId, sealRecord, sessions } from '@sojourn/accounts';
import { DAY, HOUR } from '@sojourn/core/time';
import { notifyUser } from '@sojourn/delivery';
import { addJob } from '@sojourn/journal';
import { newId } from '@sojourn/runtime/tokens';
import { sortableTime } from '@sojourn/store';
import { nearMisses, retained, stays } from '@sojourn/tracking';
import { keepVenue } from '@sojourn/venues';
import { iso } from '../../support/person.ts';
import { ORIGIN } from '../../support/phone.ts';
import { send } from './requests.ts';

/** An erasure's id comes from its times, which must differ from user to user. */
let erasures = 0;
/** So does a stay's, and no two users' stays may overlap. */
let stayEndsAt = Date.now() - 10 * DAY;

/** A user with one of everything, all called `name`. `ids` goes by the word for each in the routes' paths. */
export async function addHousehold({ app, platform, serverUrl }, name, role = 'user') {
  const { store, vault } = platform;
  const user = await createUser(platform, { email: `${name}-${newId()}@example.org`, name, role });
  const { token } = await createApiToken(platform, user.id, name);
  async function call(method, path, body) {
    const reply = await send(app, token, { method, path }, { body });
    if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${reply.body}`);
    return reply.json();
  }
  const add = async (path, body) => (await call('post', path, body)).id;
  const first = async (path) => (await call('get', path)).items[0].id;
  const now = Date.now();

  const places = await add('places', { name, ...ORIGIN, timeZone: 'UTC' });
  const destinations = await add('destinations', { name, kind: 'webhook', url: serverUrl });
  const checkins = await add('checkins', { placeId: places, arrivedAt: iso(now - DAY) });
  await notifyUser(platform, user.id, { kind: 'wrong-clock', key: user.id, text: name });
  const miss = { id: newId(), placeId: places, ...ORIGIN, from: now, to: now, reason: 'outside', sentence: name };
  const details = { figures: { stayedSeconds: 600 }, change: { radius: 200 }, ...retained(now, 1) };
  await store.put(nearMisses, user.id, miss.id, { ...miss, ...details });
  const session = {
    id: recordId(user.id, name),
    token: newId(),
    createdAt: now,
    updatedAt: now,
    expiresAt: now + DAY,
    userAgent: name,
  };
  await store.put(sessions, user.id, session.id, sealRecord(vault, sessions, session));
  await call('post', 'history/erase', { from: iso(now - 9 * DAY - erasures++), to: iso(now - 8 * DAY) });
  const stay = { lat: ORIGIN.lat + 0.1, lon: ORIGIN.lon, from: stayEndsAt - HOUR, to: stayEndsAt, ...retained(now, 1) };
  stayEndsAt -= 2 * HOUR;
  await store.put(stays, user.id, sortableTime(stay.from), stay);
  const connection = { kind: 'traccar', url: serverUrl, token: name };

  const ids = {
    users: user.id,
    places,
    destinations,
    checkins,
    questions: checkins,
    visits: checkins,
    devices: await add('devices', { name }),
    sources: await add('sources', { name, connection, device: '1' }),
    expectations: await add('expectations', { placeId: places, by: '09:00', days: ['sun'] }),
    tokens: await add('me/tokens', { name }),
    deliveries: await first('deliveries'),
    notices: await first('notices'),
    imports: (await addJob(platform, user.id, name)).id,
    'near-misses': miss.id,
    stays: sortableTime(stay.from),
    venues: (await keepVenue(store, user.id, { key: name, name, lat: stay.lat, lon: stay.lon })).id,
    sessions: session.id,
    'off-record': await first('history/off-record'),
  };
  return { token, ids };
}

/** Gives the user a group with one of everything. Those ids go by `group` and the word in the routes' paths. */
export async function addGroup({ app, serverUrl }, household) {
  const { token, ids } = household;
  const add = async (path, body) => (await send(app, token, { method: 'post', path }, { body })).json().id;
  ids.groups = await add('groups', { name: 'Family' });
  const group = `groups/${ids.groups}`;
  const placeId = await add(`${group}/places`, { name: 'School', ...ORIGIN });
  const expected = { userId: ids.users, placeId, by: '09:00', days: ['sun'] };
  Object.assign(ids, {
    'group members': ids.users,
    'group users': ids.users,
    'group places': placeId,
    'group keys': await add(`${group}/keys`, { name: 'Server' }),
    // A sample request names this person.
    'group devices': await add(`${group}/people/something/devices`, {}),
    'group invitations': await add(`${group}/invitations`, {}),
    'group destinations': await add(`${group}/destinations`, { kind: 'webhook', url: serverUrl }),
    'group expectations': await add(`${group}/expectations`, expected),
  });
  ids['group deliveries'] = await add(`${group}/destinations/${ids['group destinations']}/test`);
  return household;
}
