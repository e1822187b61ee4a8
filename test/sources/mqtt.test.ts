import { afterAll, beforeAll, expect, test } from 'vitest';
import { encrypt } from '../../packages/sources/src/push/owntracks-encryption.ts';
import { describeBackends } from '../support/backends.ts';
import { startInstallation } from '../support/installation.ts';
import { east, keptFixes, LATITUDE, outing } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { ownTracksLocation } from './apps.ts';
import { startMosquitto } from './mosquitto.ts';

const walk = (minutes) => outing([[minutes, 0, 2]]);
const timesOf = (fixes) => fixes.map(({ time }) => new Date(time).getTime());
const listening = (user, { id }) => until('a subscription', async () => (await user.get(`sources/${id}`)).listening);

async function expectKept(user, fixes) {
  await until(`${fixes.length} fixes`, async () => (await keptFixes(user)).length >= fixes.length);
  expect(timesOf(await keptFixes(user))).toEqual(timesOf(fixes));
}

describeWith(['mosquitto'], 'OwnTracks over MQTT', () => {
  describeBackends('on Mosquitto', (backend) => {
    let [sojourn, broker, users] = [];
    beforeAll(async () => {
      const processes = [['api', 'processor'], ['collector']];
      [sojourn, broker] = await Promise.all([startInstallation({ backend, processes }), startMosquitto()]);
      users = await sojourn.addUsers(6);
    });
    afterAll(() => Promise.all([sojourn?.dispose(), broker?.server.dispose()]));

    async function listenTo(user, device, connection = broker.connection) {
      const source = await user.post('sources', { name: 'Phone', device, connection });
      await listening(user, source);
      return source;
    }

    test.concurrent('lists topics with no positions, and takes only what is new on the chosen one', async () => {
      const user = users.pop();
      const [retained, other, first, entered] = walk(4);
      await broker.publish('owntracks/list/mine', [ownTracksLocation(retained)]);
      await broker.publish('owntracks/list/Mine', [encrypt(ownTracksLocation(retained), 'key')]);
      await broker.publish('owntracks/list/lamp', ['on']);
      const source = await listenTo(user, 'owntracks/list/mine');
      const found = await user.post('sources/test', broker.connection);
      expect(JSON.stringify(found)).not.toMatch(LATITUDE);
      expect(found.devices.filter(({ id }) => id.startsWith('owntracks/list/'))).toMatchObject([
        { id: 'owntracks/list/mine', lastSeenAt: new Date(retained.time).toISOString(), sourceId: source.id },
        { id: 'owntracks/list/Mine', lastSeenAt: null, needsKey: true, sourceId: null },
      ]);
      for (const topic of ['Mine', 'mine/cmd'])
        await broker.publish(`owntracks/list/${topic}`, [ownTracksLocation(other)]);
      await broker.publish('owntracks/list/mine', [ownTracksLocation(first)], { qos: 0 });
      const transition = { ...ownTracksLocation(entered), _type: 'transition', event: 'enter' };
      await broker.publish('owntracks/list/mine/event', [transition]);
      await expectKept(user, [first, entered]);
    });

    test.concurrent('refuses wildcards, wrong addresses and a second source for a topic', async () => {
      const user = users.pop();
      const add = (device, more) =>
        user.request('POST', 'sources', {
          name: 'Phone',
          device,
          enabled: false,
          connection: { ...broker.connection, ...more },
        });
      for (const topic of ['owntracks/+/+', 'owntracks/#', '$share/all/owntracks/a/b'])
        expect(await add(topic)).toMatchObject({ status: 400, body: { field: 'device' } });
      for (const url of [
        'broker:1883',
        'mqtt://',
        broker.server.url.replace('mqtt', 'http'),
        broker.server.url.replace('//', '//me:pw@'),
      ])
        expect(await add('a/b', { url })).toMatchObject({ status: 400, body: { field: 'connection.url' } });
      expect((await add('a/b')).status).toBe(201);
      expect((await add('a/b', { url: `${broker.server.url}/` })).status).toBe(409);
      const { problem } = await user.post('sources/test', {
        ...broker.connection,
        url: broker.server.url.replace('mqtt', 'mqtts'),
      });
      expect(problem).toMatch(/TLS/);
    });

    test.concurrent('counts bad messages and goes on', async ({ expect }) => {
      const user = users.pop();
      const { id } = await listenTo(user, 'bad/phone');
      const fixes = walk(1);
      const bad = [
        '{"_type":"loca',
        'x'.repeat(1_100_000),
        'x'.repeat(4_300_000),
        { _type: 'lwt' },
        { _type: 'location' },
      ];
      await broker.publish('bad/phone', [...bad, ...fixes.map(ownTracksLocation)]);
      await expectKept(user, fixes);
      await expect
        .poll(async () => (await user.get(`sources/${id}`)).refusals.map(({ reason }) => reason).sort())
        .toEqual(['no-position', 'not-a-fix', 'too-large', 'unreadable']);
    });

    test.concurrent('keeps encrypted messages until it is given their key, over a WebSocket', async ({ expect }) => {
      const user = users.pop();
      const connection = { ...broker.connection, url: broker.webSocketUrl };
      const { id } = await listenTo(user, 'sealed/phone', connection);
      const fixes = walk(2);
      const [early, late] = fixes.map((fix) => encrypt(ownTracksLocation(fix), 'open sesame'));
      const notices = async () => (await user.get('notices')).items.map(({ kind }) => kind);
      await broker.publish('sealed/phone', [early]);
      await expect.poll(notices).toEqual(['wrong-key']);
      const changed = await user.patch(`sources/${id}`, {
        connection: { ...connection, encryptionKey: 'open sesame' },
      });
      expect(JSON.stringify(changed)).not.toContain('sesame');
      await broker.publish('sealed/phone', [late]);
      await expectKept(user, fixes);
      expect(await notices()).toEqual([]);
    });

    test.concurrent('stops for rejected credentials, and starts again with new ones', async () => {
      const user = users.pop();
      const connection = { ...broker.connection, url: broker.lockedUrl };
      expect(await user.post('sources/test', connection)).toMatchObject({
        ok: false,
        problem: 'The broker rejected the credentials.',
      });
      const source = await user.post('sources', { name: 'Phone', device: 'locked/phone', connection });
      await until('it to stop', async () => (await user.get(`sources/${source.id}`)).status === 'stopped');
      expect((await user.get('notices')).items).toMatchObject([{ kind: 'source-stopped' }]);
      await user.patch(`sources/${source.id}`, { connection: broker.connection });
      await listening(user, source);
      expect(await user.post(`sources/${source.id}/test`)).toMatchObject({ ok: true });
    });

    test('loses no fix and doubles no check-in through kills of the collector and the broker', async () => {
      const user = users.pop();
      const topic = 'owntracks/kills/phone';
      await user.post('places', { name: 'Gym', ...east(0) });
      const source = await listenTo(user, topic);
      const round = [
        [20, 0],
        [220, 2000, 2],
      ];
      const fixes = outing(Array(10).fill(round).flat());
      const publish = (from, to) => broker.publish(topic, fixes.slice(from, to).map(ownTracksLocation));
      await publish(0, 10);
      await expectKept(user, fixes.slice(0, 10));

      await publish(10, 200);
      await Promise.all([publish(200, 2200), sojourn.servers[1].stop('SIGKILL')]);
      await broker.save();
      await broker.server.kill();
      await broker.server.start();
      await Promise.all([sojourn.serve('collector'), sojourn.serve('collector')]);
      await expectKept(user, fixes.slice(0, 2200));

      // It comes back as it was last saved, and so sends the whole backlog again.
      await broker.server.kill();
      await until('the outage to show', async () => (await user.get(`sources/${source.id}`)).status === 'failing');
      await broker.server.start();
      await publish(2200);
      await expectKept(user, fixes);
      const visits = (await user.get('visits')).items.filter(({ place }) => place.name === 'Gym');
      expect(visits.map(({ number }) => number)).toEqual([10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
      await expect.poll(() => user.get(`sources/${source.id}`)).toMatchObject({ status: 'active', listening: true });
    });
  });
});
