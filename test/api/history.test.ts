import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, keptFixes, outing } from '../support/phone.ts';

const { person } = useSojourn();
const NEXT_DOOR = [
  [42, 106],
  [10, 1000, 10],
];
const range = (from, to) => `from=${iso(from)}&to=${iso(to)}`;

test('a near miss carries the change with which the back-test catches the stay', async () => {
  const user = await person({});
  const [place] = user.places;
  await user.walk(outing(NEXT_DOOR));
  const [miss] = await user.awaitList('near-misses', 1);
  expect(miss).toMatchObject({
    reason: 'outside',
    applied: false,
    sentence: expect.stringMatching(/4\d min.*3\d m outside/),
  });

  const result = await user.post('back-tests', { placeId: place.id, place: miss.change });
  expect(result).toMatchObject({ gained: [{ place: { name: 'Cafe' } }], lost: [], fixes: 52 });
  expect((await user.post(`near-misses/${miss.id}/apply`)).radius).toBe(miss.change.radius);
  expect(await user.list('near-misses')).toMatchObject([{ applied: true }]);
  expect(await user.list('checkins')).toEqual([]);

  const { sentences } = await user.get(`places/${place.id}/why-not?${range(Date.now() - 2 * HOUR, Date.now())}`);
  expect(sentences.at(-1)).toMatch(/changed afterwards/);
});

test('a near miss offers no change once its place has moved away', async () => {
  const user = await person({});
  await user.walk(outing(NEXT_DOOR));
  const [miss] = await user.awaitList('near-misses', 1);
  await user.patch(`places/${user.places[0].id}`, east(5000));
  expect(await user.list('near-misses')).toMatchObject([
    { change: null, applied: false, sentence: expect.stringMatching(/outside\. No change/) },
  ]);
  expect((await user.request('POST', `near-misses/${miss.id}/apply`)).status).toBe(409);
});

test('an old near miss never narrows a place that has grown since', async () => {
  const user = await person({});
  await user.walk(outing(NEXT_DOOR));
  const [miss] = await user.awaitList('near-misses', 1);
  await user.patch(`places/${user.places[0].id}`, { radius: 500 });
  expect((await user.post(`near-misses/${miss.id}/apply`)).radius).toBe(500);
});

test('"why not?" says so when no fixes arrived', async () => {
  const user = await person({});
  const { sentences } = await user.get(`places/${user.places[0].id}/why-not?${range(Date.now() - DAY, Date.now())}`);
  expect(sentences[0]).toMatch(/No fixes arrived/);
});

test('an undone check-in starts no cooldown in "why not?", and is in neither count of a back-test', async () => {
  const user = await person({ cooldown: 6 * 3600 });
  const [place] = user.places;
  const visit = [
    [10, 0],
    [10, 1000, 10],
  ];
  await user.walk(outing(visit, Date.now() - 4 * HOUR));
  const [first] = await user.awaitList('checkins', 1);
  await user.delete(`checkins/${first.id}`);
  await user.walk(outing(visit, Date.now() - HOUR));
  await user.awaitList('checkins', 1);

  const answer = await user.get(`places/${place.id}/why-not?${range(Date.now() - DAY, Date.now())}`);
  expect(answer.nearMisses).toEqual([]);
  expect(answer.sentences.slice(-3).join(' ')).toMatch(/but you deleted.*and checks in.*is check-in 2\.$/);
  expect(await user.post('back-tests', { placeId: place.id, place: { mode: 'log' } })).toMatchObject({
    happened: { checkins: 1, questions: 0, logged: 0 },
    wouldHave: { checkins: 0, questions: 0, logged: 1 },
    lost: [{ place: { id: place.id } }],
  });
});

test('a spot that is often stayed at is suggested until it is dismissed', async () => {
  const user = await person();
  const visit = [
    [15, 0],
    [8, 1000, 10],
  ];
  for (const hoursAgo of [9, 6, 3]) await user.walk(outing(visit, Date.now() - hoursAgo * HOUR));
  const [{ lat, lon, stays, name }] = await user.awaitList('suggestions', 1);
  expect([stays, lon]).toEqual([3, expect.closeTo(east(0).lon, 4)]);
  expect(name).toBeNull();
  await user.post('checkins', { venue: { name: 'Bakery' }, lat, lon });
  expect(await user.list('suggestions')).toMatchObject([{ name: 'Bakery', credit: null }]);
  await user.post('suggestions/dismiss', { lat, lon });
  expect(await user.list('suggestions')).toEqual([]);
});

test('an erased range is gone, and the phone sending it again brings nothing back', async () => {
  const user = await person({}, { name: 'Gym', ...east(5000) });
  const day = outing(
    [
      [40, 0],
      [5, 1000, 10],
      [40, 5000],
    ],
    Date.now() - 2 * MINUTE,
  );
  await user.walk(day);
  await user.awaitList('checkins', 2);
  const erased = await user.post('history/erase', { from: iso(day[0].time), to: iso(day[42].time) });
  expect(erased.visitsDeleted).toBe(1);

  await user.walk([...day, { ...east(5000), time: Date.now() }]);
  expect((await keptFixes(user))[0].time).toBe(iso(day[42].time));
  expect(await user.list('visits')).toMatchObject([{ number: 2, place: { name: 'Gym' } }]);
});

test('shortening history removes what is older, and keeping none still checks in', async () => {
  const user = await person({}, { name: 'Gym', ...east(9000) });
  await user.walk(outing(NEXT_DOOR, Date.now() - 2 * DAY));
  await user.walk(outing([[3, 20_000]], Date.now() - HOUR));
  await user.awaitList('near-misses', 1);
  expect((await user.put('history/settings', { days: 1 })).note).toMatch(/stay out of the operator’s replay log/);
  await user.put('history/settings', { days: 14 });
  expect([(await keptFixes(user)).length, await user.list('near-misses')]).toEqual([3, []]);

  await user.put('history/settings', { days: 0 });
  await user.walk(outing([[10, 9000]]));
  await user.awaitList('checkins', 1);
  await user.put('history/settings', { days: 14 });
  expect(await keptFixes(user)).toEqual([]);
});

test('a place made private hides what had been kept there', async () => {
  const user = await person({});
  await user.walk(
    outing([
      [10, 0],
      [2, 1000, 10],
    ]),
  );
  await user.patch(`places/${user.places[0].id}`, { mode: 'private' });
  expect(await keptFixes(user)).toHaveLength(2);
});

test('nights name the places that cover them', async () => {
  const user = await person({ name: 'Home' });
  const midnight = Math.floor(Date.now() / DAY) * DAY - DAY;
  await user.walk([-3, 8].map((hour) => ({ ...east(0), time: midnight + hour * HOUR })));
  expect(await user.list('history/nights')).toMatchObject([{ placeIds: [user.places[0].id] }]);
});
