import { addPeople } from '@sojourn/applications';
import { HOUR, MINUTE } from '@sojourn/core/time';
import { publishGroupEvents } from '@sojourn/delivery';
import { groupEvents, personId } from '@sojourn/groups';
import { settleExpectations } from '@sojourn/households';
import { CollectorUptime } from '@sojourn/tracking';
import { expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { east } from '../support/phone.ts';
import { START, useGroupWorld } from './world.ts';

// The other files try each rule on SQLite. These stories take the same queries through both stores.
describeBackends('a group', (backend) => {
  const world = useGroupWorld(backend.create);

  async function tablesNaming(mark, owners) {
    const { database } = world.platform;
    const names = database.tables.map(async (table) => {
      const rows = await Promise.all(owners.map((owner) => database.list(table, owner)));
      return JSON.stringify(rows).includes(mark) ? [table.name] : [];
    });
    return (await Promise.all(names)).flat();
  }

  test('raises one alarm, tells of the arrival, and keeps nothing of a member who leaves', async () => {
    const { parent, child, group, groupId, school } = await world.family();
    const { platform } = world;
    await parent.call('POST', 'destinations', { kind: 'webhook', url: 'http://127.0.0.1/unused', sendsNotices: true });
    const schedule = { by: '09:00', days: ['wed'] };
    await parent.call('POST', `${group}/expectations`, { userId: child.id, placeId: school.id, ...schedule });

    world.now = START + HOUR + MINUTE;
    const uptime = new CollectorUptime(MINUTE, [{ upSince: 0, seenAt: world.now }]);
    const sweep = () => settleExpectations(platform, Object.assign(uptime, { refresh: async () => {} }));
    await Promise.all([sweep(), sweep()]);
    await child.report(0, 10);
    await child.driveOff();
    await publishGroupEvents(platform, groupId);
    const events = await platform.store.values(groupEvents, groupId, { orderBy: 'sequence' });
    expect(events.map(({ news }) => news.type)).toEqual(['missed', 'arrival', 'departure']);
    expect(await parent.list(`${group}/checkins`)).toMatchObject([{ number: 1, place: { name: 'School' } }]);

    const held = () => tablesNaming(child.id, [groupId, parent.id]);
    expect(await held()).toEqual(expect.arrayContaining(['group_checkins', 'group_events', 'deliveries']));
    await child.call('DELETE', `${group}/members/${child.id}`);
    expect(await held()).toEqual([]);
    expect(await parent.list(`${group}/expectations`)).toEqual([]);
    expect(await child.list('checkins')).toHaveLength(1);
  });

  test('keeps a list of places with free metadata, finds them, and applies a move to the next fix', async () => {
    const owner = await world.person('Owner');
    const { id: groupId } = await owner.call('POST', 'groups', { name: 'Shops' });
    const group = `groups/${groupId}`;
    const metadata = { 'till.count': 2, '': [null, { open: false }], price: '$5' };
    const shop = (n, metres) => ({
      externalId: `s.${n}`,
      name: `Shop ${n}`,
      ...east(metres),
      tags: [`t${n}`],
      metadata,
    });
    const put = (...items) => owner.call('PUT', `${group}/places`, { items });
    const names = async (query) => (await owner.list(`${group}/places?${query}`)).map(({ name }) => name);
    expect(await put(shop(1, 0), shop(2, 5000))).toEqual({ added: 2, replaced: 0, unchanged: 0 });
    expect([await names('tag=t2'), await names('search=s.1')]).toEqual([['Shop 2'], ['Shop 1']]);

    await addPeople(world.platform, groupId, ['customer']);
    const phone = world.phoneOf(personId(groupId, 'customer'));
    await phone.report(2000, 3);
    expect(await put(shop(1, 0), shop(2, 2000))).toEqual({ added: 0, replaced: 1, unchanged: 1 });
    await phone.report(2000, 10);
    await publishGroupEvents(world.platform, groupId);
    const checkIns = await owner.list(`${group}/checkins`);
    expect(checkIns.map(({ place }) => [place.externalId, place.metadata])).toEqual([['s.2', metadata]]);

    expect(await owner.call('POST', `${group}/places/delete-many`, { externalIds: ['s.1'] })).toEqual({ deleted: 1 });
    expect(await names('')).toEqual(['Shop 2']);
  });
});
