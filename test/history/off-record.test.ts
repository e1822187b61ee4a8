import { changeUser } from '@sojourn/accounts';
import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { withPlatform } from '@sojourn/operations';
import { describe, expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';

const shared = useSojourn();
const NOW = Math.floor(Date.now() / 1000) * 1000;
const stayAt = (metres, from, minutes = 30) =>
  outing(
    [
      [minutes, metres],
      [10, metres + 1000, 10],
    ],
    from + (minutes + 9) * MINUTE,
  );
const erase = (user, from, to) => user.post('history/erase', { from: iso(from), to: iso(to) });
const names = async (user) => (await user.list('visits')).map(({ place }) => place.name);

describe('erasures and pauses without recording', () => {
  test('are remembered exactly, however many there are', async () => {
    const user = await shared.person({});
    const visits = Array.from({ length: 40 }, (_, n) => NOW - (100 - n) * DAY);
    for (const from of visits) await erase(user, from - 5 * HOUR, from - 5 * HOUR + MINUTE);
    await erase(user, visits[0] - MINUTE, visits[0] + HOUR);
    expect(await user.list('history/off-record')).toHaveLength(41);
    expect(await user.importFixes(visits.flatMap((from) => stayAt(0, from)))).toMatchObject({ visits: 39 });
  });

  test('can be lifted one by one, and an import then brings back what was erased', async () => {
    const user = await shared.person({});
    const [first, second] = [NOW - 30 * DAY, NOW - 20 * DAY];
    const file = [first, second].flatMap((from) => stayAt(0, from));
    await user.importFixes(file);
    for (const from of [first, second, second]) await erase(user, from - HOUR, from + 10 * MINUTE);
    expect(await user.importFixes(file)).toMatchObject({ visits: 0 });
    const listed = await user.list('history/off-record');
    expect(listed).toMatchObject([second, first].map((from) => ({ kind: 'erasure', from: iso(from - HOUR) })));
    await user.delete(`history/off-record/${listed[0].id}`);
    expect((await user.request('DELETE', `history/off-record/${listed[0].id}`)).status).toBe(404);
    await user.importFixes(file);
    expect(await user.list('visits')).toMatchObject([{ arrivedAt: iso(second) }]);
  });

  test('keep what was erased out of the operator’s replay, also once lifted', async () => {
    const user = await shared.person({});
    const replayed = async () => (await shared.sojourn.run('replay', '--user', user.id, '--json')).lines().length;
    await user.walk(stayAt(0, NOW - 5 * HOUR));
    await expect.poll(replayed, { timeout: 30_000 }).toBe(40);
    await erase(user, NOW - 6 * HOUR, NOW - 3 * HOUR);
    await user.delete(`history/off-record/${(await user.list('history/off-record'))[0].id}`);
    await user.walk(stayAt(0, NOW - 2 * HOUR, 5));
    await expect.poll(replayed, { timeout: 30_000 }).toBe(15);
  });

  test('hold for a pause of years ago with hundreds since, which is still sent nowhere once lifted', async () => {
    const user = await shared.person({});
    const pauses = Array.from({ length: 600 }, (_, n) => NOW - (700 - n) * DAY).map((from) => ({
      from,
      to: from + 2 * HOUR,
      record: false,
    }));
    await withPlatform(shared.sojourn.env, ({ store }) => changeUser(store, user.id, (row) => ({ ...row, pauses })));
    await user.put('pause', { record: true });
    await user.delete('pause');
    expect(await user.importFixes(stayAt(0, pauses[0].from))).toMatchObject({ visits: 0 });
    const listed = await user.list('history/off-record');
    expect(listed).toHaveLength(600);
    await user.delete(`history/off-record/${listed[0].id}`);
    await user.walk(stayAt(0, pauses.at(-1).from));
    expect(await user.awaitList('visits', 1)).toMatchObject([{ logOnly: true, deliveries: [] }]);
  });
});

describe('a deleted visit', () => {
  const from = NOW - 6 * HOUR;
  const deleteOnly = async (user) => user.delete(`checkins/${(await user.awaitList('visits', 1))[0].id}`);
  const made = {
    'by hand': (user) => user.post('checkins', { placeId: user.places[0].id, arrivedAt: iso(from + 12 * MINUTE) }),
    'from fixes with milliseconds': (user) =>
      user.walk(stayAt(0, from).map((fix) => ({ ...fix, time: fix.time + 250 }))),
    'by another export of that day': (user) => user.importFixes(stayAt(0, from + 3 * MINUTE + 7000, 25)),
  };

  test.each(Object.keys(made))('made %s is not imported again, as a visit or as a stay', async (way) => {
    const user = await shared.person({}, { name: 'Gym', ...east(2500) });
    await made[way](user);
    await deleteOnly(user);
    await user.patch(`places/${user.places[0].id}`, { radius: 120 });
    const file = [...stayAt(0, from).slice(0, 32), ...stayAt(2500, from + 33 * MINUTE)];
    await user.importFixes(file);
    expect(await names(user)).toEqual(['Gym']);
    await user.delete(`places/${user.places[0].id}`);
    expect(await user.importFixes(file)).toMatchObject({ visits: 0, stays: 0 });
  });

  test('keeps its times, with no name or position', async () => {
    const user = await shared.person({});
    await user.importFixes(stayAt(0, from));
    await deleteOnly(user);
    expect((await user.get('me/export')).deleted_visits).toEqual([
      { id: expect.any(String), from: iso(from), to: iso(from + 29 * MINUTE) },
    ]);
  });

  test.each(['by hand', 'by another export of that day'])(
    'made %s is not checked in when the phone uploads that time',
    async (way) => {
      const user = await shared.person({}, { name: 'Gym', ...east(2500) });
      await made[way](user);
      await deleteOnly(user);
      await user.walk([...stayAt(0, from), ...stayAt(2500, from + HOUR)]);
      await expect.poll(() => names(user)).toEqual(['Gym']);
    },
  );

  test('does not take with it the longer visit that it lay inside', async () => {
    const user = await shared.person({}, { name: 'Campus', radius: 900 });
    const legs = [
      [90, 500],
      [30, 0],
      [90, 500],
      [10, 2000, 10],
    ];
    await user.importFixes(outing(legs, from).slice(90, 120));
    await deleteOnly(user);
    await user.importFixes(outing(legs, from));
    expect(await names(user)).toEqual(['Campus']);
  });
});
