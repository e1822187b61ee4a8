import { initialState, makeRules } from '@sojourn/core/detection';
import { buildPlace } from '@sojourn/places/build-place';
import { expect, test } from 'vitest';
import { UserCache } from './user-cache.ts';

const stateAt = (time) => ({ ...initialState(), devices: [{ id: 'phone', time, received: time + 1 }] });

function userWith(id, placeCount, track = {}) {
  const places = Array.from({ length: placeCount }, (_, n) =>
    buildPlace(`${id}${n}`, { name: 'Café', lat: n, lon: 3.1 }),
  );
  const rules = makeRules(places, [{ from: 5, to: null, record: true }], 14);
  return {
    id,
    rules,
    isSuspended: false,
    version: 7,
    track: { partition: 1, state: stateAt(9), appliedSequence: 3, ...track },
  };
}

test.each([5, 40])('a user with %i places comes back with all that a decision reads', (placeCount) => {
  const cache = new UserCache();
  const user = userWith('a', placeCount, {
    timer: { wakeAt: 2, setAt: 1 },
    keptFrom: 4,
    receivedFrom: 6,
    openSilence: { from: 8 },
    setAside: { phone: { lastAt: 1, wrongClock: true, counts: { future: 2 } } },
  });
  cache.set(user);
  expect(cache.peek('a')).toEqual(user);
});

test('a state that has moved on is used only once its fixes are in the journal', () => {
  const cache = new UserCache();
  cache.set(userWith('a', 1));
  cache.moveOn('a', stateAt(20));
  expect(cache.peek('a')).toBeUndefined();
  cache.confirm('a', 4);
  expect(cache.peek('a').track).toMatchObject({ state: stateAt(20), appliedSequence: 4 });
});

test('an evicted user’s late news reaches nobody who has their room', () => {
  const cache = new UserCache(undefined, 2000);
  const users = [...'abcdefgh'].map((id) => userWith(id, 1));
  for (const user of users) cache.set(user);
  cache.moveOn('a', stateAt(20));
  cache.confirm('a', 4);
  const kept = users.flatMap(({ id }) => cache.peek(id) ?? []);
  expect(kept.length).toBeLessThan(5);
  expect(kept).toEqual(users.slice(-Math.max(1, kept.length)));
});
