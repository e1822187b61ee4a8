import { DAY, MINUTE } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { describe, expect, test } from 'vitest';
import { START, useWorld } from '../elsewhere/world.ts';
import { iso } from '../support/person.ts';
import { east } from '../support/phone.ts';

const person = useWorld();
const at = (minutes) => iso(START + minutes * MINUTE);

async function worker(rules) {
  const user = await person();
  const place = await user.call('POST', 'places', { name: 'Site', ...east(0), cooldown: 0, ...rules });
  const ids = async () => (await user.list('visits')).map(({ id }) => id).reverse();
  const add = (from, to, more) =>
    user.call('POST', 'visits', { placeId: place.id, arrivedAt: at(from), leftAt: at(to), ...more });
  /** Fixes at the place that arrive late, after the track has forgotten the visits of their day. */
  async function uploadLate(from, to) {
    await user.wait((2 * DAY) / MINUTE);
    await user.stay(3000, 30);
    await user.call('POST', 'checkins', {
      placeId: (await user.call('POST', 'places', { name: 'Far', ...east(9000) })).id,
    });
    await user.feed(Array.from({ length: to - from }, (_, i) => user.fix(START + (from + i + 0.5) * MINUTE, 0, 0)));
    await user.wait(2);
  }
  const atSite = async () => (await user.visits()).filter(([, name]) => name === 'Site');
  return { ...user, place, ids, add, uploadLate, atSite };
}

/** At the place for minutes 0 to 19, and from 28 to 87. */
async function cameTwice() {
  const user = await worker();
  for (const minutes of [20, 60]) await user.stay(0, minutes).then(user.leave);
  return user;
}

describe('merging', () => {
  test('keeps the first number, joins notes and tags, and posts nothing new', async () => {
    const user = await cameTwice();
    const [[, , from], [, , , to]] = await user.visits();
    const [first, second] = await user.ids();
    await user.call('PATCH', `checkins/${first}`, { tags: ['Audit'] });
    expect(await user.planned()).toEqual(['arrival', 'arrival', 'departure', 'departure']);
    await user.call('PATCH', `checkins/${second}`, { note: 'Stocktake', tags: ['audit', 'late'] });
    const merged = await user.call('POST', `visits/${second}/merge`, { visitId: first });
    expect(merged).toMatchObject({ id: first, note: 'Stocktake', tags: ['Audit', 'late'], spent: merged.duration });
    expect(await user.visits()).toEqual([[1, 'Site', from, to]]);
    expect(await user.planned()).toEqual(['arrival', 'correction', 'departure']);
    await user.uploadLate(30, 80);
    expect(await user.atSite()).toEqual([[1, 'Site', from, to]]);
    expect((await user.list('checkins')).map(({ number }) => number)).toEqual([3, 1]);
  });

  test('keeps the check-in where the earlier visit has no number', async () => {
    const user = await cameTwice();
    const [id] = await user.ids();
    const added = await user.add(-60, -30);
    expect(await user.call('POST', `visits/${added.id}/merge`, { visitId: id })).toMatchObject({
      id,
      number: 1,
      arrivedAt: at(-60),
    });
  });

  test('joins a return within the cooldown to its check-in', async () => {
    const user = await worker({ cooldown: 3600 });
    for (const minutes of [20, 60]) await user.stay(0, minutes).then(user.leave);
    const [first, second] = await user.ids();
    const merged = await user.call('POST', `visits/${second}/merge`, { visitId: first });
    expect(merged).toMatchObject({ number: 1, unannounced: null, leftAt: at(87) });
  });

  test('leaves two visits unannounced, though their reasons differ', async () => {
    const user = await worker({ cooldown: 7200 });
    for (const minutes of [20, 20]) await user.stay(0, minutes).then(user.leave);
    await user.call('PATCH', `places/${user.place.id}`, { hours: [{ days: ['sun'], from: '09:00', to: '10:00' }] });
    await user.stay(0, 20).then(user.leave);
    const [, second, third] = await user.ids();
    const merged = await user.call('POST', `visits/${second}/merge`, { visitId: third });
    expect(merged).toMatchObject({ number: null, unannounced: 'cooldown', expiresAt: null });
  });

  test('refuses another place, a visit between, and one under way', async () => {
    const user = await cameTwice();
    await user.stay(0, 20);
    const [first, second, open] = await user.ids();
    const [early, elsewhere] = [await user.add(-60, -30), await user.add(-20, -10, { placeId: user.bakery.id })];
    const merge = (id, visitId) => user.call('POST', `visits/${id}/merge`, { visitId });
    await expect(merge(first, elsewhere.id)).rejects.toThrow('different places');
    await expect(merge(early.id, second)).rejects.toThrow('lies between');
    await expect(merge(second, open)).rejects.toThrow('under way');
    await expect(user.call('POST', `visits/${open}/split`, { leftAt: at(105) })).rejects.toThrow('under way');
  });
});

describe('splitting', () => {
  test('leaves the number with the first part, and the break stays a break', async () => {
    const user = await worker();
    await user.stay(0, 400).then(user.leave);
    const [[id], [[, , from, to]]] = [await user.ids(), await user.visits()];
    await expect(user.call('POST', `visits/${id}/split`, { leftAt: at(500) })).rejects.toThrow('within the visit');
    await user.call('POST', `visits/${id}/split`, { leftAt: at(30), returnedAt: at(380) });
    expect(await user.planned()).toEqual(['arrival', 'correction', 'departure']);
    await user.uploadLate(200, 210);
    expect(await user.atSite()).toEqual([
      [1, 'Site', from, 30],
      [null, 'Site', 380, to],
    ]);
  });

  test('and merging again count a gap and quiet time as before', async () => {
    const user = await worker();
    const { id } = await user.add(-9000, -1000);
    const range = (from, to) => ({ from: START + from * MINUTE, to: START + to * MINUTE });
    const silences = [range(-8900, -8700), { ...range(-8000, -2000), gap: true }];
    await user.platform.store.update(visits, user.id, id, (visit) => ({ ...visit, silences }));
    const { items } = await user.call('POST', `visits/${id}/split`, { leftAt: at(-7900) });
    expect(items.map(({ spent, estimated }) => [spent / 60, estimated / 60])).toEqual([
      [1000, 200],
      [1000, 0],
    ]);
    const { spent, estimated } = await user.call('POST', `visits/${id}/merge`, { visitId: items[1].id });
    expect([spent / 60, estimated / 60]).toEqual([2000, 200]);
  });
});

describe('time that was trimmed away', () => {
  test.each(['after it ended', 'while it was under way', 'from a visit that is then deleted'])(
    '%s does not come back with late fixes',
    async (when) => {
      const user = await worker();
      await user.stay(0, 40);
      const [id] = await user.ids();
      await user.call(
        'PATCH',
        `checkins/${id}`,
        when.includes('under way') ? { leftAt: at(30) } : { arrivedAt: at(1) },
      );
      await user.stay(0, 360).then(user.leave);
      await user.call('PATCH', `checkins/${id}`, { arrivedAt: at(1), leftAt: at(30) });
      if (when.includes('deleted')) await user.call('DELETE', `checkins/${id}`);
      await user.uploadLate(300, 320);
      expect(await user.atSite()).toEqual(when.includes('deleted') ? [] : [[1, 'Site', 1, 30]]);
    },
  );

  test('is forgotten when it is erased', async () => {
    const user = await worker();
    await user.stay(0, 100).then(user.leave);
    const [id] = await user.ids();
    await user.call('PATCH', `checkins/${id}`, { leftAt: at(30) });
    await user.call('POST', 'history/erase', { from: at(40), to: at(105) });
    expect((await user.platform.store.get(visits, user.id, id)).foundTimes).toEqual([
      { from: START, to: START + 40 * MINUTE },
    ]);
  });
});

test.each([
  ['tags', () => ({ tags: ['overtime'] })],
  ['place', ({ cafe }) => ({ venue: { id: cafe.id } })],
])('a visit outside the hours is kept for good once it is edited: its %s', async (_, edit) => {
  const user = await worker({ hours: [{ days: ['sun'], from: '09:00', to: '10:00' }] });
  for (const minutes of [20, 20]) await user.stay(0, minutes).then(user.leave);
  const [{ id, expiresAt }] = await user.list('visits');
  expect(expiresAt).not.toBeNull();
  expect((await user.call('PATCH', `checkins/${id}`, edit(user))).expiresAt).toBeNull();
  await user.call('PUT', 'history/settings', { days: 0 });
  expect(await user.ids()).toEqual([id]);
});

describe('an added visit', () => {
  test('has no number or delivery, is not added twice, and is not doubled by a phone that reports later', async () => {
    const user = await worker();
    await user.wait(60);
    expect(await user.add(0, 40)).toMatchObject({ number: null, deliveries: [], spent: 2400 });
    await expect(user.add(20, 50)).rejects.toThrow('a visit there at that time');
    await expect(user.add(50, 45)).rejects.toThrow('after the arrival');
    await user.feed(Array.from({ length: 40 }, (_, i) => user.fix(START + i * MINUTE, 0, 0)));
    await user.leave();
    expect(await user.visits()).toEqual([[null, 'Site', 0, 40]]);
    expect(await user.planned()).toEqual([]);
  });

  test('cannot swallow a check-in that is on its way', async () => {
    const user = await worker();
    await user.stay(0, 3);
    await expect(user.add(-10, 2)).rejects.toThrow('there now');
  });

  test('takes its time from a stay at its venue', async () => {
    const user = await person();
    await user.stay(0, 60).then(user.leave);
    await user.stay(9000, 30);
    await user.call('POST', 'visits', { placeId: user.cafe.id, arrivedAt: at(-5), leftAt: at(40) });
    expect((await user.list('stays')).at(-1).arrivedAt).toBe(at(40));
  });
});

describe('tags and search', () => {
  const LISBON = { lat: 38.7139, lon: -9.1394 };
  const names = async (user, query) => (await user.list(`visits?${query}`)).map(({ place }) => place.name);

  test('a visit is found by its own words, its place’s present ones and its town', async () => {
    const user = await worker({ name: 'Łódź Straße', ...LISBON, tags: ['Kläder', 'klader'] });
    expect(user.place.tags).toEqual(['Kläder']);
    await user.add(-90, -60, { note: 'Smørrebrød' });
    await user.add(-50, -40, { placeId: user.cafe.id, tags: ['client work'] });
    await user.call('PATCH', `venues/${user.cafe.id}`, { tags: ['Coffee'], category: 'Bistro' });
    for (const query of [
      'search=lodz+STRASSE',
      'search=smorrebrod',
      'search=Lisbon,+Portugal',
      'search=klader+lisbon',
      'tag=KLADER',
      'town=Lisbon&country=pt',
    ])
      expect(await names(user, query), query).toEqual(['Łódź Straße']);
    for (const query of [
      'search=coffee',
      'search=client',
      'tag=coffee',
      'tag=Client+Work&search=france',
      'category=Bistro',
    ])
      expect(await names(user, query), query).toEqual(['Corner Café']);
    for (const query of ['tag=client', 'search=coffee+lisbon', 'tag=coffee&search=lisbon', 'search=%25'])
      expect(await names(user, query), query).toEqual([]);
    expect((await user.list('tags')).map(({ name }) => name)).toEqual(['client work', 'Coffee', 'Kläder']);
    await user.call('POST', 'places', { name: 'Home', ...east(0), mode: 'private' });
    expect(await user.list('tags')).toEqual([{ name: 'Kläder' }]);
    expect(await names(user, 'tag=coffee')).toEqual([]);
  });

  test('a stay is found by its country, stored or under way', async () => {
    const user = await person();
    await user.stay(0, 30).then(user.leave);
    await user.stay(9000, 30);
    expect(await user.list('stays?search=FRANCE&from=2026-03-04&to=2026-03-04')).toHaveLength(2);
    for (const query of ['search=lisbon', 'country=PT', 'to=2026-03-03'])
      expect(await user.list(`stays?${query}`)).toEqual([]);
  });

  test('many places gain and lose tags, within the limits', async () => {
    const user = await worker({ tags: ['old', 'kept'] });
    const change = (fields) => user.call('POST', 'places/change-many', { ids: [user.place.id], change: fields });
    expect((await change({ addTags: ['new', 'KEPT'], removeTags: ['OLD'] })).items[0].tags).toEqual(['kept', 'new']);
    await expect(change({ addTags: Array.from({ length: 19 }, (_, i) => `t${i}`) })).rejects.toThrow('over 20 tags');
    for (const tag of ['a,b', ' ', 'x'.repeat(51)]) await expect(change({ tags: [tag] })).rejects.toThrow('400');
  });

  test('an export goes by local dates, and adds local times after its first columns', async () => {
    const user = await worker({ timeZone: 'Asia/Tokyo', tags: ['client'] });
    await user.add(-1000, -990, { note: '=1+1', tags: ['audit'] });
    await user.add(-1300, -1290);
    const csv = await user.call('GET', 'visits/export?format=csv&from=2026-03-04&to=2026-03-04&tag=client');
    const [header, ...rows] = csv.trim().split('\r\n');
    expect(header).toMatch(
      /^number,name,lat,lon,arrivedAt,leftAt,duration,leftUncertain,timeZone,origin,id,localArrival,/,
    );
    expect(rows).toEqual([
      expect.stringMatching(/,2026-03-04 02:20:00,2026-03-04 02:30:00,600,0,.*"client, audit","'=1\+1"$/),
    ]);
  });
});
