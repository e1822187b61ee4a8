import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireUser } from '@sojourn/accounts';
import { HOUR, isoTime, MINUTE } from '@sojourn/core/time';
import { deliveries, notices, publishGroupEvents, reportGroupEvent } from '@sojourn/delivery';
import { groupCheckIns, groupEvents, membersOf } from '@sojourn/groups';
import { sharedPlaces } from '@sojourn/households';
import { backUp, restore, withPlatform } from '@sojourn/operations';
import { inTransaction } from '@sojourn/platform';
import { cleanups, finishAbandonedCleanups } from '@sojourn/privacy';
import { readConfig } from '@sojourn/runtime/config';
import { UnavailableError } from '@sojourn/runtime/errors';
import { EVERYONE, SYSTEM } from '@sojourn/store';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readNewsStanding } from '../../services/injector/src/news.ts';
import { createEmbedded } from '../support/backends.ts';
import { useGroupWorld } from './world.ts';

const SECRET = { SOJOURN_SECRET: 's'.repeat(32) };
const world = useGroupWorld(createEmbedded, SECRET);
const HOOK = { kind: 'webhook', url: 'http://127.0.0.1/unused' };

async function visitSchool({ child, groupId }) {
  await child.report(0, 10);
  await child.driveOff();
  await publishGroupEvents(world.platform, groupId);
}

/** Each has a channel. Parent follows and expects Child, who has been to School once. */
async function busyFamily() {
  const family = await world.family({ place: { cooldown: 0 } });
  const { parent, child, group, school } = family;
  for (const one of [parent, child]) {
    await one.call('POST', 'destinations', { ...HOOK, sendsCheckins: false, sendsNotices: true });
  }
  const where = { userId: child.id, placeId: school.id };
  await parent.call('POST', `${group}/expectations`, { ...where, by: '23:00', days: ['mon'] });
  await parent.call('PUT', `${group}/following`, { follows: [{ ...where, departures: true }] });
  await parent.call('PATCH', `${group}/members/${child.id}`, { role: 'owner' });
  await visitSchool(family);
  return family;
}

/** The tables in which a row of one of `owners`, or of anyone, holds `mark`. */
async function tablesNaming(mark, owners = [EVERYONE]) {
  const { store, database } = world.platform;
  const names = database.tables.map(async (table) => {
    const rows = await Promise.all(owners.map((owner) => store.list(table, owner)));
    return JSON.stringify(rows).includes(mark) ? [table.name] : [];
  });
  return (await Promise.all(names)).flat();
}

/** The request's transaction commits, and nothing after it runs. */
async function crashing(request) {
  const { store } = world.platform;
  const list = store.list.bind(store);
  const spy = vi
    .spyOn(store, 'list')
    .mockImplementation((table, ...rest) =>
      table === cleanups ? Promise.reject(new UnavailableError('Down')) : list(table, ...rest),
    );
  const log = vi.spyOn(world.platform.log, 'error').mockReturnValue();
  expect(await request()).toBe(503);
  for (const one of [spy, log]) one.mockRestore();
}

describe.each([
  ['by the request', async (request) => expect(await request()).toBe(204)],
  [
    'after a crash',
    (request) => crashing(request).then(() => finishAbandonedCleanups(world.platform, world.now + MINUTE)),
  ],
])('nothing is left, %s,', (_, run) => {
  test.each([
    ['leaves', ({ child, group }) => child.status('DELETE', `${group}/members/${child.id}`)],
    ['is removed', ({ parent, child, group }) => parent.status('DELETE', `${group}/members/${child.id}`)],
    ['deletes their account', ({ child }) => child.status('DELETE', 'me')],
  ])('of a member who %s', async (_, exit) => {
    const family = await busyFamily();
    const { parent, child, groupId } = family;
    const held = () => tablesNaming(child.id, [groupId, parent.id]);
    expect(await held()).toEqual(expect.arrayContaining(['group_checkins', 'group_events', 'deliveries', 'notices']));
    await run(() => exit(family));
    expect(await held()).toEqual([]);
    expect(await tablesNaming('Child', [groupId, parent.id])).toEqual([]);
    expect(await tablesNaming(groupId, [child.id, SYSTEM])).toEqual(['owners']);
  });

  test('of a deleted group', async () => {
    const { parent, child, group, groupId } = await busyFamily();
    await run(() => parent.status('DELETE', group));
    expect(await tablesNaming(groupId)).toEqual([]);
    expect((await child.list('notices')).map(({ text }) => text)).toEqual([expect.stringMatching(/was deleted/)]);
    expect(await child.list('checkins')).toHaveLength(1);
  });
});

test('deleting an account finishes a leaving that a crash cut short', async () => {
  const { parent, child, group, groupId } = await busyFamily();
  await crashing(() => child.status('DELETE', `${group}/members/${child.id}`));
  await child.call('DELETE', 'me');
  expect(await tablesNaming(child.id, [groupId, parent.id])).toEqual([]);
});

test('someone who comes back starts afresh, even if a crash cut their leaving short', async () => {
  const family = await busyFamily();
  const { parent, child, group, groupId } = family;
  await crashing(() => child.status('DELETE', `${group}/members/${child.id}`));
  await world.join(parent, group, child);
  await visitSchool(family);
  expect((await parent.list(`${group}/members`))[1]).toMatchObject({ id: child.id, role: 'member', places: [] });
  expect((await parent.call('GET', `${group}/following`)).follows).toEqual([]);
  expect(await parent.list(`${group}/expectations`)).toEqual([]);
  expect(await world.platform.store.all(groupCheckIns, groupId)).toEqual([]);
});

test('an arrival that waits to be published goes with its agreement, and a new one does not bring it back', async () => {
  const { child, group, groupId, school } = await world.family();
  const { store } = world.platform;
  await child.report(0, 10);
  expect(await store.count(groupEvents, groupId)).toBe(1);
  await child.call('PUT', `${group}/sharing`, { places: [] });
  await child.call('PUT', `${group}/sharing`, { places: [school.id] });
  await publishGroupEvents(world.platform, groupId);
  expect([await store.count(groupEvents, groupId), await store.count(groupCheckIns, groupId)]).toEqual([0, 0]);
});

test('what is not yet sent is withdrawn once the member stops sharing the place', async () => {
  const { parent, child, group } = await busyFamily();
  const { platform } = world;
  const follower = await requireUser(platform.store, parent.id);
  const unsent = await platform.store.values(deliveries, parent.id, { where: { memberId: child.id } });
  const standings = () => Promise.all(unsent.map((one) => readNewsStanding(platform, follower, undefined, one)));
  expect(await standings()).toMatchObject([{ isWithdrawn: false }, { isWithdrawn: false }]);
  await child.call('PUT', `${group}/sharing`, { places: [] });
  expect(await standings()).toMatchObject([{ isWithdrawn: true }, { isWithdrawn: true }]);
});

describe('the only owner', () => {
  test('cannot step down, even at the moment that another does', async () => {
    const { parent, child, group } = await world.family();
    const path = ({ id }) => `${group}/members/${id}`;
    expect(await parent.status('PATCH', path(parent), { role: 'member' })).toBe(409);
    await parent.call('PATCH', path(child), { role: 'owner' });
    const both = [parent, child].map((one) => one.status('PATCH', path(one), { role: 'member' }));
    expect((await Promise.all(both)).sort()).toEqual([200, 409]);
  });

  test('hands over by leaving, but not while the group holds an application’s people', async () => {
    const { parent, group } = await world.family();
    world.now += MINUTE;
    const gran = await world.join(parent, group, await world.person('Gran'));
    const leave = () => parent.status('DELETE', `${group}/members/${parent.id}`);
    await parent.call('PUT', `${group}/people/ann`);
    expect(await leave()).toBe(409);
    await parent.call('DELETE', `${group}/people/ann`);
    expect(await leave()).toBe(204);
    const members = await gran.list(`${group}/members`);
    expect(members.map(({ name, role }) => `${name} ${role}`)).toEqual(['Child owner', 'Gran member']);
    expect(await parent.status('GET', group)).toBe(404);
  });

  test('hands over when their account goes, and the group goes with its last member', async () => {
    const { parent, child, group, groupId } = await world.family();
    world.now += MINUTE;
    const gran = await world.join(parent, group, await world.person('Gran'));
    await parent.call('DELETE', 'me');
    const members = await gran.list(`${group}/members`);
    expect(members.map(({ name, role }) => `${name} ${role}`)).toEqual(['Child owner', 'Gran member']);
    expect(await gran.list('notices')).toMatchObject([{ text: 'Child is now an owner of "Family".' }]);
    await gran.call('DELETE', `${group}/members/${gran.id}`);
    await child.call('DELETE', 'me');
    expect(await tablesNaming(groupId)).toEqual([]);
  });
});

test('erasing a time takes its check-ins, alarms and deliveries from the group, and no others', async () => {
  const family = await busyFamily();
  const { parent, child, groupId, school } = family;
  const { store } = world.platform;
  world.now += 3 * HOUR;
  const from = world.now;
  const missed = { type: 'missed', expectationId: 'school', place: school, by: from, isPhoneSilent: false };
  await inTransaction(world.platform, (transaction) => reportGroupEvent(transaction, groupId, child.id, missed));
  await visitSchool(family);
  const counts = () =>
    Promise.all([
      store.count(groupCheckIns, groupId),
      store.count(groupEvents, groupId),
      store.count(deliveries, parent.id, { memberId: child.id }),
    ]);
  expect(await counts()).toEqual([2, 5, 5]);
  await child.call('POST', 'history/erase', { from: isoTime(from), to: isoTime(world.now) });
  expect(await counts()).toEqual([1, 2, 2]);
});

test('an export holds the user’s groups and what they were told of that user alone', async () => {
  const { parent, child, groupId } = await busyFamily();
  const exported = await child.call('GET', 'me/export');
  expect(exported).toMatchObject({
    groups: [{ id: groupId, name: 'Family', role: 'owner' }],
    places: [{ name: 'School', shared: { groupId } }],
    group_checkins: [{ groupId, number: 1, place: { name: 'School' } }],
  });
  expect(exported.group_events.map(({ news }) => news.type).sort()).toEqual(['arrival', 'departure']);
  expect(await parent.call('GET', 'me/export')).not.toHaveProperty('group_checkins');
});

test('a backup holds a group with its members, agreements and check-ins', async () => {
  const { child, groupId } = await busyFamily();
  const folder = await mkdtemp(join(tmpdir(), 'sojourn-groups-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const read = ({ store }) =>
    Promise.all([membersOf(store, groupId), sharedPlaces(store, groupId, child.id), store.all(groupCheckIns, groupId)]);
  await backUp(world.platform, join(folder, 'backup.gz'));
  const env = { ...SECRET, SOJOURN_DATA_DIR: join(folder, 'data'), SOJOURN_LOG_LEVEL: 'error' };
  await restore(readConfig(env), join(folder, 'backup.gz'));
  const restored = await withPlatform(env, read);
  expect(restored.map((rows) => rows.length)).toEqual([2, 1, 1]);
  expect(restored).toEqual(await read(world.platform));
  const told = await withPlatform(env, ({ store }) => store.all(notices, child.id));
  expect(told.filter(({ text }) => /restored from a backup/.test(text))).toMatchObject([{ groupId }]);
});
