import { addPeople } from '@sojourn/applications';
import { MINUTE } from '@sojourn/core/time';
import { groupEvents, personId } from '@sojourn/groups';
import { visits } from '@sojourn/journal';
import { placeChanges, places } from '@sojourn/places';
import { getTrack, readEntries, tracks } from '@sojourn/tracking';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { startProcessor } from '../../services/processor/test/support.ts';
import { useGroupWorld } from '../groups/world.ts';
import { east } from '../support/phone.ts';

const world = useGroupWorld(undefined, { SOJOURN_GROUP_PLACES: '700' });
const NOWHERE = -9000;
afterEach(() => vi.restoreAllMocks());

const shop = (n, fields) => ({ externalId: `shop-${n}`, name: `Shop ${n}`, ...east(n * 1000), ...fields });
const shops = (count, from = 0) => Array.from({ length: count }, (_, n) => shop(from + n));

async function application(items = []) {
  const { store } = world.platform;
  const owner = await world.person('Owner');
  const { id: groupId } = await owner.call('POST', 'groups', { name: 'Shops' });
  const group = `groups/${groupId}`;
  const put = (some, fields) => owner.call('PUT', `${group}/places`, { items: some, ...fields });
  const processor = startProcessor(world.platform);
  await put(items);

  async function person(name, tags = []) {
    const id = personId(groupId, name);
    const tag = (all) => owner.call('PUT', `${group}/people/${name}`, { tags: all });
    await tag(tags);
    return {
      id,
      tag,
      /** A fix a minute, each in a batch of its own. */
      async stay(metres, minutes, by = processor) {
        for (let n = 0; n < minutes; n++) {
          await by.handle([[id, owner.fix(world.now, metres)]]);
          world.now += MINUTE;
        }
      },
      visits: async () => (await store.all(visits, id)).sort((a, b) => a.number - b.number),
      names: async () => (await store.values(visits, id, { orderBy: 'arrivedAt' })).map(({ place }) => place.name),
      journaled: async () => (await readEntries(store)).filter(([userId]) => userId === id).length,
      version: async () => (await store.row(tracks, id, id)).version,
    };
  }
  const names = async (query) => (await owner.list(`${group}/places?${query}`)).map(({ name }) => name);
  const rows = () => Promise.all([store.list(places, groupId), store.list(placeChanges, groupId)]);
  return { owner, group, groupId, put, person, processor, names, rows };
}

describe('a list of places', () => {
  test('is added to or replaced by externalId, and what is unchanged is not written', async () => {
    const metadata = { floor: 2, 'a.b': [null, { open: true }] };
    const { owner, group, put, rows } = await application([
      shop(1, { metadata, tags: ['food'] }),
      shop(2, { radius: 30 }),
    ]);
    const read = (id) => owner.call('GET', `${group}/places/external/${encodeURIComponent(id)}`);
    const [{ id }, before] = [await read('shop-2'), await rows()];
    const reordered = { 'a.b': metadata['a.b'], floor: 2 };
    expect(await put([shop(1, { metadata: reordered, tags: ['food'] })])).toEqual({
      added: 0,
      replaced: 0,
      unchanged: 1,
    });
    expect(await rows()).toEqual(before);

    const odd = [shop(3, { externalId: 'a/b ?' }), shop(4, { externalId: 42 })];
    expect(await put([shop(2, east(5000)), ...odd])).toEqual({ added: 2, replaced: 1, unchanged: 0 });
    expect(await read('shop-2')).toMatchObject({ id, ...east(5000), radius: 75 });
    expect([(await read('a/b ?')).name, (await read('42')).name]).toEqual(['Shop 3', 'Shop 4']);
    const patched = await owner.call('PATCH', `${group}/places/${(await read('shop-1')).id}`, { radius: 20 });
    expect(patched).toMatchObject({ externalId: 'shop-1', metadata, tags: ['food'] });
    expect(await owner.status('POST', `${group}/places`, shop(1))).toBe(409);

    await owner.call('DELETE', `${group}/places/external/shop-2`);
    expect(await owner.status('GET', `${group}/places/external/shop-2`)).toBe(404);
    const externalIds = ['shop-1', 'shop-1', 'shop-2', 42];
    expect(await owner.call('POST', `${group}/places/delete-many`, { externalIds })).toEqual({ deleted: 2 });
  });

  test.each([
    [shop(1), 'items.300.externalId: repeats that of items.1 (externalId "shop-1")'],
    [shop(900, { lat: 91 }), 'items.300.lat: must be at most 90 (externalId "shop-900")'],
    [{ externalId: 'x', name: 'X' }, 'items.300.lat: is required, unless there is a polygon (externalId "x")'],
    [shop(900, { externalId: undefined }), 'items.300.externalId: must be given'],
    [null, 'items.300: must be an object'],
    [shop(900, { timeZone: 'Nowhere' }), 'items.300.timeZone: must be a zone'],
    [shop(900, { metadata: { note: 'é'.repeat(1000) } }), 'items.300.metadata: can be 2,000 bytes of JSON'],
    [shop(900, { metadata: { a: [[[[[1]]]]] } }), 'items.300.metadata: can be nested 5 deep'],
    [shop(900, { metadata: { a: { $ref: 1 } } }), 'items.300.metadata: cannot have a key'],
  ])('is refused whole for a bad item: %#', async (item, message) => {
    const { owner, group, rows } = await application();
    const reply = await owner.request('PUT', `${group}/places`, { items: [...shops(300), item] });
    expect([reply.statusCode, reply.json().message]).toEqual([400, expect.stringContaining(message)]);
    expect(await rows()).toEqual([[], []]);
  });

  test('is refused whole past the cap, at which places can still be replaced', async () => {
    const { owner, group, put, rows } = await application();
    expect(await owner.status('PUT', `${group}/places`, { items: shops(701) })).toBe(409);
    expect(await rows()).toEqual([[], []]);
    await put(shops(700));
    expect(await put([shop(0, { radius: 10 })])).toMatchObject({ replaced: 1 });
    expect(await owner.status('POST', `${group}/places`, shop(700))).toBe(409);
  });

  test('is listed by page, tag, search and box', async () => {
    const far = [shop(4, { lat: -17, lon: 179.5 }), shop(5, { lat: -17, lon: -179.5 })];
    const tagged = [shop(1, { tags: ['Café'] }), shop(2, { tags: ['cafeteria'], externalId: 'SKU-7' })];
    const { owner, group, names } = await application([...tagged, shop(3), ...far]);
    const { next } = await owner.call('GET', `${group}/places?limit=3`);
    expect(await names(`cursor=${next}`)).toEqual(['Shop 4', 'Shop 5']);
    expect([await names('tag=cafe'), await names('search=sku-7')]).toEqual([['Shop 1'], ['Shop 2']]);
    const box = [east(1500).lon, east(0).lat - 1, east(3500).lon, east(0).lat + 1];
    expect([await names(`box=${box}`), await names(`box=${box}&search=cafe`)]).toEqual([
      ['Shop 2', 'Shop 3'],
      ['Shop 2'],
    ]);
    expect(await names('box=179,-18,-179,-16')).toEqual(['Shop 4', 'Shop 5']);
    for (const bad of ['1,2,3', '1,,3,4', '0,5,1,4'])
      expect(await owner.status('GET', `${group}/places?box=${bad}`)).toBe(400);
  });

  test('ends a member’s agreement only to a place that changed, and shows them no metadata', async () => {
    const { owner, group, put } = await application([shop(1, { metadata: { rent: 5 } }), shop(2), shop(3)]);
    const member = await world.join(owner, group, await world.person('Member'));
    const listed = await member.list(`${group}/places`);
    const ids = listed.map(({ id }) => id);
    await member.call('PUT', `${group}/sharing`, { places: ids });
    expect(JSON.stringify([listed, await world.platform.store.all(places, member.id)])).not.toContain('rent');
    await put([shop(1, { metadata: { rent: 6 } }), shop(2), shop(3, { radius: 200 })]);
    const sharing = await member.call('GET', `${group}/sharing`);
    expect([sharing.places.sort(), sharing.lapsed]).toEqual([ids.slice(0, 2).sort(), [ids[2]]]);
  });
});

describe('a person', () => {
  test('is matched to places for everyone and for their tags, from the fix after a change', async () => {
    const { put, person } = await application([shop(1)]);
    await put([shop(2), shop(3, { peopleTag: 'staff' }), shop(4, { peopleTag: null })], { peopleTag: 'Gold' });
    const one = await person('one', ['gold']);
    for (const n of [1, 2, 3, 4]) await one.stay(n * 1000, 8);
    expect(await one.names()).toEqual(['Shop 1', 'Shop 2', 'Shop 4']);
    await one.stay(3000, 8);
    await one.tag(['staff']);
    const taggedAt = world.now;
    await one.stay(3000, 8);
    expect((await one.visits()).slice(3)).toMatchObject([{ place: { name: 'Shop 3' }, arrivedAt: taggedAt }]);
  });

  test('has uneventful fixes journaled, and a small edit writes no track and reads only its place', async () => {
    const { put, person } = await application(shops(600));
    const one = await person('one');
    await one.stay(NOWHERE, 3);
    const version = await one.version();
    await put([shop(7, { radius: 40 })]);
    const [list, row] = [vi.spyOn(world.platform.database, 'list'), vi.spyOn(world.platform.database, 'row')];
    await one.stay(NOWHERE, 2);
    const found = await Promise.all(
      list.mock.results.filter((_, i) => list.mock.calls[i][0] === places).map(({ value }) => value),
    );
    expect(found.flat().map(({ value }) => value.name)).toEqual(['Shop 7']);
    expect(row.mock.calls.filter(([, owner]) => owner === one.id)).toEqual([]);
    expect([await one.version(), await one.journaled()]).toEqual([version, 4]);
  });

  test('gets the present places after more changes than are remembered', async () => {
    const { put, person } = await application([shop(1)]);
    const one = await person('one');
    await one.stay(NOWHERE, 1);
    await put([shop(2)]);
    for (let n = 1; n <= 100; n++) await put([shop(1, { radius: n })]);
    await one.stay(2000, 10);
    expect(await one.names()).toEqual(['Shop 2']);
  });

  test.each(['the same', 'a new'])(
    'does not check in where a place came after their journaled fixes, in %s processor',
    async (which) => {
      const { put, person, processor } = await application([shop(1)]);
      const [gone, staying] = [await person('gone'), await person('staying')];
      await gone.stay(NOWHERE, 10);
      await gone.stay(NOWHERE - 500, 1);
      await staying.stay(NOWHERE, 10);
      expect(await staying.journaled()).toBe(9);
      await put([shop(1, east(NOWHERE))]);
      const [movedAt, next] = [world.now, which === 'a new' ? startProcessor(world.platform) : processor];
      expect((await getTrack(world.platform.store, staying.id)).state.visits).toEqual([]);
      await staying.stay(NOWHERE, 7, next);
      await next.flush();
      expect([await gone.journaled(), await gone.visits()]).toEqual([0, []]);
      expect(await staying.visits()).toMatchObject([{ arrivedAt: movedAt }]);
    },
  );

  test('keeps one visit while its place is redrawn around them, and leaves when it is moved away or deleted', async () => {
    const large = { radius: 900, cooldown: 0 };
    const { owner, group, put, person } = await application([shop(1, large), shop(5)]);
    const one = await person('one');
    await one.stay(400, 20);
    await one.stay(1000, 3);
    expect(await one.journaled()).toBeGreaterThan(10);
    await put([shop(1, { ...large, radius: 100 })]);
    await one.stay(1000, 10);
    expect(await one.visits()).toMatchObject([{ leftAt: null }]);

    const lastSeenAt = world.now - MINUTE;
    await put([shop(1, east(20_000))]);
    await one.stay(1000, 10);
    const [{ leftAt }] = await one.visits();
    expect(leftAt).toBeGreaterThanOrEqual(lastSeenAt);

    await one.stay(5000, 10);
    await owner.call('DELETE', `${group}/places/external/shop-5`);
    await one.stay(5000, 1);
    expect((await one.visits()).map((visit) => visit.leftAt !== null)).toEqual([true, true]);
    const events = await world.platform.store.all(groupEvents, group.split('/')[1]);
    const told = events.map(({ news }) => `${news.type} ${news.checkIn.place.externalId}`);
    expect(told.sort()).toEqual(['arrival shop-1', 'arrival shop-5', 'departure shop-1', 'departure shop-5']);
  });

  test('holds up nobody else while their group’s places load', async () => {
    const { owner, groupId, processor } = await application([shop(1)]);
    const { database } = world.platform;
    const names = Array.from({ length: 1001 }, (_, n) => `p${n}`);
    await addPeople({ ...world.platform, config: { env: { SOJOURN_GROUP_PEOPLE: '2000' } } }, groupId, names);
    let resume = () => {};
    const paused = new Promise((resolve) => {
      resume = resolve;
    });
    const list = database.list.bind(database);
    const reads = vi.spyOn(database, 'list').mockImplementation(async (table, scope, query) => {
      if (table === places && scope === groupId) await paused;
      return list(table, scope, query);
    });
    const crowd = processor.handle(names.map((name) => [personId(groupId, name), owner.fix(world.now, NOWHERE)]));
    await processor.handle([[owner.id, owner.fix(world.now, 0)]]);
    resume();
    await crowd;
    expect(reads.mock.calls.filter(([table, scope]) => table === places && scope === groupId)).toHaveLength(1);
    expect(await getTrack(database, personId(groupId, 'p1000'))).toBeDefined();
  });
});
