import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { describe, expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const { person } = useSojourn();
const LEAVE = [10, 1000, 10];
const [CAFE, BAKERY] = [
  { radius: 30, cooldown: 0 },
  { name: 'Bakery', ...east(70), radius: 30, cooldown: 0 },
];
const DOOR = { name: 'Door', ...east(20_000), dwell: 0 };

/** Walks legs one after another, from some hours ago. */
function diary(user, hoursAgo = 5) {
  let time = Date.now() - hoursAgo * HOUR;
  const go = (...legs) => {
    time += legs.reduce((sum, [minutes]) => sum + minutes, 0) * MINUTE;
    return user.walk(outing(legs, time));
  };
  /** The check-ins, once a last one at the door shows that all before it have been stored. */
  async function checkins() {
    await go([30, 1000, 10], [2, 20_000]);
    const all = await until('the last check-in', () =>
      user.list('checkins').then((items) => items[0]?.place.name === 'Door' && items),
    );
    return all.slice(1).reverse();
  }
  return { go, checkins, now: () => time };
}

describe('a check-in that is corrected to the place next door', () => {
  test.each([
    ['the fixes follow', [[40, 70]]],
    [
      'the fixes go back and forth',
      [
        [15, 70],
        [15, 0],
        [10, 70],
      ],
    ],
    ['the old place is deleted', [[40, 70]]],
  ])('stays the only one and ends on leaving, where %s', async (way, legs) => {
    const user = await person(CAFE, BAKERY, DOOR);
    const { go, checkins } = diary(user);
    await go([8, 0]);
    const [{ id }] = await user.awaitList('checkins', 1);
    await user.patch(`checkins/${id}`, { placeId: user.places[1].id });
    if (way.includes('deleted')) await user.delete(`places/${user.places[0].id}`);
    expect((await user.get('now')).visit).toMatchObject({ place: { name: 'Bakery' }, visitId: id });
    await go(...legs);
    expect(await checkins()).toMatchObject([{ id, place: { name: 'Bakery' }, duration: 47 * 60 }]);
    await until('the last delivery', () =>
      user.delivered('checkin.created').some(({ place }) => place.name === 'Door'),
    );
    expect(user.delivered('checkin.created')).toHaveLength(2);
  });

  test('takes its cooldown along', async () => {
    const user = await person({ ...CAFE, cooldown: 86_400 }, { ...BAKERY, cooldown: 86_400 }, DOOR);
    const { go, checkins } = diary(user);
    await go([10, 0], LEAVE);
    const [{ id }] = await user.awaitList('checkins', 1);
    await user.patch(`checkins/${id}`, { placeId: user.places[1].id });
    await go([10, 7000, -10], [10, 70], LEAVE, [10, 7000, -10], [10, 0]);
    expect((await checkins()).map(({ place }) => place.name)).toEqual(['Bakery', 'Cafe']);
  });

  test('stands for the visit there, where it was made by hand', async () => {
    const user = await person(CAFE, BAKERY, DOOR);
    const { go, checkins, now } = diary(user);
    await go([2, 70]);
    const { id } = await user.post('checkins', { placeId: user.places[0].id, arrivedAt: iso(now()) });
    await user.patch(`checkins/${id}`, { placeId: user.places[1].id });
    await go([30, 70]);
    expect(await checkins()).toMatchObject([{ id, leftAt: expect.any(String) }]);
  });
});

describe('a visit that is no check-in', () => {
  const takeBack = {
    'answered with no': ['ask', (user, id) => user.post(`questions/${id}/answer`, { yes: false })],
    'deleted while asking': ['ask', (user, id) => user.delete(`checkins/${id}`)],
    deleted: ['auto', (user, id) => user.delete(`checkins/${id}`)],
  };

  async function withdrawn(way, legs) {
    const [mode, withdraw] = takeBack[way];
    const user = await person({ mode, cooldown: DAY / 1000 }, DOOR);
    const day = diary(user);
    await day.go(...legs);
    await withdraw(user, (await user.awaitList('visits', 1))[0].id);
    await user.patch(`places/${user.places[0].id}`, { mode: 'auto' });
    return { user, ...day };
  }

  test.each(Object.keys(takeBack))('starts no cooldown once %s, and is not found again', async (way) => {
    const { go, checkins, now } = await withdrawn(way, [[10, 0]]);
    await go([20, 0], LEAVE, [10, 7000, -10]);
    const returnedAt = now() + MINUTE;
    await go([10, 0]);
    const [only, ...others] = await checkins();
    expect([Date.parse(only.arrivedAt), others]).toEqual([Math.floor(returnedAt / 1000) * 1000, []]);
  });

  test.each(Object.keys(takeBack))('ends a check-in by hand that is made once it is %s', async (way) => {
    const { user, go, checkins, now } = await withdrawn(way, [[10, 0]]);
    const { id } = await user.post('checkins', { placeId: user.places[0].id, arrivedAt: iso(now()) });
    await go([20, 0]);
    expect(await checkins()).toMatchObject([{ id, leftAt: expect.any(String) }]);
  });
});
