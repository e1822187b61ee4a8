import { countAccounts } from '@sojourn/accounts';
import { addPeople } from '@sojourn/applications';
import { HOUR, MINUTE } from '@sojourn/core/time';
import { publishGroupEvents } from '@sojourn/delivery';
import { groupPeople, personId } from '@sojourn/groups';
import { setGroupCaps } from '@sojourn/operations';
import { cleanups, finishAbandonedCleanups } from '@sojourn/privacy';
import { EVERYONE, SYSTEM } from '@sojourn/store';
import { packFix } from '@sojourn/tracking';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { START, useGroupWorld } from '../groups/world.ts';
import { describeBackends } from '../support/backends.ts';
import { iso } from '../support/person.ts';
import { east } from '../support/phone.ts';

afterEach(() => vi.restoreAllMocks());

/** A group with a shop at 0 m east, and a webhook that nothing calls. */
async function application(world, given = undefined) {
  const owner = given ?? (await world.person('Owner'));
  const { id: groupId } = await owner.call('POST', 'groups', { name: 'Shops' });
  const group = `groups/${groupId}`;
  const shop = await owner.call('POST', `${group}/places`, { name: 'Shop', ...east(0), timeZone: 'UTC' });
  await owner.call('POST', `${group}/destinations`, { kind: 'webhook', url: 'http://127.0.0.1/unused' });
  const path = (id) => `${group}/people/${encodeURIComponent(id)}`;

  /** Ten minutes at one spot, as they would wait in the queue. It moves the clock. */
  function stay(id, metres) {
    const times = Array.from({ length: 10 }, (_, i) => world.now + i * MINUTE);
    const origin = { ...east(metres), speed: 0, accuracy: 10, device: 'phone', received: times.at(-1) };
    world.now += 10 * MINUTE;
    return times.map((time) => [personId(groupId, id), packFix({ ...origin, time })]);
  }
  async function visit(id, metres = 0) {
    await addPeople(world.platform, groupId, [id]);
    await world.handle(stay(id, metres));
    await publishGroupEvents(world.platform, groupId);
  }
  return { owner, groupId, group, shop, path, stay, visit };
}

/** The tables in which any row belongs to, or names, one of these. */
async function tablesNaming({ platform: { database } }, ...texts) {
  const found = await Promise.all(
    database.tables.map(async (table) => {
      const rows = JSON.stringify(await database.list(table, EVERYONE));
      return texts.some((text) => rows.includes(text)) ? [table.name] : [];
    }),
  );
  return found.flat();
}

describeBackends('removing people', (backend) => {
  const world = useGroupWorld(backend.create);

  test('a deleted person leaves only the time of their deletion, and their neighbour stays whole', async () => {
    const { owner, groupId, group, path, visit } = await application(world);
    for (const id of ['leaver', 'stayer']) await visit(id);
    await owner.call('POST', `${path('leaver')}/devices`, {});
    const id = personId(groupId, 'leaver');
    const held = ['deliveries', 'devices', 'group_checkins', 'group_events', 'tracks', 'users', 'visits'];
    expect(await tablesNaming(world, id)).toEqual(expect.arrayContaining(held));

    await owner.call('DELETE', path('leaver'));
    expect(await tablesNaming(world, id, 'leaver')).toEqual(['group_people']);
    expect(await world.platform.store.get(groupPeople, groupId, id)).toEqual({ id, deletedAt: world.now });
    expect(await owner.status('GET', path('leaver'))).toBe(404);
    expect(await owner.list(`${group}/people`)).toMatchObject([{ id: 'stayer' }]);
    expect(await owner.list(`${group}/checkins`)).toHaveLength(1);
    expect(await owner.list(`${group}/deliveries`)).toHaveLength(1);
  });

  test('a deleted group takes all its people along, and no others', async () => {
    const [gone, kept] = [await application(world), await application(world)];
    for (const { visit } of [gone, kept]) await visit('same');
    await gone.owner.call('DELETE', gone.group);
    expect(await tablesNaming(world, personId(gone.groupId, 'same'), gone.groupId)).toEqual([]);
    expect(await kept.owner.list(`${kept.path('same')}/visits`)).toHaveLength(1);
  });
});

describe('people', () => {
  const world = useGroupWorld(undefined, { SOJOURN_GROUP_PEOPLE: '10' });

  test('an id is any reasonable text, and the list goes by pages', async () => {
    const { owner, group, path } = await application(world);
    const ids = ['42', 'Ann', 'a b/c?d#e%2F', 'ann', '顧'.repeat(200), '🙂'];
    for (const id of ids) expect((await owner.call('PUT', path(id))).id).toBe(id);
    for (const id of ['x'.repeat(201), 'a\nb']) expect(await owner.status('PUT', path(id))).toBe(400);
    const first = await owner.call('GET', `${group}/people?limit=5`);
    const second = await owner.call('GET', `${group}/people?limit=5&cursor=${first.next}`);
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids);
    expect(second.next).toBeNull();
  });

  test('tags are replaced only where they are given', async () => {
    const { owner, path } = await application(world);
    await owner.call('PUT', path('ann'), { tags: ['gold'] });
    expect((await owner.call('PUT', path('ann'), {})).tags).toEqual(['gold']);
    expect((await owner.call('PUT', path('ann'), { tags: [] })).tags).toEqual([]);
  });

  test('they are not among the accounts', async () => {
    const operator = await world.person('Operator', 'admin');
    const { groupId, path } = await application(world, operator);
    const before = await countAccounts(world.platform.store);
    await operator.call('PUT', path('ann@example.org'));
    const id = personId(groupId, 'ann@example.org');
    expect(await countAccounts(world.platform.store)).toBe(before);
    expect(await operator.list('admin/users?limit=500')).toHaveLength(before);
    expect(await operator.list(`admin/users?search=${id}`)).toEqual([]);
    expect(await operator.status('GET', `admin/users/${id}`)).toBe(404);
    expect(await operator.status('PATCH', `admin/users/${id}`, { role: 'admin' })).toBe(404);
  });

  test('an export holds one person’s fixes, visits and events, and no secret', async () => {
    const { owner, path, visit } = await application(world);
    for (const id of ['ann', 'neighbour']) await visit(id);
    await owner.call('POST', `${path('ann')}/devices`, {});
    const exported = await owner.call('GET', `${path('ann')}/export`);
    const lists = ['fixes', 'visits', 'group_checkins', 'group_events', 'devices'];
    expect(lists.map((name) => exported[name].length)).toEqual([10, 1, 1, 1, 1]);
    expect(JSON.stringify(exported)).not.toMatch(/neighbour|secretHash/);
  });

  test('fixes queued before a deletion never reach the next person with that id', async () => {
    const { owner, path, stay, visit } = await application(world);
    await visit('ann', 5000);
    const queued = [stay('ann', 5000), stay('ann', 5000), stay('ann', 0)];
    await owner.call('DELETE', path('ann'));
    await owner.call('PUT', path('ann'));
    for (const inputs of queued) await world.handle(inputs);
    expect((await owner.call('GET', `${path('ann')}/export`)).fixes).toBeUndefined();
    const arrivedAt = iso(world.now);
    await visit('ann');
    expect(await owner.list(`${path('ann')}/visits`)).toMatchObject([{ arrivedAt }]);
  });

  test('a deletion that was cut short is finished first, and takes nothing later from the next person', async () => {
    const { owner, group, path, visit } = await application(world);
    const { store } = world.platform;
    await visit('ann');
    vi.spyOn(world.platform.log, 'error').mockImplementation(() => {});
    vi.spyOn(store, 'list').mockRejectedValueOnce(new Error('A crash'));
    expect(await owner.status('DELETE', path('ann'))).toBe(500);
    const [pending] = await store.all(cleanups, SYSTEM);
    expect(await owner.list(`${group}/checkins`)).toHaveLength(1);

    const arrivedAt = iso(world.now);
    await visit('ann');
    // As if another process had read the cleanup before it ended, and ran it only now.
    await store.put(cleanups, SYSTEM, pending.id, pending);
    await finishAbandonedCleanups(world.platform, world.now + HOUR);
    expect(await owner.list(`${path('ann')}/visits`)).toMatchObject([{ arrivedAt }]);
    expect(await owner.list(`${group}/checkins`)).toMatchObject([{ arrivedAt }]);
  });

  test('they go with the last owner’s account, though the group passes to a member', async () => {
    const { owner, groupId, group, path, visit } = await application(world);
    const heir = await world.join(owner, group, await world.person('Heir'));
    await setGroupCaps(world.platform, groupId, { people: 2000 });
    const crowd = Array.from({ length: 1100 }, (_, i) => `orphan-${i}`);
    await addPeople(world.platform, groupId, crowd);
    await visit('orphan-7');
    await owner.call('DELETE', 'me');
    expect(await tablesNaming(world, 'orphan-', personId(groupId, 'orphan-7'))).toEqual([]);
    expect(await heir.status('PUT', path('new'))).toBe(200);
  });

  test('why-not explains one person’s stay, or that the place is not for them', async () => {
    const { owner, group, shop, path, visit } = await application(world);
    await visit('ann');
    const ask = () =>
      owner.call('GET', `${path('ann')}/why-not?placeId=${shop.id}&from=${iso(START)}&to=${iso(world.now)}`);
    expect(await ask()).toMatchObject({ fixesInside: 10, visits: [{ arrivedAt: iso(START) }] });
    await owner.call('PATCH', `${group}/places/${shop.id}`, { peopleTag: 'staff' });
    expect((await ask()).sentences[0]).toContain('only for people with the tag "staff"');
  });

  test('a back-test covers people by pages, and never a member', async () => {
    const { owner, group, shop, visit } = await application(world);
    await owner.call('PUT', `${group}/sharing`, { places: [shop.id] });
    await owner.report(0, 10);
    await visit('at-the-new', 3000);
    await visit('at-the-old', 0);
    await visit('elsewhere', 9000);
    const run = (more) => owner.call('POST', `${group}/back-tests`, { placeId: shop.id, place: east(3000), ...more });
    const first = await run({ limit: 2 });
    expect(first).toMatchObject({ people: 2, peopleInGroup: 3, fixes: 20, unchanged: 0 });
    expect(first).toMatchObject({ gained: [{ person: 'at-the-new' }], lost: [{ person: 'at-the-old' }] });
    expect(await run({ cursor: first.next })).toMatchObject({ people: 1, gained: [], lost: [], next: null });
    expect(await run({ place: { radius: 150 } })).toMatchObject({ people: 3, gained: [], lost: [], unchanged: 1 });
    expect(await run({ place: { peopleTag: 'staff' } })).toMatchObject({ lost: [{ person: 'at-the-old' }] });
    expect(await owner.call('GET', `${group}/places/${shop.id}`)).toEqual(shop);
  });

  test('an owner’s groups share one cap, even in a race, until an operator gives a group its own', async () => {
    const first = await application(world);
    const { owner } = first;
    const second = await application(world, owner);
    const racing = [first, second].flatMap(({ path }) => [...'abcdefgh'].map((id) => owner.status('PUT', path(id))));
    expect((await Promise.all(racing)).sort()).toEqual([...Array(10).fill(200), ...Array(6).fill(409)]);

    const operator = await world.person('Operator', 'admin');
    const setCaps = (caps) => operator.call('PATCH', `admin/groups/${first.groupId}`, { caps });
    expect(await setCaps({ people: 50 })).toMatchObject({
      owners: [owner.email],
      caps: { people: 50, places: 10_000 },
    });
    for (const { path } of [first, second]) expect(await owner.status('PUT', path('more'))).toBe(200);
    await setCaps({ people: null });
    expect(await owner.status('PUT', first.path('too many'))).toBe(409);
  });

  test('a group counts against each owner, so handing it over makes no room', async () => {
    const [full, other] = [await application(world), await application(world)];
    await addPeople(world.platform, full.groupId, [...'abcdefgh']);
    await addPeople(world.platform, other.groupId, [...'abc']);
    await world.join(full.owner, full.group, other.owner);
    const promote = () => full.owner.status('PATCH', `${full.group}/members/${other.owner.id}`, { role: 'owner' });
    expect(await promote()).toBe(409);
    await other.owner.call('DELETE', other.path('a'));
    expect(await promote()).toBe(200);
    expect(await full.owner.status('PUT', full.path('one more'))).toBe(409);
  });
});
