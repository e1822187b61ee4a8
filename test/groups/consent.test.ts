import { isoTime, MINUTE } from '@sojourn/core/time';
import { deliveries } from '@sojourn/delivery';
import { groups } from '@sojourn/groups';
import { GROUP_LIMITS } from '@sojourn/households';
import { describe, expect, onTestFinished, test } from 'vitest';
import { east } from '../support/phone.ts';
import { START, useGroupWorld } from './world.ts';

const world = useGroupWorld();
const shared = async (person, group) => (await person.call('GET', `${group}/sharing`)).places;
const noticesOf = async (person) => (await person.list('notices')).map(({ text }) => text);

describe('an agreement', () => {
  test('is not made by joining, and shows to the others with a name but no address', async () => {
    const { parent, child, group, school } = await world.family({ sharing: false });
    expect([await shared(child, group), await child.list('places')]).toEqual([[], []]);
    await child.call('PUT', `${group}/sharing`, { places: [school.id] });
    const seen = async () => (await parent.list(`${group}/members`)).find(({ id }) => id === child.id);
    const member = { id: child.id, name: 'Child', role: 'member', joinedAt: isoTime(START), places: [school.id] };
    expect(await seen()).toEqual(member);
    await child.call('POST', 'places', { name: 'Secret', ...east(0), mode: 'private' });
    await child.call('PUT', 'pause', {});
    expect(await seen()).toEqual(member);
  });

  test('keeps its start while it stands, and ends when it is left out', async () => {
    const { parent, child, group, school } = await world.family();
    const pool = await parent.call('POST', `${group}/places`, { name: 'Pool', ...east(900) });
    const share = async (...places) => (await child.call('PUT', `${group}/sharing`, { places })).since;
    world.now += MINUTE;
    expect(await share(school.id, pool.id)).toEqual({ [school.id]: isoTime(START), [pool.id]: isoTime(world.now) });
    expect(Object.keys(await share(pool.id))).toEqual([pool.id]);
    world.now += MINUTE;
    expect(await share(school.id)).toEqual({ [school.id]: isoTime(world.now) });
  });

  test.each([
    [{ radius: 30 }, { radius: 75 }],
    [east(20), east(0)],
    [{ dwell: 0 }, { dwell: 300 }],
    [{ cooldown: 0 }, { cooldown: 3600 }],
    [{ hours: [{ days: ['mon'], from: '08:00', to: '09:00' }] }, { hours: null }],
    [{ timeZone: 'Asia/Tokyo' }, { timeZone: 'UTC' }],
  ])('lapses with %j, even if that is undone', async (change, back) => {
    const { parent, child, group, school } = await world.family();
    await parent.call('PATCH', `${group}/places/${school.id}`, change);
    const agree = (versions) => child.status('PUT', `${group}/sharing`, { places: [school.id], versions });
    expect([await agree({ [school.id]: school.version }), await agree({})]).toEqual([409, 409]);
    const { version } = await parent.call('PATCH', `${group}/places/${school.id}`, back);
    expect(await shared(child, group)).toEqual([]);
    expect(await noticesOf(child)).toEqual([expect.stringMatching(/^"School" in "Family" has changed/)]);
    expect(await agree({ [school.id]: version })).toBe(200);
  });

  test('outlasts a new name, and a save that changes nothing', async () => {
    const { parent, child, group, groupId, school } = await world.family();
    const { id, version: _, ...same } = school;
    await parent.call('PATCH', `${group}/places/${id}`, { ...same, name: 'College' });
    expect(await child.list('places')).toMatchObject([{ id, name: 'College', group: { id: groupId, name: 'Family' } }]);
    await parent.call('DELETE', `${group}/places/${id}`);
    expect(await child.list('places')).toEqual([]);
  });

  test.each([{}, { radius: 99 }])('puts no new name into a member’s public posts, along with %o', async (change) => {
    const { parent, child, group, school } = await world.family();
    const own = await child.call('POST', 'places', { name: 'Cafe', ...east(900) });
    const { id } = await child.call('POST', 'destinations', {
      kind: 'webhook',
      url: 'http://127.0.0.1/unused',
      markedSeenByOthers: true,
      optedInPlaces: [school.id, own.id],
    });
    await parent.call('PATCH', `${group}/places/${school.id}`, { name: 'Detention', ...change });
    await child.call('PUT', `${group}/sharing`, { places: [school.id] });
    expect((await child.call('GET', `destinations/${id}`)).optedInPlaces).toEqual([own.id]);
    expect(await noticesOf(child)).toEqual([expect.stringMatching(/^"School" in "Family" .* no longer/)]);
  });

  test('never outlives an edit that races with it', async () => {
    const { parent, child, group, school } = await world.family({ sharing: false });
    for (let radius = 30; radius < 40; radius++) {
      const { version } = await child.call('GET', `${group}/places/${school.id}`);
      const [status] = await Promise.all([
        child.status('PUT', `${group}/sharing`, { places: [school.id], versions: { [school.id]: version } }),
        parent.call('PATCH', `${group}/places/${school.id}`, { radius }),
      ]);
      expect([200, 409]).toContain(status);
      expect(await child.list('places')).toEqual([]);
    }
  });

  test('cannot be altered through the member’s own places, but for what is theirs', async () => {
    const { child, group, school } = await world.family();
    const path = `places/${school.id}`;
    for (const change of [{ radius: 500 }, { dwell: 0 }, { mode: 'private' }, { name: 'Mine' }]) {
      expect(await child.status('PATCH', path, change)).toBe(409);
    }
    expect(await child.status('DELETE', path)).toBe(409);
    expect(await child.status('POST', 'places/change-many', { ids: [school.id], change: { dwell: 0 } })).toBe(409);
    expect(await child.call('PATCH', path, { tags: ['mine'], mode: 'log' })).toMatchObject({
      group: { name: 'Family' },
    });
    expect(await shared(child, group)).toEqual([school.id]);
    expect(await child.call('GET', `${group}/${path}`)).toEqual(school);
  });
});

test('members are told of a newcomer and a new owner, by name only on channels that they alone see', async () => {
  const { parent, child, group } = await world.family();
  const channel = { kind: 'webhook', url: 'http://127.0.0.1/unused', sendsNotices: true };
  await child.call('POST', 'destinations', { ...channel, name: 'own' });
  await child.call('POST', 'destinations', { ...channel, name: 'public', markedSeenByOthers: true });
  const gran = await world.join(parent, group, await world.person('Gran'));
  const sent = await world.platform.store.all(deliveries, child.id);
  expect(Object.fromEntries(sent.map(({ destination, post }) => [destination.name, post.text]))).toEqual({
    own: expect.stringMatching(/^Gran has joined "Family"/),
    public: expect.stringMatching(/^Something has changed in one of your groups/),
  });
  world.now += MINUTE;
  await parent.call('PATCH', `${group}/members/${gran.id}`, { role: 'owner' });
  expect((await noticesOf(child))[0]).toBe('Gran is now an owner of "Family".');
});

test('each limit is refused in words', async () => {
  const { parent, child, group, groupId, school } = await world.family();
  const pool = await parent.call('POST', `${group}/places`, { name: 'Pool', ...east(900) });
  const { code } = await parent.call('POST', `${group}/invitations`, {});
  const usual = { ...GROUP_LIMITS };
  onTestFinished(() => void Object.assign(GROUP_LIMITS, usual));
  Object.assign(GROUP_LIMITS, { groupsOfUser: 1, members: 2, openInvitations: 1, sharedPlaces: 1 });
  await world.platform.store.update(groups, groupId, groupId, (row) => ({ ...row, caps: { places: 2 } }));
  const refusals = [
    [() => child.call('POST', 'groups', { name: 'More' }), 'An account can be in 1 '],
    [async () => (await world.person('Gran')).call('POST', 'groups/join', { code }), 'A group can have 2 members'],
    [() => parent.call('POST', `${group}/invitations`, {}), 'A group can have 1 open'],
    [() => parent.call('POST', `${group}/places`, { name: 'More', ...east(0) }), 'This group can hold 2 places'],
    [() => child.call('PUT', `${group}/sharing`, { places: [school.id, pool.id] }), 'You can share 1 '],
  ];
  for (const [attempt, words] of refusals) await expect(attempt()).rejects.toThrow(new RegExp(`^409 .*${words}`));
});
