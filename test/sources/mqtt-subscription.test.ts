import { changeUser, createUser } from '@sojourn/accounts';
import { DAY, MINUTE } from '@sojourn/core/time';
import { notices } from '@sojourn/delivery';
import { changeSource, createSource, deleteSource, polledSources } from '@sojourn/devices';
import { openPlatform } from '@sojourn/operations';
import { HostGuard } from '@sojourn/runtime/host-guard';
import { newId } from '@sojourn/runtime/tokens';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Intake } from '../../services/collector/src/mqtt/intake.ts';
import { clientIdOf, subscribe } from '../../services/collector/src/mqtt/subscription.ts';
import { claim } from '../../services/collector/src/poll/poll.ts';
import { createEmbedded } from '../support/backends.ts';
import { outing } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { ownTracksLocation } from './apps.ts';
import { startMosquitto } from './mosquitto.ts';

describeWith(['mosquitto'], 'a subscription to a broker', () => {
  let [storage, shared, broker] = [];
  beforeAll(async () => {
    [storage, broker] = await Promise.all([createEmbedded(), startMosquitto()]);
    shared = await openPlatform({
      ...storage.env,
      SOJOURN_ALLOW_PRIVATE_HOSTS: '127.0.0.1',
      SOJOURN_LOG_LEVEL: 'error',
    });
  });
  afterAll(async () => {
    await shared.close();
    await Promise.all([storage.dispose(), broker.server.dispose()]);
  });

  /** A source with a clock and a queue of its own. `queued` has the times of the fixes that were made durable. */
  async function newSource() {
    const state = { aheadMs: 0, isQueueDown: false, refused: 0, writes: 0, queued: [] };
    async function publish(_name, messages) {
      if (state.isQueueDown) throw new Error(`The queue is down (${++state.refused}).`);
      state.writes++;
      state.queued.push(...messages.flatMap(({ body }) => JSON.parse(body)).map(([, [time]]) => time));
    }
    const queue = { partitions: 1, publish, announce: async () => {} };
    const platform = { ...shared, queue, clock: { now: () => Date.now() + state.aheadMs } };
    const user = await createUser(platform, { email: `${newId()}@example.org` });
    const topic = `owntracks/${user.id}/phone`;
    const settings = {
      name: 'Phone',
      device: topic,
      connection: broker.connection,
      intervalSeconds: 60,
      enabled: true,
    };
    const source = await createSource(platform, user, settings);
    const row = () => platform.store.get(polledSources, user.id, source.id);

    async function hold() {
      await platform.store.update(polledSources, user.id, source.id, (stored) => ({ ...stored, phase: 'queued' }));
      const stopping = new AbortController();
      const ended = subscribe(platform, await claim(platform, { owner: user.id, id: source.id }), stopping.signal);
      await until('the broker to answer', async () => (await row()).subscribed || !(await row()).holder);
      return { ended, stop: () => Promise.all([stopping.abort(), ended]) };
    }
    const send = (fixes) => broker.publish(topic, fixes.map(ownTracksLocation));
    return Object.assign(state, { platform, user, source, row, hold, send });
  }

  const walk = (minutes) => outing([[minutes, 0, 2]]);
  const timesOf = (fixes) => fixes.map(({ time }) => time);

  test.concurrent('acks nothing while the queue is down, and then drains the backlog in order and in batches', async () => {
    const world = await newSource();
    const fixes = walk(2000);
    const first = await world.hold();
    world.isQueueDown = true;
    await world.send(fixes);
    await until('a refused write', () => world.refused > 0);
    await first.stop();
    const refusedBefore = world.refused;
    const second = await world.hold();
    await until('another refused write', () => world.refused > refusedBefore);
    world.isQueueDown = false;
    await until('the backlog', () => world.queued.length >= fixes.length);
    await second.stop();
    expect(world.queued).toEqual(timesOf(fixes));
    expect(world.writes).toBeLessThan(fixes.length / 2);
  });

  test.concurrent.each([
    ['a pause', ({ platform, user, source }) => changeSource(platform, user, source.id, { enabled: false })],
    ['another topic', ({ platform, user, source }) => changeSource(platform, user, source.id, { device: 'a/b' })],
    ['deletion', ({ platform, user, source }) => deleteSource(platform.store, user.id, source.id)],
    [
      'suspension',
      ({ platform, user }) => changeUser(platform.store, user.id, (found) => ({ ...found, suspended: true })),
    ],
  ])('after %s it takes no further fix, and clears its session', async (_, change) => {
    const world = await newSource();
    const { ended } = await world.hold();
    await change(world);
    await world.send(walk(1));
    await ended;
    expect(world.queued).toEqual([]);
    expect(await broker.hasSession(clientIdOf(world.source))).toBe(false);
  });

  test.concurrent('new credentials keep the session, and a pause that no collector saw is never read', async () => {
    const world = await newSource();
    const change = (settings) => changeSource(world.platform, world.user, world.source.id, settings);
    const [kept, paused, resumed] = walk(3);
    const first = await world.hold();
    await change({ connection: { ...broker.connection, username: 'me' } });
    await world.send([kept]);
    await first.ended;
    const second = await world.hold();
    await until('the fix', () => world.queued.length > 0);
    await second.stop();
    await change({ enabled: false });
    await world.send([paused]);
    await change({ enabled: true });
    const third = await world.hold();
    await world.send([resumed]);
    await until('the next fix', () => world.queued.length > 1);
    await third.stop();
    expect(world.queued).toEqual(timesOf([kept, resumed]));
  });

  test.concurrent('after downtime it listens first, and only then tells of a silent day', async ({ expect }) => {
    const world = await newSource();
    const told = () => world.platform.store.all(notices, world.user.id);
    world.aheadMs = 2 * DAY;
    const held = await world.hold();
    expect(await told()).toEqual([]);
    world.aheadMs += MINUTE;
    await expect.poll(told).toMatchObject([{ kind: 'silent-device' }]);
    await world.send([{ ...walk(1)[0], time: world.platform.clock.now() }]);
    await until('the fix', () => world.queued.length > 0);
    await expect.poll(async () => (await world.row()).problem).toBeUndefined();
    await held.stop();
  });

  test.concurrent('a connection that has long been quiet is given up, and its session stays', async () => {
    const world = await newSource();
    const { ended } = await world.hold();
    world.aheadMs = 61 * MINUTE;
    await ended;
    expect(await world.row()).toMatchObject({ status: 'active', failures: 0 });
    expect(await broker.hasSession(clientIdOf(world.source))).toBe(true);
  });

  test.concurrent('does not connect to a private host that is no longer allowed', async () => {
    const world = await newSource();
    world.platform.guard = new HostGuard('');
    await (await world.hold()).ended;
    expect((await world.row()).problem).toMatch(/is a private address/);
  });

  test.concurrent('a flood has to wait', async () => {
    const intake = new Intake(shared, 'user', newId(), broker.connection);
    await intake.read(Array(100).fill(Buffer.alloc(2 * 1024 * 1024)), AbortSignal.abort());
    await expect(intake.read(['{}'], AbortSignal.abort())).rejects.toThrow(/aborted/);
    expect(Object.fromEntries(intake.takeTally().refusals)).toEqual({ 'too-large': 100, 'too-fast': 1 });
  });
});
