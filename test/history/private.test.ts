import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { distanceMetres } from '@sojourn/core/geo';
import { HOUR, localDate } from '@sojourn/core/time';
import { withPlatform } from '@sojourn/operations';
import { places } from '@sojourn/places';
import { afterAll, expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, keptFixes, ORIGIN, outing } from '../support/phone.ts';
import { storeDamagedPlace } from '../support/raw-place.ts';
import { until } from '../support/wait.ts';

const shared = useSojourn({ processes: [['api', 'collector'], ['processor']] });
const scratch = mkdtempSync(join(tmpdir(), 'sojourn-private-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const FLAT = { name: 'Flat', ...east(-40), radius: 60, mode: 'private' };
const STAY_AND_LEAVE = [
  [30, 0],
  [12, 1000, 10],
];

/** Finds the origin in objects, in packed fixes, and in JSON held as text. */
function holdsOrigin(value) {
  if (typeof value === 'string') return /^[[{]/.test(value) && holdsOrigin(JSON.parse(value));
  if (!(value instanceof Object)) return false;
  const { lat, lon } = Array.isArray(value) ? { lat: value[3], lon: value[4] } : value;
  return distanceMetres({ lat, lon }, ORIGIN) < 20 || Object.values(value).some(holdsOrigin);
}

async function backedUp(name) {
  const path = join(scratch, name);
  expect((await shared.sojourn.run('backup', path)).code).toBe(0);
  return gunzipSync(readFileSync(path)).toString().trim().split('\n').map(JSON.parse);
}

test('a spot that is made private afterwards shows on no route, and in no export or trace', async () => {
  const user = await shared.person(
    { name: 'Bakery', ...east(110), radius: 50 },
    { name: 'Town', ...east(300), radius: 500 },
  );
  const town = user.places[1];
  await user.walk(outing(STAY_AND_LEAVE, Date.now() - 9 * HOUR));
  const [checkin] = await user.awaitList('checkins', 1);
  await user.delete(`places/${town.id}`);
  await user.walk([6, 4, 2].flatMap((hours) => outing(STAY_AND_LEAVE, Date.now() - hours * HOUR)));
  await user.awaitList('suggestions', 1);
  await user.post('suggestions/dismiss', east(5000));
  const range = `from=${iso(Date.now() - 12 * HOUR)}&to=${iso(Date.now())}`;
  const ways = [
    'me/export',
    'near-misses',
    'suggestions',
    `history/fixes?${range}`,
    `places/${user.places[0].id}/why-not?${range}`,
  ];
  const showing = async () => {
    const trace = await shared.sojourn.run('trace', checkin.id, '--reveal', '--json');
    expect(trace.code).toBe(0);
    const replies = [...(await Promise.all(ways.map((path) => user.get(path)))), trace.lines()];
    return replies.map(holdsOrigin);
  };
  expect(await showing()).not.toContain(false);
  await user.post('places', FLAT);
  expect(await showing()).not.toContain(true);
});

test('a venue beside a place that is made private shows nowhere, with its visits, until that is undone', async () => {
  const user = await shared.person();
  await user.walk([7, 5, 3].flatMap((hours) => outing(STAY_AND_LEAVE, Date.now() - hours * HOUR)));
  const [stay] = (await user.list('stays')).filter(holdsOrigin).reverse();
  const visit = await user.post(`stays/${stay.id}/checkin`, { venue: { name: 'Secret bar' }, note: 'Secret note' });
  const { feedUrl } = await user.post('destinations', { kind: 'icalendar', sendsVenues: true });
  const readFeed = async () => (await fetch(feedUrl)).text();
  const { id: deliveryId } = (await user.list('deliveries')).find(({ checkinId }) => checkinId === visit.id);
  const ways = [
    ...['checkins', 'visits', 'visits?search=secret', `visits?placeId=${visit.place.id}`, `checkins/${visit.id}`],
    ...['csv', 'geojson', 'ics'].map((format) => `visits/export?format=${format}`),
    ...['venues', `venues/${visit.place.id}`, `venues/nearby?lat=${east(200).lat}&lon=${east(200).lon}&search=secret`],
    ...['deliveries', `deliveries/${deliveryId}`, 'stays', 'me/export'],
    `timeline?day=${localDate(visit.arrivedAt, visit.place.timeZone)}`,
  ];
  async function read(path) {
    const headers = { authorization: `Bearer ${user.token}` };
    return (await fetch(`${shared.sojourn.url}/api/v1/${path}`, { headers })).text();
  }
  async function showing() {
    const texts = await Promise.all([...ways.map(read), readFeed()]);
    return [...ways, 'feed'].filter((_, i) => texts[i].includes('Secret') || holdsOrigin(texts[i]));
  }
  expect(await showing()).toEqual([...ways, 'feed']);

  const flat = await user.post('places', FLAT);
  expect(await showing()).toEqual([]);
  for (const [method, path, body] of [
    ['PATCH', `checkins/${visit.id}`, { note: 'Changed' }],
    ['PATCH', `venues/${visit.place.id}`, { name: 'Changed' }],
    ['POST', `venues/${visit.place.id}/stays`],
    ['POST', `venues/${visit.place.id}/place`],
    ['POST', `deliveries/${deliveryId}/resend`],
  ])
    expect((await user.request(method, path, body)).status, path).toBe(404);
  expect((await shared.sojourn.run('trace', visit.id, '--reveal', '--json')).stdout).not.toContain('Secret');
  expect(JSON.stringify(await backedUp('venue'))).toContain('Secret note');

  await user.delete(`places/${flat.id}`);
  expect(await showing()).toEqual([...ways, 'feed']);
  const place = await user.post(`venues/${visit.place.id}/place`);
  expect(await user.list(`visits?placeId=${place.id}`)).toMatchObject([{}, {}, { number: 1, note: 'Secret note' }]);
});

test('near misses that a private place hides take no room on a page, and give no cursor', async () => {
  const user = await shared.person({ name: 'Bakery', ...east(110), radius: 50 });
  const otherSide = [
    [30, 220],
    [12, 1000, 10],
  ];
  await user.walk([...outing(otherSide, Date.now() - 4 * HOUR), ...outing(STAY_AND_LEAVE, Date.now() - 2 * HOUR)]);
  const [, older] = await user.awaitList('near-misses', 2);
  await user.post('places', FLAT);
  expect(await user.get('near-misses?limit=1')).toEqual({ items: [older], next: null });
});

test.each([
  ['its place is made private', (user) => user.patch(`places/${user.places[0].id}`, { mode: 'private' })],
  ['a private place is drawn over the stay', (user) => user.post('places', FLAT)],
])('a question closes when %s', async (_, hide) => {
  const user = await shared.person({ mode: 'ask', ...east(60) });
  await user.walk(outing([[10, 0]]));
  const [question] = await user.awaitList('questions', 1);
  await hide(user);
  expect(await user.list('questions')).toEqual([]);
  expect((await user.request('POST', `questions/${question.id}/answer`, { yes: true })).status).toBe(409);
  expect(await user.list('checkins')).toEqual([]);
});

test('a question stays open where the private place is only next door', async () => {
  const user = await shared.person({ mode: 'ask' });
  await user.walk(outing([[10, 60]]));
  const [question] = await user.awaitList('questions', 1);
  await user.post('places', { ...FLAT, ...east(-90) });
  expect(await user.post(`questions/${question.id}/answer`, { yes: true })).toMatchObject({ number: 1 });
});

test.each(['before', 'after'])('dead letters hold nothing of a place made private %s they failed', async (when) => {
  const [user, admin] = [await shared.person(), await shared.sojourn.addUser('--admin')];
  const hide = () =>
    withPlatform(shared.sojourn.env, ({ store }) => store.put(places, user.id, 'flat', { id: 'flat', ...FLAT }));
  if (when === 'before') await hide();
  await withPlatform(shared.sojourn.env, ({ store }) => storeDamagedPlace(store, user.id));
  await user.phone.reportAll(
    outing([
      [1, 0],
      [1, 3000],
    ]),
  );
  const letters = async () => (await admin.get('admin/dead-letters')).items.filter(({ userId }) => userId === user.id);
  await until('the letters', async () => (await letters()).reduce((sum, { fixes }) => sum + fixes, 0) === 2);
  if (when === 'after') await hide();

  const revealed = await Promise.all((await letters()).map(({ id }) => admin.post(`admin/dead-letters/${id}/reveal`)));
  const copied = (await backedUp(when)).filter(({ table }) => table === 'dead_letters');
  for (const shown of [revealed, copied, (await user.get('me/export')).dead_letters]) {
    expect(JSON.stringify(shown)).toContain(`${east(3000).lon}`);
    expect(holdsOrigin(shown)).toBe(false);
  }
});

test('a backup masks the fixes that are still queued, and leaves them to be processed', async () => {
  const user = await shared.person(FLAT);
  const [, processor] = shared.sojourn.servers;
  await processor.stop();
  await user.phone.reportAll(outing(STAY_AND_LEAVE));
  const inputs = (await backedUp('queued')).flatMap((line) => line.inputs ?? []);
  expect(inputs.filter(([id, input]) => id === user.id && Array.isArray(input))).toHaveLength(42);
  expect(holdsOrigin(inputs)).toBe(false);
  await processor.start();
  await until('the fixes outside', async () => (await keptFixes(user)).length === 12);
});
