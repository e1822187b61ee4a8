import { deliveries } from '@sojourn/delivery';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { agreeTo, useWorld } from './world.ts';

/** How each kind ends where an attempt got no answer: after one that wrote nothing, and after one that wrote. */
const AFTER_SILENCE = {
  webhook: ['sent', 'sent'],
  'google-calendar': ['sent', 'sent'],
  mastodon: ['sent', 'sent'],
  swarm: ['unknown', 'sent'],
  'facebook-page': ['unknown', 'sent'],
  ntfy: ['unknown', 'sent'],
  email: ['unknown', 'unknown'],
  mqtt: ['unknown', 'unknown'],
  'web-push': ['unknown', 'unknown'],
};
const kinds = Object.keys(AFTER_SILENCE);
const outcomesOf = ({ attempts }) => attempts.map(({ outcome }) => outcome);

async function checkIn(world, kind, trouble) {
  const person = await world.person();
  const account = Object.assign(await person.connect(kind), trouble);
  const visit = await person.post('checkins', { placeId: person.place.id });
  return { person, account, visit, settled: () => person.settled(visit, account) };
}

/** A broker acknowledges a message a moment before its subscriber has it. */
async function expectPosts(account, count) {
  await until('the post', () => account.posts.length >= count);
  expect(account.posts).toHaveLength(count);
}

// Most of these only wait for a timeout.
vi.setConfig({ maxConcurrency: 16 });

describeWith(['mosquitto', 'ntfy'], 'every destination', () => {
  const world = useWorld({ kinds, people: 55, env: { SOJOURN_DELIVERY_TIMEOUT_SECONDS: '20' } });

  describe.concurrent.each(kinds)('%s', (kind) => {
    it('posts once', async () => {
      const { account, settled } = await checkIn(world, kind);
      expect(await settled()).toMatchObject({ state: 'sent', attempts: [{ step: 'send', outcome: 'done' }] });
      await expectPosts(account, 1);
    });

    it('waits out a rate limit', async () => {
      const { account, settled } = await checkIn(world, kind, { fault: 'limit' });
      expect(outcomesOf(await settled())).toEqual([kind === 'email' ? 'not-sent' : 'rate-limited', 'done']);
      await expectPosts(account, 1);
    });

    it('pauses on a revoked token, tells the user, and carries on once reconnected', async () => {
      const { person, account, settled } = await checkIn(world, kind, { revoked: true });
      const path = `destinations/${account.destinationId}`;
      expect((await settled()).state).toBe('reconnect');
      expect((await person.get(path)).status).toBe('reconnect');
      expect((await person.get('notices')).items).toMatchObject([{ kind: 'reconnect' }]);
      expect(account.posts).toEqual([]);

      account.revoked = false;
      if ((await person.post(`${path}/connect`)).url) await agreeTo(person, account.destinationId, account);
      expect((await settled()).state).toBe('sent');
      expect((await person.get('notices')).items).toEqual([]);
      await expectPosts(account, 1);
    });

    it(kind === 'webhook' ? 'retries a refusal' : 'shows a refusal', async () => {
      const { account, settled } = await checkIn(world, kind, { fault: 'refusal' });
      const delivery = await settled();
      if (kind === 'webhook') expect(outcomesOf(delivery)).toEqual(['not-sent', 'done']);
      else
        expect(delivery).toMatchObject({
          state: 'failed',
          reason: expect.any(String),
          attempts: [{ outcome: 'refused' }],
        });
      await expectPosts(account, kind === 'webhook' ? 1 : 0);
    });

    if (AFTER_SILENCE[kind][1] === 'unknown') return;
    it('finds its post after a 500 that followed the write', async () => {
      const { account, settled } = await checkIn(world, kind, { fault: 'error-after' });
      expect((await settled()).state).toBe('sent');
      await expectPosts(account, 1);
    });
  });

  describe('after a crash between sending and recording', () => {
    const cases = {};

    beforeAll(async () => {
      await Promise.all(
        kinds.map(async (kind) =>
          Object.assign(cases, { [kind]: await checkIn(world, kind, { fault: 'hang-after' }) }),
        ),
      );
      await until('every post', () => Object.values(cases).every(({ account }) => account.posts.length === 1));
      await Promise.all(world.injectors.map((injector) => injector.stop('SIGKILL')));
      // The leases would run out in 12 s.
      const { store } = world.platform;
      for (const { owner, id, value } of await store.due(deliveries, { upTo: 2 ** 50, limit: 100 })) {
        await store.put(deliveries, owner, id, { ...value, dueAt: Date.now() });
      }
      await world.sojourn.serve('injector');
    });

    it.concurrent.each(kinds)('leaves one post at %s', async (kind) => {
      const { account, settled } = cases[kind];
      const delivery = await settled();
      expect([delivery.state, outcomesOf(delivery)[0]]).toEqual([AFTER_SILENCE[kind][1], 'interrupted']);
      expect(account.posts).toHaveLength(1);
      expect(account.writes).toBe(kind === 'webhook' ? 2 : 1);
    });
  });
});

// Apart, so that on a slow machine the short limit cuts no other test's request.
describeWith(['mosquitto', 'ntfy'], 'a destination that falls silent', () => {
  const world = useWorld({
    kinds,
    people: kinds.length * 2,
    injectors: 1,
    env: { SOJOURN_DELIVERY_TIMEOUT_SECONDS: '4' },
  });

  describe.concurrent.each(kinds)('%s', (kind) => {
    const [afterNoWrite, afterWrite] = AFTER_SILENCE[kind];

    it(`ends as ${afterNoWrite} after a timeout before the write`, async () => {
      const { person, account, settled } = await checkIn(world, kind, { fault: 'hang-before' });
      const { id, state } = await settled();
      expect(state).toBe(afterNoWrite);
      if (state === 'unknown') {
        expect(account).toMatchObject({ writes: 1, posts: [] });
        await person.post(`deliveries/${id}/resend`);
        expect((await settled()).state).toBe('sent');
      }
      await expectPosts(account, 1);
    });

    it(`ends as ${afterWrite} after a timeout after the write`, async () => {
      const { account, settled } = await checkIn(world, kind, { fault: 'hang-after' });
      const delivery = await settled();
      expect([delivery.state, outcomesOf(delivery)[0]]).toEqual([afterWrite, 'unknown']);
      expect(account.writes).toBe(kind === 'webhook' ? 2 : 1);
      await expectPosts(account, 1);
    });
  });
});
