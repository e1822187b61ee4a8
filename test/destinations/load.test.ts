import { setTimeout as sleep } from 'node:timers/promises';
import { createUser } from '@sojourn/accounts';
import { createDestination, deliveries, destinations } from '@sojourn/delivery';
import { EVERYONE } from '@sojourn/store';
import { describe, expect, it } from 'vitest';
import { ORIGIN } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { never } from './stand-ins/account.ts';
import { startStandIn } from './stand-ins/http.ts';
import { recordVisit, useWorld, visitAt } from './world.ts';

const PLACE = { id: 'cafe', name: 'Corner Cafe', ...ORIGIN, timeZone: 'Europe/Paris' };

/** A user with one destination that is ready. */
async function member(platform, name, kind, settings) {
  const user = await createUser(platform, { email: `${name}@example.org` });
  const { destination } = await createDestination(platform, user, { kind, settings });
  await platform.store.removeWhere(deliveries, user.id);
  await platform.store.put(destinations, user.id, destination.id, { ...destination, status: 'ready' });
  return user;
}

async function arrive(platform, user) {
  const visit = visitAt(user.id, PLACE);
  await recordVisit(platform, user, visit, 'arrival');
}

const allDeliveries = ({ store }) => store.list(deliveries, EVERYONE);

describe('a mail queue', () => {
  const [MEMBERS, INJECTORS, KILLS] = process.env.SOJOURN_TEST_FULL_SIZE ? [2000, 8, 10] : [400, 4, 4];
  const world = useWorld({ kinds: ['email'], people: 1, injectors: 0 });

  it('mails nobody twice while injectors are killed, and shows each lost mail', { timeout: 240_000 }, async () => {
    const { platform, standIns, sojourn } = world;
    const boxes = Array.from({ length: MEMBERS }, (_, i) => standIns.email.open(`member-${i}@example.org`));
    const members = await Promise.all(
      boxes.map((box, i) => member(platform, `member-${i}`, 'email', { to: box.address })),
    );
    const injectors = await Promise.all(Array.from({ length: INJECTORS }, () => sojourn.serve('injector')));
    await Promise.all(members.slice(1).map((user) => arrive(platform, user)));

    const arrived = () => boxes.filter(({ posts }) => posts.length > 0).length;
    const restarts = [];
    for (let [kill, seed] = [1, 7]; kill <= KILLS; kill++) {
      await until('more mail', () => arrived() >= (MEMBERS * 0.8 * kill) / KILLS, 120_000);
      seed = (seed * 48_271) % 2_147_483_647;
      const victim = seed % INJECTORS;
      await restarts[victim];
      restarts[victim] = injectors[victim].crashAndRestart();
    }
    await Promise.all(restarts);
    // Those kills may all have fallen between mails, so one more falls between a mail's arrival and its receipt.
    boxes[0].fault = 'hang-after';
    await arrive(platform, members[0]);
    await until('the last mail', () => boxes[0].posts.length > 0, 120_000);
    await Promise.all(injectors.map((injector) => injector.stop('SIGKILL')));
    await injectors[0].start();
    await until(
      'the queue to empty',
      async () => (await platform.store.due(deliveries, { upTo: 2 ** 50, limit: 1 })).length === 0,
      120_000,
    );

    const states = new Map((await allDeliveries(platform)).map(({ owner, value }) => [owner, value.state]));
    const tally = {};
    for (const [i, { posts }] of boxes.entries()) {
      const fate = `${states.get(members[i].id)}, arrived ${posts.length}`;
      tally[fate] = (tally[fate] ?? 0) + 1;
      if (posts[0]) expect(posts[0].text).toContain(`member-${i} arrived at Corner Cafe`);
    }
    console.log(`${MEMBERS} mails, ${INJECTORS} injectors, ${KILLS} kills:`, tally);
    expect(['sent, arrived 1', 'unknown, arrived 1', 'unknown, arrived 0']).toEqual(
      expect.arrayContaining(Object.keys(tally)),
    );
    expect(states.get(members[0].id)).toBe('unknown');
  });
});

describe('a destination that hangs for 1,000 users', () => {
  const [CROWD, SAMPLES] = [1000, 21];
  const world = useWorld({ kinds: [], people: 1, injectors: 1, env: { SOJOURN_DELIVERY_TIMEOUT_SECONDS: '20' } });

  it("delays nobody else's delivery, even on the same server", async ({ onTestFinished }) => {
    const { platform } = world;
    let [hanging, onPost] = [0, undefined];
    const routes = { 'POST /hangs': () => never(hanging++), 'POST /works': () => onPost() ?? { status: 204 } };
    const [shared, apart] = [await startStandIn(routes), await startStandIn(routes)];
    onTestFinished(() => Promise.all([shared.close(), apart.close()]));
    const hookUser = (name, url) => member(platform, name, 'webhook', { url });
    const crowd = await Promise.all(
      Array.from({ length: CROWD }, (_, i) => hookUser(`user-${i}`, `${shared.url}/hangs`)),
    );
    const [neighbour, other] = [
      await hookUser('neighbour', `${shared.url}/works`),
      await hookUser('other', `${apart.url}/works`),
    ];

    async function delayMs(user) {
      const start = performance.now();
      const posted = new Promise((resolve) => {
        onPost = resolve;
      });
      await Promise.all([posted, arrive(platform, user)]);
      return Math.round(performance.now() - start);
    }
    async function medianMs(user) {
      const delays = [];
      for (let i = 0; i < SAMPLES; i++) delays.push(await sleep(10).then(() => delayMs(user)));
      return delays.sort((a, b) => a - b)[Math.floor(SAMPLES / 2)];
    }

    const idle = await medianMs(other);
    await Promise.all(crowd.map((user) => arrive(platform, user)));
    const behindTheBurst = await delayMs(other);
    await until('all to hang', () => hanging >= CROWD);
    await delayMs(neighbour);
    // Both got through before a single one of the hanging attempts had ended.
    const running = (await allDeliveries(platform)).filter(({ value }) => value.attempts[0]?.outcome === 'running');
    expect(running.length).toBeGreaterThanOrEqual(CROWD);

    const figures = { idle, behindTheBurst, otherServer: await medianMs(other), sameServer: await medianMs(neighbour) };
    console.log('Milliseconds from check-in to webhook:', figures);
  });
});
