import { changeUser } from '@sojourn/accounts';
import { DAY, HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import { deliveries, groupsWithPendingEvents, publishGroupEvents } from '@sojourn/delivery';
import { groupCheckIns, groupEvents } from '@sojourn/groups';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startPublisher } from '../../services/injector/src/publisher.ts';
import { describeBackends } from '../support/backends.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { useTellingWorld } from './telling-world.ts';

const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

describeBackends('the publisher', (backend) => {
  const { world, household } = useTellingWorld(() => backend.create());
  const published = (groupId) => world.platform.store.values(groupEvents, groupId, { orderBy: 'sequence' });

  test('racing publishers leave no gap or repeat, in the order in which things happened', async () => {
    const { groupId, arrive, leave, report, publish } = await household();
    const checkIns = [];
    for (const _ of upTo(6)) {
      checkIns.push(await arrive());
      await leave(checkIns.at(-1));
    }
    expect(await groupsWithPendingEvents(world.platform.store)).toContain(groupId);
    await Promise.all([publish(), publish(), publish()]);
    await report({ type: 'arrival', checkIn: checkIns[0] });
    await publish();
    const events = await published(groupId);
    expect(events.map(({ sequence }) => sequence)).toEqual(upTo(12));
    expect(events.map(({ news }) => `${news.type} ${news.checkIn.id}`)).toEqual(
      checkIns.flatMap(({ id }) => [`arrival ${id}`, `departure ${id}`]),
    );
    const listed = await world.platform.store.values(groupCheckIns, groupId, { orderBy: 'number' });
    expect(listed.map(({ id, number }) => [id, number])).toEqual(checkIns.map(({ id }, i) => [id, i + 1]));
    expect(await world.platform.store.count(deliveries, groupId)).toBe(12);
    expect(await groupsWithPendingEvents(world.platform.store)).not.toContain(groupId);
  });

  test('a publisher that read the membership before it ended adds nothing after the clean-up', async () => {
    const { groupId, group, child, arrive, follow, parent } = await household();
    await follow();
    await arrive();
    const { store } = world.platform;
    let leaving: Promise<unknown> | undefined;
    const slow = Object.create(store, {
      transaction: {
        value: (work) =>
          store.transaction(async (transaction) => {
            const result = await work(transaction);
            leaving ??= child.call('DELETE', `${group}/members/${child.id}`);
            await leaving;
            return result;
          }),
      },
    });
    await publishGroupEvents(Object.create(world.platform, { store: { value: slow } }), groupId);
    const counts = [groupEvents, groupCheckIns, deliveries].map((table) => store.count(table, groupId));
    expect(await Promise.all([...counts, store.count(deliveries, parent.id)])).toEqual([0, 0, 0, 0]);
  });
});

describe('telling', () => {
  const { world, household, addHook, receiver } = useTellingWorld();

  test('a visit goes from fixes to the webhook, under the group’s own id and number', async () => {
    const { child, group, groupId, parent, hook, tell } = await household();
    await child.call('POST', 'places', { name: 'Clinic', ...east(600), dwell: 0 });
    await child.report(600, 3);
    await child.report(0, 12);
    await tell();
    await child.driveOff();
    await tell();
    const [listed] = await parent.list(`${group}/checkins`);
    const [own] = await child.list('checkins');
    expect([own.number, own.place.name]).toEqual([2, 'School']);
    const data = { id: listed.id, number: 1, userId: child.id, name: 'Child', groupId };
    expect(hook.events()).toMatchObject([
      { type: 'checkin.created', data: { ...data, leftAt: null } },
      { type: 'checkin.ended', data: { ...data, leftAt: listed.leftAt } },
    ]);
    for (const hidden of [own.id, 'phone', 'Clinic'])
      expect(JSON.stringify([hook.events(), listed])).not.toContain(hidden);

    await child.call('DELETE', `checkins/${own.id}`);
    for (const path of ['checkins', 'deliveries']) expect(await parent.list(`${group}/${path}`)).toEqual([]);
  });

  test('a departure that a slower clock dated still follows its arrival', async () => {
    const { arrive, report, hook, tell, send } = await household();
    const checkIn = await arrive();
    world.now -= MINUTE;
    await report({ type: 'departure', checkIn: { ...checkIn, leftAt: checkIn.arrivedAt } });
    world.now += MINUTE;
    await tell();
    world.now += SECOND;
    await send();
    expect(hook.types()).toEqual(['checkin.created', 'checkin.ended']);
  });

  test('a backlog of several commits is numbered whole, while a broken group waits', async () => {
    const [broken, busy] = [await household(), await household()];
    const { store } = world.platform;
    const damaged = { id: 'damaged', groupId: broken.groupId, userId: broken.child.id, reportedAt: 0, sequence: null };
    await store.put(groupEvents, broken.groupId, 'damaged', { ...damaged, news: { type: 'missed', by: 0 } });
    onTestFinished(() => store.remove(groupEvents, broken.groupId, 'damaged'));
    await Promise.all(upTo(450).map(() => busy.arrive()));
    const publisher = startPublisher(world.platform);
    onTestFinished(() => publisher.stop());
    await until('the backlog to go', async () => (await store.count(groupCheckIns, busy.groupId)) === 450);
    const listed = await store.values(groupCheckIns, busy.groupId, { orderBy: 'arrivedAt' });
    expect(listed.map(({ number }) => number)).toEqual(upTo(450));
    expect(await groupsWithPendingEvents(store)).toContain(broken.groupId);
  });

  const WITHDRAWALS = {
    'stops sharing': ({ child, group }) => child.call('PUT', `${group}/sharing`, { places: [] }),
    leaves: ({ child, group }) => child.call('DELETE', `${group}/members/${child.id}`),
    'makes the spot private': ({ child }) => child.call('POST', 'places', { name: 'P', ...east(0), mode: 'private' }),
    'is suspended': ({ child }) => changeUser(world.platform.store, child.id, (user) => ({ ...user, suspended: true })),
    async 'agrees anew'({ child, group, school }) {
      await child.call('PUT', `${group}/sharing`, { places: [] });
      world.now++;
      await child.call('PUT', `${group}/sharing`, { places: [school.id] });
    },
  };

  describe.each(Object.entries(WITHDRAWALS))('when the member %s', (_, withdraw) => {
    test.each(['publishing', 'sending'])('just before %s, nobody hears, and no delivery shows why', async (step) => {
      const family = await household();
      const { parent, group, hook } = family;
      const channel = await family.follow();
      await family.arrive();
      if (step === 'sending') await family.publish();
      await withdraw(family);
      await family.tell();
      expect([hook.events(), channel.events()]).toEqual([[], []]);
      expect([await parent.list(`${group}/deliveries`), await parent.list('deliveries')]).toEqual([[], []]);
      if (step === 'publishing') expect(await parent.list(`${group}/checkins`)).toEqual([]);
    });
  });

  test('a private place holds back no alarm, and silence is told only while that is agreed', async () => {
    const { child, group, school, hook, miss, publish, send, tell } = await household();
    const share = (sharesSilence) => child.call('PUT', `${group}/sharing`, { places: [school.id], sharesSilence });
    await child.call('POST', 'places', { name: 'P', ...east(0), mode: 'private' });
    await share(true);
    await miss(true).then(tell);
    await miss(true).then(publish);
    await share(false).then(send);
    expect(
      hook.events().map(({ type, data }) => [type, data.userId, data.phoneSilent, /silent/.test(data.text)]),
    ).toEqual([
      ['arrival.missed', child.id, true, true],
      ['arrival.missed', child.id, undefined, false],
    ]);
  });

  test('a follower hears of a weak, late arrival hours after, and of a departure alone', async () => {
    const family = await household();
    const channel = await family.follow({ arrivals: false, departures: true });
    const checkIn = await family.arrive({ weak: true, late: true });
    await family.leave(checkIn).then(family.publish);
    world.now += 5 * HOUR;
    await family.send();
    expect(family.hook.events()[0]).toMatchObject({ type: 'checkin.created', data: { weak: true, late: true } });
    expect(channel.types()).toEqual(['followed.ended']);
  });

  test('a channel that others have come to see gets nothing that was waiting', async () => {
    const { parent, follow, arrive, publish, send } = await household();
    const channel = await follow();
    await arrive().then(publish);
    await parent.call('PATCH', `destinations/${channel.id}`, { markedSeenByOthers: true });
    await send();
    expect(channel.events()).toEqual([]);
    expect(await parent.list('deliveries')).toMatchObject([{ state: 'skipped' }]);
  });

  test('a newcomer finds nothing of the past, by any route', async () => {
    const { parent, group, arrive, leave, tell, addOwner } = await household();
    const { id: feedId, feedUrl } = await parent.call('POST', `${group}/destinations`, { kind: 'icalendar' });
    const read = (url) => world.app.inject({ url: new URL(url).pathname });
    const checkIn = await arrive();
    await tell();
    expect((await read(feedUrl)).body).toContain('SUMMARY:Child at School');
    const second = await addOwner();
    const late = await addHook(second, `${group}/destinations`);
    await leave(checkIn).then(tell);
    for (const path of ['checkins', 'presence', 'deliveries'])
      expect(await second.list(`${group}/${path}`)).toEqual([]);
    const renewed = await second.call('POST', `${group}/destinations/${feedId}/secret`);
    expect((await read(renewed.feedUrl)).body).not.toContain('Child');
    await arrive().then(tell);
    expect(late.events()).toMatchObject([{ type: 'checkin.created', data: { number: 2 } }]);
  });

  test('a newcomer finds nothing that was told before they joined, though a fast clock dated it later', async () => {
    const { parent, group, arrive, tell, addOwner } = await household();
    const { id: feedId } = await parent.call('POST', `${group}/destinations`, { kind: 'icalendar' });
    await arrive({ arrivedAt: world.now + MINUTE }).then(tell);
    const second = await addOwner();
    for (const path of ['checkins', 'presence', 'deliveries']) {
      expect(await second.list(`${group}/${path}`)).toEqual([]);
      expect(await parent.list(`${group}/${path}`)).not.toEqual([]);
    }
    const { feedUrl } = await second.call('POST', `${group}/destinations/${feedId}/secret`);
    expect((await world.app.inject({ url: new URL(feedUrl).pathname })).body).not.toContain('Child');
  });

  test.each(['in one commit', 'in two'])('an alarm that its arrival overtook is dropped, %s', async (how) => {
    const { hook, arrive, miss, publish, tell } = await household();
    await arrive();
    if (how === 'in two') await publish();
    await miss().then(tell);
    expect(hook.types()).toEqual(['checkin.created']);
    world.now += DAY;
    await miss().then(tell);
    expect(hook.types()).toEqual(['checkin.created', 'arrival.missed']);
  });

  test('presence ignores a pause, goes stale, and ends with the agreement', async () => {
    const { parent, child, group, arrive, leave, publish } = await household();
    const presence = () => parent.list(`${group}/presence`);
    await arrive().then(leave).then(publish);
    expect(await presence()).toEqual([]);
    await arrive().then(publish);
    const before = await presence();
    expect(before).toMatchObject([{ userId: child.id, name: 'Child', place: { name: 'School' }, stale: false }]);
    await child.call('PUT', 'pause', {});
    expect(await presence()).toEqual(before);
    world.now += 2 * DAY;
    expect(await presence()).toMatchObject([{ stale: true }]);
    world.now += 6 * DAY;
    expect(await presence()).toEqual([]);
    await arrive().then(publish);
    expect(await presence()).toHaveLength(1);
    await child.call('PUT', `${group}/sharing`, { places: [] });
    expect(await presence()).toEqual([]);
  });

  test('a leaver goes from the feed and from everyone’s deliveries', async () => {
    const { parent, child, group, follow, arrive, tell } = await household();
    const { feedUrl } = await parent.call('POST', `${group}/destinations`, { kind: 'icalendar' });
    const feed = async () => (await world.app.inject({ url: new URL(feedUrl).pathname })).body;
    const held = async () => [...(await parent.list(`${group}/deliveries`)), ...(await parent.list('deliveries'))];
    await follow();
    await arrive().then(tell);
    expect([await feed(), (await held()).length]).toEqual([expect.stringContaining('Child'), 3]);
    await child.call('DELETE', `${group}/members/${child.id}`);
    expect([await feed(), await held()]).toEqual([expect.not.stringContaining('Child'), []]);
  });

  test('a fault is told to the owners alone, and the delivery goes once it is mended', async () => {
    const { parent, child, group, groupId, hook, arrive, tell, send } = await household();
    const faults = async (person) => (await person.list('notices')).filter(({ kind }) => kind === 'reconnect');
    receiver().statusFor = () => 410;
    await arrive().then(tell);
    receiver().statusFor = () => 204;
    expect([await faults(parent), await faults(child)]).toMatchObject([[{ groupId, destinationId: hook.id }], []]);
    await parent.call('POST', `${group}/destinations/${hook.id}/connect`).then(send);
    expect([await faults(parent), await parent.list(`${group}/deliveries`)]).toMatchObject([[], [{ state: 'sent' }]]);
  });
});
