import { stayTasks } from '@sojourn/checkins';
import { MINUTE } from '@sojourn/core/time';
import { sortableTime } from '@sojourn/store';
import { retained, stays } from '@sojourn/tracking';
import { describe, expect, test } from 'vitest';
import { iso } from '../support/person.ts';
import { east } from '../support/phone.ts';
import { START, useWorld } from './world.ts';

const person = useWorld();
const here = (user, venue, metres = 0) => user.call('POST', 'checkins', { venue, ...east(metres) });
const addPlace = (user, fields) => user.call('POST', 'places', { name: 'Mine', ...east(0), ...fields });

/** Checked in at the café, and seen there until minute 19. */
async function checkedIn() {
  const user = await person();
  await user.stay(0, 10);
  const visit = await user.confirm({ id: user.cafe.id }, { note: 'Flat white' });
  await user.stay(0, 10);
  return { ...user, visit };
}

describe('confirming a stay', () => {
  test('under way, it is a check-in that ends with the stay', async () => {
    const user = await checkedIn();
    expect(user.visit).toMatchObject({ number: 1, leftAt: null, late: false, note: 'Flat white', otherStays: 0 });
    expect((await user.call('GET', 'now')).stay).toBeNull();
    await user.report(1000, 8, 10);
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, 19]]);
    expect(await user.planned()).toEqual(['arrival', 'departure']);
    expect(await user.list('stays')).toEqual([]);
  });

  test('in the past, it is late, and the other stays there can take its name', async () => {
    const user = await person();
    for (const metres of [500, 510, 700, 505]) await user.stay(metres, 10).then(user.leave);
    const [{ id }] = await user.list('stays');
    const tap = () => user.call('POST', `stays/${id}/checkin`, { venue: { name: 'Kiosk' } });
    const [visit, again] = await Promise.all([tap(), tap()]);
    expect(visit).toMatchObject({ id: again.id, number: 1, late: true, otherStays: 2 });
    for (const named of [2, 0]) expect(await user.call('POST', `venues/${visit.place.id}/stays`)).toEqual({ named });
    expect(await user.visits()).toEqual([
      [null, 'Kiosk', 0, 9],
      [null, 'Kiosk', 18, 27],
      [1, 'Kiosk', 54, 63],
    ]);
    expect(await user.list('stays')).toHaveLength(1);
    expect(await user.planned()).toEqual(['arrival', 'departure']);
  });

  test('from a file, it leaves those around, inside and beside it, however short', async () => {
    const user = await person();
    const spans = {
      Shop: [-200, -170, 540],
      Mall: [-300, -100, 500],
      Kiosk: [-250, -249, 460],
      Bank: [-100, -40, 580],
    };
    const idOf = ([from]) => sortableTime(START + from * MINUTE);
    for (const span of Object.values(spans)) {
      const [from, to] = span.map((minutes) => START + minutes * MINUTE);
      const stay = { from, to, ...east(span[2]), importId: 'file', ...retained(START, 14) };
      await user.platform.store.put(stays, user.id, idOf(span), stay);
    }
    const tap = (name) => user.call('POST', `stays/${idOf(spans[name])}/checkin`, { venue: { name } });
    for (const name of ['Shop', 'Shop', 'Mall', 'Kiosk', 'Bank']) await tap(name);
    expect(await user.visits()).toEqual([
      [2, 'Mall', -300, -100],
      [3, 'Kiosk', -250, -249],
      [1, 'Shop', -200, -170],
      [4, 'Bank', -100, -40],
    ]);
    expect(await user.list('stays')).toEqual([]);
  });

  test('from a pause, it is delivered nowhere', async () => {
    const user = await person();
    await user.call('PUT', 'pause', { record: true });
    await user.stay(0, 10).then(user.leave);
    await user.call('DELETE', 'pause');
    expect(await user.confirm({ id: user.cafe.id })).toMatchObject({ number: 1, logOnly: true, deliveries: [] });
  });
});

describe('an open visit ends', () => {
  const erase = (user, from, to) =>
    user.call('POST', 'history/erase', { from: iso(START + from * MINUTE), to: iso(START + to * MINUTE) });

  test.each([
    ['after days of silence', (user) => user.wait(6 * 24 * 60), 20],
    [
      'at a pause, of which destinations learn nothing',
      (user) => user.call('PUT', 'pause', {}).then(() => user.wait(2)),
      20,
      ['arrival'],
    ],
    ['where an erasure starts', (user) => erase(user, 12, 20).then(() => user.stay(0, 10)), 12],
    ['when a large place is drawn over it', (user) => addPlace(user, { radius: 900 }).then(() => user.wait(2)), 19],
  ])('%s', async (_, change, leftAt, events = ['arrival', 'departure']) => {
    const user = await checkedIn();
    await change(user);
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, leftAt]]);
    expect(await user.planned()).toEqual(events);
    expect(await user.platform.store.all(stayTasks, user.id)).toEqual([]);
  });

  test('not while the phone merely rests', async () => {
    const user = await checkedIn();
    await user.wait(180);
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, null]]);
  });

  test('when a private place hides it, which shows once that is gone', async () => {
    const user = await checkedIn();
    const { id } = await addPlace(user, { mode: 'private' });
    await user.wait(2);
    expect(await user.visits()).toEqual([]);
    expect(await user.status('PATCH', `checkins/${user.visit.id}`, { note: 'Hello' })).toBe(404);
    await user.call('DELETE', `places/${id}`);
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, 19]]);
  });

  test('where late fixes show, and hides no visit that they hold', async () => {
    const user = await checkedIn();
    await addPlace(user, { name: 'Gym', ...east(3000) });
    await user.wait(100);
    await user.report(9000, 8, 10);
    const legs = [
      ...Array(10).fill([0, 0]),
      ...[1, 2, 3, 4].map((i) => [600 * i, 10]),
      ...Array(60).fill([3000, 0]),
      ...[1, 2, 3, 4].map((i) => [3000 + 600 * i, 10]),
    ];
    await user.feed(legs.map((leg, minute) => user.fix(START + (20 + minute) * MINUTE, ...leg)));
    await user.wait(1);
    expect((await user.visits()).map((visit) => visit.slice(0, 3))).toEqual([
      [1, 'Corner Café', 0],
      [2, 'Gym', 34],
    ]);
    expect((await user.visits())[0][3]).toBe(29);
  });

  test.each([
    ['drawn over it', addPlace, 'Corner Café'],
    ['made of its venue', (user) => user.call('POST', `venues/${user.cafe.id}/place`, {}), 'Corner Café'],
  ])('on leaving a place %s, which adds no check-in until the next time', async (_, draw, name) => {
    const user = await checkedIn();
    const place = await draw(user);
    await user.wait(1);
    await user.stay(0, 20);
    expect(await user.status('POST', 'checkins', { placeId: place.id })).toBe(409);
    expect((await user.call('GET', 'now')).visit.visitId).toBe(user.visit.id);
    await user.leave();
    expect(await user.visits()).toEqual([[1, name, 0, 40]]);
    await user.wait(90);
    await user.stay(0, 10);
    expect((await user.list('checkins')).map(({ place }) => place.kind)).toEqual(['place', expect.any(String)]);
  });

  test('not on moving about a place drawn over it', async () => {
    const user = await checkedIn();
    await addPlace(user, { radius: 240 });
    await user.stay(0, 10);
    await user.stay(150, 30).then(user.leave);
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, 59]]);
  });
});

describe('checking in here', () => {
  test('before a place’s dwell is over, it is the one check-in until the place is left', async () => {
    const user = await person();
    const place = await addPlace(user);
    await user.stay(0, 2);
    await here(user, { id: user.cafe.id });
    await user.stay(0, 10);
    await user.stay(0, 30);
    await expect(here(user, { id: user.cafe.id })).rejects.toThrow(/^409.*number 1/);
    expect(await user.status('POST', 'checkins', { placeId: place.id })).toBe(409);
    await user.leave();
    expect(await user.visits()).toEqual([[1, 'Corner Café', 2, 41]]);
  });

  test('needs no phone, and a second tap is refused', async () => {
    const user = await person();
    expect(await here(user, { name: 'Kiosk' }, 500)).toMatchObject({ number: 1, origin: 'manual', late: false });
    await expect(here(user, { name: 'kiosk' }, 510)).rejects.toThrow(/^409.*number 1/);
    await user.wait(31);
    expect(await user.visits()).toEqual([[1, 'Kiosk', 0, null]]);
    expect(await user.platform.store.all(stayTasks, user.id)).toEqual([]);
  });

  test('merges with the stay that a phone then reports, about which nothing is asked', async () => {
    const user = await person('ask');
    await here(user, { id: user.cafe.id });
    await user.wait(3);
    await user.stay(10, 10);
    await user.stay(10, 30);
    expect((await user.call('GET', 'now')).stay).toBeNull();
    await user.leave();
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, 42]]);
    expect(await user.list('stays')).toEqual([]);
  });

  test('leaves a stay further off alone', async () => {
    const user = await person();
    await here(user, { id: user.cafe.id });
    await user.wait(4);
    await user.stay(400, 12).then(user.leave);
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, null]]);
    expect(await user.list('stays')).toHaveLength(1);
  });

  test('answers an open question, and going next door starts a second check-in', async () => {
    const user = await person('ask');
    await user.stay(0, 10);
    await here(user, { id: user.bakery.id });
    await user.stay(0, 10);
    await here(user, { id: user.cafe.id });
    await user.stay(0, 10).then(user.leave);
    expect(await user.visits()).toEqual([
      [1, 'Bakery', 0, 20],
      [2, 'Corner Café', 20, 29],
    ]);
  });

  test('is refused beside a private place, and where a place has checked in, unless that is a large one', async () => {
    const user = await person();
    await addPlace(user, { mode: 'private', radius: 50, ...east(2000) });
    await expect(here(user, { name: 'Kiosk' }, 2120)).rejects.toThrow(/^409.*private/);
    const { id } = await addPlace(user);
    await user.stay(0, 10);
    await expect(here(user, { id: user.cafe.id })).rejects.toThrow(/^409.*Mine/);
    await user.call('PATCH', `places/${id}`, { radius: 900 });
    expect(await here(user, { id: user.cafe.id })).toMatchObject({ number: 2 });
  });

  test.each([
    [{}, 'placeId: is required'],
    [{ venue: { name: 'Kiosk' }, lat: 1 }, 'lon: is required'],
    [{ venue: {}, lat: 1, lon: 1 }, 'venue: must hold'],
    [{ venue: { name: 'Kiosk' }, lat: 1, lon: 1, arrivedAt: iso(START) }, 'arrivedAt: does not go'],
  ])('says what is wrong with %j', async (body, words) => {
    await expect((await person()).call('POST', 'checkins', body)).rejects.toThrow(words);
  });
});

describe('a venue visit', () => {
  test('corrected to another venue or a place still ends with its stay', async () => {
    for (const toPlace of [false, true]) {
      const user = await checkedIn();
      const { id } = await addPlace(user, east(300));
      await user.call('PATCH', `checkins/${user.visit.id}`, toPlace ? { placeId: id } : { venue: { name: 'Mine' } });
      await user.stay(0, 10).then(user.leave);
      expect(await user.visits()).toEqual([[1, 'Mine', 0, 29]]);
      expect(await user.list('stays')).toEqual([]);
    }
  });

  test('made of a place’s check-in ends on leaving the place', async () => {
    const user = await person();
    await addPlace(user);
    await user.stay(0, 10);
    const [{ id }] = await user.list('checkins');
    await user.call('PATCH', `checkins/${id}`, { venue: { id: user.bakery.id } });
    await user.stay(0, 20).then(user.leave);
    expect([await user.visits(), await user.list('stays')]).toEqual([[[1, 'Bakery', 0, 29]], []]);
  });

  test('is found by its venue and its note, which can be removed without marking it corrected', async () => {
    const user = await checkedIn();
    for (const query of ['search=cafe', 'search=FLAT', `placeId=${user.cafe.id}`])
      expect(await user.list(`checkins?${query}`), query).toHaveLength(1);
    expect(await user.call('GET', 'visits/export?format=csv')).toContain('1,Corner Café,');
    const changed = await user.call('PATCH', `checkins/${user.visit.id}`, { note: '' });
    expect(changed).toMatchObject({ note: null, corrected: false });
    expect(await user.list('checkins?search=flat')).toEqual([]);
  });

  test('that is deleted does not come back as a stay', async () => {
    const user = await checkedIn();
    await user.call('DELETE', `checkins/${user.visit.id}`);
    await user.stay(0, 60).then(user.leave);
    expect([await user.visits(), await user.list('stays')]).toEqual([[], []]);
  });
});
