import { randomUUID } from 'node:crypto';
import { createUser } from '@sojourn/accounts';
import {
  addNewPlaces,
  addPlaces,
  checkInByHand,
  editPlaces,
  finishDueTakeovers,
  makePlaceOfVenue,
  takeovers,
} from '@sojourn/checkins';
import { offsetPosition } from '@sojourn/core/geo';
import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { deliveries, destinations } from '@sojourn/delivery';
import { turnStayIntoVisit, venueSummary, visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { buildPlace } from '@sojourn/places/build-place';
import { UnavailableError } from '@sojourn/runtime/errors';
import { sortableTime } from '@sojourn/store';
import { packFix, retained, stays, storedTrack } from '@sojourn/tracking';
import { keepVenue, ownVenues } from '@sojourn/venues';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { startProcessor } from '../../services/processor/test/support.ts';
import { describeBackends } from '../support/backends.ts';
import { east } from '../support/phone.ts';

const NOW = Date.now();

describeBackends('a place taking over its past', (backend) => {
  let storage;
  let platform;
  let store;

  beforeAll(async () => {
    storage = await backend.create();
    platform = await openPlatform({ ...storage.env, SOJOURN_PARTITIONS: '1', SOJOURN_LOG_LEVEL: 'silent' });
    store = platform.store;
  });
  afterEach(() => vi.restoreAllMocks());
  afterAll(async () => {
    await platform?.close();
    await storage?.dispose();
  });

  const startOf = (n) => NOW - 12 * DAY + n * HOUR;
  /** With a stay of half an hour at each spot, an hour apart. */
  async function userWithStays(...spots) {
    const user = await createUser(platform, { email: `${randomUUID()}@example.org` });
    await store.transaction(async (transaction) => {
      for (const [n, spot] of spots.entries()) {
        const stay = { from: startOf(n), to: startOf(n) + 30 * MINUTE, ...retained(NOW, 14), ...spot };
        await transaction.put(stays, user.id, sortableTime(stay.from), stay);
      }
    });
    return user;
  }
  const place = (name, fields) => buildPlace(name, { name, ...fields });
  const visitsOf = (user) => store.values(visits, user.id, { orderBy: 'arrivedAt' });
  const visited = async (user) => (await visitsOf(user)).map((visit) => visit.place.name);

  test('its stays become visits with no number or delivery, and an imported one keeps its import', async () => {
    const user = await userWithStays(east(0), { ...east(40), importId: 'file' }, east(60), {
      ...east(0),
      expiresAt: 1,
    });
    await store.put(destinations, user.id, 'hook', { id: 'hook', kind: 'webhook', enabled: true, sendsCheckins: true });
    await addPlaces(platform, user, [place('Cafe', { ...east(0), radius: 50 })]);
    const common = { status: 'checked-in', number: null, logOnly: true, place: { id: 'Cafe' } };
    expect(await visitsOf(user)).toMatchObject([
      { ...common, origin: 'detected', arrivedAt: startOf(0), leftAt: startOf(0) + 30 * MINUTE },
      { ...common, origin: 'imported', importId: 'file' },
    ]);
    expect(await store.all(stays, user.id)).toMatchObject([east(60), { expiresAt: 1 }]);
    expect([await store.count(deliveries, user.id), (await storedTrack(store, user.id)).lastNumber]).toEqual([0, 0]);

    await editPlaces(platform, user.id, ['Cafe'], (cafe) => ({ ...cafe, radius: 70 }));
    expect(await visited(user)).toEqual(['Cafe', 'Cafe', 'Cafe']);
    expect(await store.count(takeovers, user.id)).toBe(0);
  });

  test('the smallest place wins, and none takes a stay in or beside a private one', async () => {
    const user = await userWithStays(east(0), east(300), east(600), east(700));
    await addNewPlaces(platform, user, [
      place('Campus', { ...east(0), radius: 1000 }),
      place('Library', { ...east(0), radius: 40 }),
      place('Room', { ...east(600), radius: 30, mode: 'private' }),
    ]);
    expect(await visited(user)).toEqual(['Library', 'Campus']);
    await editPlaces(platform, user.id, ['Room'], (room) => ({ ...room, mode: 'log' }));
    expect(await visited(user)).toEqual(['Library', 'Campus', 'Room']);
  });

  test.each([
    ['across the antimeridian', { lat: -16.8, lon: 179.9999 }],
    ['far north', { lat: 78.2, lon: 15.6 }],
  ])('it finds the stays all round its edge %s', async (_, centre) => {
    const edge = [-1, 1].flatMap((way) => [offsetPosition(centre, way * 990, 0), offsetPosition(centre, 0, way * 990)]);
    const user = await userWithStays(...edge, offsetPosition(centre, 900, 900));
    await addPlaces(platform, user, [place('Island', { ...centre, radius: 1000 })]);
    expect(await visitsOf(user)).toHaveLength(4);
  });

  test('a stay that a check-in by hand already stands for is not doubled', async () => {
    const user = await userWithStays(east(60));
    const cafe = place('Cafe', { ...east(0), radius: 50 });
    await addPlaces(platform, user, [cafe]);
    await checkInByHand(platform, user, cafe, { arrivedAt: startOf(0) + MINUTE });
    await editPlaces(platform, user.id, ['Cafe'], () => ({ ...cafe, radius: 70 }));
    expect(await visitsOf(user)).toMatchObject([{ origin: 'manual' }]);
    expect(await store.count(stays, user.id)).toBe(0);
  });

  test('maintenance finishes what a failure cut short, and two at once double nothing', async () => {
    const user = await userWithStays(...Array(150).fill(east(0)));
    vi.spyOn(store, 'pages').mockImplementationOnce(() => {
      throw new UnavailableError('Down.');
    });
    await addPlaces(platform, user, [place('Cafe', east(0))]);
    expect(await visitsOf(user)).toEqual([]);
    await Promise.all([1, 2].map(() => finishDueTakeovers(platform, Date.now() + HOUR)));
    const counts = [visits, stays, takeovers].map((table) => store.count(table, user.id));
    expect(await Promise.all(counts)).toEqual([150, 0, 0]);
  });

  test('the stay under way still checks in, and its earlier part joins that visit once it has ended', async () => {
    const user = await userWithStays();
    const processor = startProcessor(platform);
    const report = (metres, from, to) =>
      processor.handle(
        Array.from({ length: to - from }, (_, n) => {
          const time = NOW + (from + n) * MINUTE;
          return [user.id, packFix({ ...east(metres), accuracy: 10, device: 'phone', time, received: time })];
        }),
      );
    const at = (minutes) => ({ ...platform, clock: { now: () => NOW + minutes * MINUTE } });
    await report(0, -90, -60);
    await addPlaces(at(-61), user, [place('Cafe', east(0))]);
    await report(0, -60, -40);
    await finishDueTakeovers(at(-41), NOW + DAY);
    expect(await visitsOf(user)).toMatchObject([{ number: 1, arrivedAt: NOW - 60 * MINUTE }]);

    await report(3000, -30, -27);
    await report(9000, -20, -19);
    await finishDueTakeovers(at(-19), NOW + DAY);
    expect(await visitsOf(user)).toMatchObject([{ number: 1, arrivedAt: NOW - 90 * MINUTE }]);
    expect([await store.count(stays, user.id), await store.count(takeovers, user.id)]).toEqual([0, 0]);
  });

  test('a place made of a venue takes its visits, its other stays and its Swarm venue, once', async () => {
    const user = await userWithStays(east(0), east(10));
    const venue = await keepVenue(store, user.id, { key: 'swarm/4b', name: 'Bar', swarmId: '4b', ...east(0) });
    const named = await store.transaction((transaction) =>
      turnStayIntoVisit(transaction, user.id, sortableTime(startOf(0)), venueSummary(venue), NOW),
    );
    await store.put(visits, user.id, named.id, { ...named, note: 'Quiz night' });
    for (const kind of ['swarm', 'facebook-page'])
      await store.put(destinations, user.id, kind, { id: kind, kind, venues: {}, optedInPlaces: [] });

    const make = () => makePlaceOfVenue(platform, user.id, venue.id, ({ name, lat, lon }) => place(name, { lat, lon }));
    await make();
    const after = await visitsOf(user);
    expect(after).toMatchObject([{ id: named.id, note: 'Quiz night' }, {}]);
    expect(after.map(({ place }) => [place.id, place.kind])).toEqual(Array(2).fill(['Bar', undefined]));
    expect(
      (await store.all(destinations, user.id)).map(({ venues, optedInPlaces }) => [venues, optedInPlaces]),
    ).toEqual([
      [{}, []],
      [{ Bar: { id: '4b', name: 'Bar' } }, []],
    ]);
    expect(await store.count(ownVenues, user.id)).toBe(0);
    await expect(make()).rejects.toThrow('no such venue');
  });
});
