import { addPeople } from '@sojourn/applications';
import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { deliveries, markRestored, planDeliveries } from '@sojourn/delivery';
import { personId, requirePerson } from '@sojourn/groups';
import { visits } from '@sojourn/journal';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DeliveryDispatcher } from '../../services/injector/src/dispatcher.ts';
import { useTellingWorld } from '../groups/telling-world.ts';
import { describeBackends } from '../support/backends.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const SHOP = { externalId: 'shop-1', tags: ['cafe'], metadata: { floor: 2 } };

function useApplication(create = undefined) {
  const { world, household, receiver } = useTellingWorld(create);

  /** A household whose group also has a shop at 20 km east, and a key. */
  async function application() {
    const made = await household();
    const { parent, group, groupId } = made;
    await parent.call('PUT', `${group}/places`, { items: [{ ...SHOP, name: 'Shop', ...east(20_000), dwell: 0 }] });
    const { key } = await parent.call('POST', `${group}/keys`, { name: 'Server' });
    const headers = { authorization: `Bearer ${key}` };
    const request = (path, method = 'GET', payload = undefined) =>
      world.app.inject({ method, url: `/api/v1/${group}/${path}`, headers, payload });
    async function customer(name) {
      await addPeople(world.platform, groupId, [name]);
      const { report } = world.phoneOf(personId(groupId, name));
      return { arrive: () => report(20_000, 3), leave: () => report(21_000, 8, 10) };
    }
    const sent = () => receiver().requests.filter(({ event }) => event.data.groupId === groupId);
    return { ...made, request, get: async (path) => (await request(path)).json(), customer, sent };
  }
  return { world, receiver, application };
}

describeBackends('an application’s events', (backend) => {
  const { application } = useApplication(() => backend.create());

  test('reach the webhook, the feed and the lists, under the application’s own ids', async () => {
    const { get, customer, tell, sent } = await application();
    const [ann, bob] = [await customer('ann'), await customer('bob')];
    await ann.arrive();
    await ann.leave();
    await bob.arrive();
    await tell();
    const own = sent().filter(({ event }) => event.data.person === 'ann');
    expect(own.map(({ event }) => event.type)).toEqual(['checkin.created', 'checkin.ended']);
    expect(own[1].event.data).toMatchObject({ number: 1, place: SHOP, leftAt: expect.any(String) });
    expect(own[1].event.data).not.toHaveProperty('userId');

    const first = await get('events?limit=2');
    const second = await get(`events?cursor=${first.next}`);
    const bodies = sent().map(({ id, event }) => ({ id, ...event }));
    expect(first.items).toEqual(bodies.filter(({ data }) => data.person === 'ann'));
    expect(second).toMatchObject({ items: bodies.filter(({ data }) => data.person === 'bob'), next: null });
    expect((await get('events?latest=true&limit=2')).items).toEqual([first.items[1], ...second.items]);
    expect((await get('visitors?externalId=shop-1')).items).toMatchObject([{ person: 'bob', stale: false }]);
    expect((await get('checkins?person=ann')).items).toMatchObject([{ person: 'ann', userId: null, place: SHOP }]);

    const idle = await get(`events?cursor=${second.cursor}`);
    expect(idle.items).toEqual([]);
    await bob.leave();
    await tell();
    expect((await get(`events?cursor=${idle.cursor}`)).items).toMatchObject([{ type: 'checkin.ended' }]);
    expect((await get('visitors?externalId=shop-1')).items).toEqual([]);
  });
});

describe('an application', () => {
  const { world, receiver, application } = useApplication();

  function answerWith(statusFor) {
    receiver().statusFor = statusFor;
    onTestFinished(() => {
      receiver().statusFor = () => 204;
    });
  }

  test('hears of a moved departure once, after the departure, and of a place that has gone', async () => {
    const { groupId, request, get, customer, tell, sent } = await application();
    const ann = await customer('ann');
    await ann.arrive();
    await ann.leave();
    await tell();
    const [{ place }] = (await get('checkins')).items;
    expect((await request(`places/${place.id}`, 'DELETE')).statusCode).toBe(204);
    const person = await requirePerson(world.platform.store, groupId, 'ann');
    const [visit] = await world.platform.store.all(visits, person.id);
    const moved = { ...visit, leftAt: visit.leftAt - MINUTE };
    for (const told of [visit, moved, moved]) await planDeliveries(world.platform, person, told, 'departure');
    await tell();
    const leftAt = new Date(moved.leftAt).toISOString();
    expect(sent().map(({ event }) => event.type)).toEqual(['checkin.created', 'checkin.ended', 'checkin.updated']);
    expect(sent()[2].event.data).toMatchObject({ leftAt, place: SHOP });
    expect((await get('checkins')).items).toMatchObject([{ leftAt }]);
  });

  test('keeps its people from members and calendars, and members’ past from a new key', async () => {
    const { parent, child, group, request, get, customer, tell, arrive } = await application();
    await parent.call('POST', `${group}/destinations`, { kind: 'icalendar' });
    expect((await request('destinations', 'POST', { kind: 'icalendar' })).statusCode).toBe(403);
    await (await customer('ann')).arrive();
    await tell();
    expect(await parent.list(`${group}/deliveries`)).toMatchObject([
      { person: 'ann', destination: { kind: 'webhook' } },
    ]);
    for (const path of ['checkins', 'checkins?person=ann', 'presence', 'told']) {
      expect(await child.list(`${group}/${path}`), path).toEqual([]);
    }

    await arrive();
    await tell();
    expect((await get('events')).items).toHaveLength(2);
    expect(await parent.list(`${group}/checkins?members=true`)).toMatchObject([{ userId: child.id }]);
    world.now += MINUTE;
    const { key } = await parent.call('POST', `${group}/keys`, { name: 'Later' });
    for (const path of ['events', 'checkins', 'deliveries']) {
      const reply = await world.app.inject({
        url: `/api/v1/${group}/${path}`,
        headers: { authorization: `Bearer ${key}` },
      });
      expect(
        reply.json().items.map((item) => (item.data ?? item).person),
        path,
      ).toEqual(['ann']);
    }
  });

  test('is sent nothing more of a deleted person', async () => {
    const { request, get, customer, publish, tell, sent } = await application();
    const ann = await customer('ann');
    await ann.arrive();
    await publish();
    await ann.leave();
    await request('people/ann', 'DELETE');
    await tell();
    expect(sent()).toEqual([]);
    for (const path of ['events', 'checkins', 'deliveries']) expect((await get(path)).items, path).toEqual([]);
  });

  test('sees what is failing, and a departure waits for its arrival’s retry', async () => {
    const { request, get, hook, customer, tell, send, sent } = await application();
    const ann = await customer('ann');
    await ann.arrive();
    await ann.leave();
    answerWith(() => 500);
    await tell();
    for (let tries = 0; tries < 6; tries++) {
      world.now += HOUR;
      await send();
    }
    const [failing] = (await get('deliveries?failing=true')).items;
    expect(failing).toMatchObject({ person: 'ann', event: 'arrival' });
    expect((await get('deliveries')).items.map(({ nextAttemptAt }) => nextAttemptAt)).toEqual(
      Array(2).fill(failing.nextAttemptAt),
    );

    answerWith(() => 204);
    await request(`destinations/${hook.id}/retry`, 'POST');
    await send();
    expect(
      sent()
        .slice(7)
        .map(({ event }) => event.type),
    ).toEqual(['checkin.created', 'checkin.ended']);
    expect((await get('deliveries?failing=true')).items).toEqual([]);
  });

  test('whose receiver hangs on a backlog costs no writes, and delays no other', async () => {
    const [slow, other] = [await application(), await application()];
    for (const { customer, publish } of [slow, other]) await (await customer('ann')).arrive().then(publish);
    const { store } = world.platform;
    const [{ value }] = await store.list(deliveries, slow.groupId);
    const copies = Array.from({ length: 1500 }, (_, i) => ({ ...value, id: `copy-${i}`, dueAt: value.dueAt - DAY }));
    await Promise.all(copies.map((copy) => store.put(deliveries, slow.groupId, copy.id, copy)));
    let release;
    const released = new Promise((done) => {
      release = () => done(204);
    });
    answerWith(({ event }) => (event.data.groupId === slow.groupId ? released : 204));
    const dispatcher = new DeliveryDispatcher(world.platform);
    onTestFinished(() => Promise.all([dispatcher.stop(), release()]));
    await until('both to be tried', () =>
      dispatcher.sweep().then(() => other.sent().length === 1 && slow.sent().length === 16),
    );
    expect(await store.count(deliveries, slow.groupId, { dueAt: { lte: value.dueAt }, reason: null })).toBe(1501 - 16);
  });

  test('is told when its cursor is wrong, too old, or from before a restore', async () => {
    const { request, get, customer, tell } = await application();
    const status = async (cursor) => (await request(`events?cursor=${cursor}`)).statusCode;
    const { cursor: start } = await get('events');
    await (await customer('ann')).arrive();
    await tell();
    const { cursor: end } = await get('events');
    const { cursor: foreign } = await (await application()).get('events');
    expect([await status('nonsense'), await status(foreign), await status(start)]).toEqual([400, 410, 200]);
    world.now += 91 * DAY;
    expect([await status(start), await status(end)]).toEqual([410, 200]);
    await markRestored(world.platform.store, 1);
    expect(await status(end)).toBe(410);
  });
});
