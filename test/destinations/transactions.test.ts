import { changeDestination, dailyCounts, deliveries, destinations, notices } from '@sojourn/delivery';
import { inTransaction } from '@sojourn/platform';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { freePorts } from '../../infra/test-servers/ports.ts';
import { releaseWaiting } from '../../packages/delivery/src/actions.ts';
import { describeBackends } from '../support/backends.ts';
import { until } from '../support/wait.ts';
import { refuseWrites } from './refused-writes.ts';
import { useWorld } from './world.ts';

const noticesOf = async (person) => (await person.get('notices')).items.map(({ kind }) => kind);
const CHANNEL = { sendsNotices: true, sendsCheckins: false };

describeBackends('a commit that fails', (backend) => {
  const world = useWorld({ kinds: ['webhook', 'email', 'mastodon'], people: 12, injectors: 0, backend });
  let [injector, metricsPort] = [null, null];
  beforeAll(async () => {
    [metricsPort] = await freePorts(1);
    world.sojourn.env.SOJOURN_METRICS_PORT = String(metricsPort);
    injector = await world.sojourn.serve('injector');
  });

  async function refuse(...which) {
    const allow = await refuseWrites(world.sojourn.env, ...which);
    onTestFinished(allow);
    return allow;
  }

  /** Waits until the injector has failed to commit a change to the delivery, and gives it as it is stored. */
  async function afterFailedCommit(person, { id }) {
    const hasFailed = (line) => line.includes(id) && line.includes('taken up again');
    await until('a commit to fail', () => injector.output.split('\n').some(hasFailed));
    return person.get(`deliveries/${id}`);
  }

  /**
   * Skips the rest of the lease or the wait, as often as it takes for the delivery to leave its state. A delivery that
   * is due is left alone: each write would fail the injector's version check, for as long as the store is slow.
   */
  const retried = (person, { id, state }) =>
    until('the retry', async () => {
      const found = await world.platform.store.update(deliveries, person.id, id, (stored) =>
        stored?.state === state && stored.dueAt > Date.now() && (!stored.lease || stored.attempts.length === 1)
          ? { ...stored, dueAt: Date.now() }
          : undefined,
      );
      return found?.state !== state && (found?.state ?? 'removed');
    });

  async function countOf(state) {
    const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    return Number(new RegExp(`deliveries_total{kind="email",state="${state}"} (\\d+)`).exec(metrics)?.[1] ?? 0);
  }

  it('stores neither a failure nor its notice, and later both, counted once', async () => {
    const person = await world.person();
    const [box, channel] = [await person.connect('email'), await person.connect('webhook', CHANNEL)];
    const allow = await refuse(notices, person.id);
    box.fault = 'refusal';
    const delivery = await afterFailedCommit(person, await person.deliveryOf(await person.arrive(), box));
    expect([delivery.state, await noticesOf(person), await countOf('failed')]).toEqual(['waiting', [], 0]);

    await allow();
    // The server's answer was lost with the commit, as it would be in a crash.
    expect(await retried(person, delivery)).toBe('unknown');
    expect(await noticesOf(person)).toContain('delivery-unknown');
    await until('the channel', () => channel.posts.some(({ data }) => data.text.includes('cannot tell')));
    await until('the count', async () => (await countOf('unknown')) === 1);
    expect(box.posts).toEqual([]);
  });

  it('is not caused by a damaged channel, which keeps the notice from no other', async () => {
    const person = await world.person();
    const social = await person.connect('mastodon');
    const [damaged, channel] = [await person.connect('webhook', CHANNEL), await person.connect('webhook', CHANNEL)];
    await changeDestination(world.platform.store, person.id, damaged.destinationId, (found) => ({
      ...found,
      sealed: 'damaged',
    }));
    social.fault = 'refusal';
    expect((await person.settled(await person.arrive(), social)).state).toBe('failed');
    await until('the channel', () => channel.posts.some(({ data }) => data.text.includes('could not be sent')));
  });

  it('leaves no delivery asking without its prompt', async () => {
    const person = await world.person();
    const [social, channel] = [await person.connect('mastodon'), await person.connect('webhook', CHANNEL)];
    const allow = await refuse(deliveries, person.id, 'asksAbout');
    const visit = await person.arrive({ weak: true });
    const delivery = await afterFailedCommit(person, await person.deliveryOf(visit, social));
    expect(delivery.state).toBe('waiting');

    await allow();
    expect(await retried(person, delivery)).toBe('asking');
    await until('the prompt', () => channel.posts.some(({ data }) => data.text.startsWith('Are you at')));
  });

  it('marks no destination as disconnected without its notice, and still records what was posted', async () => {
    const person = await world.person();
    const [hook, social] = [await person.connect('webhook'), await person.connect('mastodon')];
    const status = async () => (await person.get(`destinations/${hook.destinationId}`)).status;
    const allow = await refuse(notices, person.id);
    hook.revoked = true;
    const visit = await person.arrive();
    const delivery = await afterFailedCommit(person, await person.deliveryOf(visit, hook));
    expect([delivery.state, await status()]).toEqual(['waiting', 'ready']);
    expect(await person.settled(visit, social)).toMatchObject({ state: 'sent', url: social.posts[0].url });

    await allow();
    expect([await retried(person, delivery), await status()]).toEqual(['reconnect', 'reconnect']);
    expect(await noticesOf(person)).toContain('reconnect');
  });

  it('ends no take-down while its notice stays', async () => {
    const person = await world.person();
    const hook = await person.connect('webhook');
    const { id } = await person.settled(await person.arrive(), hook);
    hook.revoked = true;
    await person.post(`deliveries/${id}/undo`);
    await until('the notice', async () => (await noticesOf(person)).includes('undo-failed'));
    const allow = await refuse(notices, person.id, 'dismissed');
    expect((await person.request('POST', `deliveries/${id}/dismiss`)).status).toBe(500);
    hook.revoked = false;
    await person.post(`destinations/${hook.destinationId}/connect`);
    expect((await afterFailedCommit(person, { id })).state).toBe('undoing');

    await allow();
    await world.platform.store.update(deliveries, person.id, id, (found) => ({ ...found, dueAt: Date.now() }));
    await until('the take-down', async () => (await person.get(`deliveries/${id}`)).state === 'undone');
    expect(await noticesOf(person)).not.toContain('undo-failed');
  });

  it('leaves nothing of a request to add, test, edit, reconnect or delete a destination', async () => {
    const person = await world.person();
    const hook = await person.connect('webhook');
    const path = `destinations/${hook.destinationId}`;
    hook.revoked = true;
    expect((await person.settled(await person.arrive(), hook)).state).toBe('reconnect');
    const stored = () =>
      Promise.all([destinations, deliveries, dailyCounts].map((table) => world.platform.store.all(table, person.id)));
    const before = await stored();
    await refuse(deliveries, person.id);
    for (const request of [
      ['POST', 'destinations', { kind: 'email', to: 'friend@example.org' }],
      ['POST', `${path}/test`],
      ['PATCH', path, { settings: {} }],
      ['POST', `${path}/connect`],
      ['DELETE', path],
    ]) {
      expect([(await person.request(...request)).status, await stored()], request.join(' ')).toEqual([500, before]);
    }
  });

  it('counts nothing against the daily cap for an attempt that did not start', async () => {
    const person = await world.person();
    const social = await person.connect('mastodon');
    await refuse(deliveries, person.id, 'lease');
    await afterFailedCommit(person, await person.deliveryOf(await person.arrive(), social));
    expect([social.writes, await world.platform.store.all(dailyCounts, person.id)]).toEqual([0, []]);
  });

  it('starts a reconnection over where a delivery began to wait for it meanwhile', async () => {
    const person = await world.person();
    const hook = await person.connect('webhook');
    const setStatus = (store, status) =>
      changeDestination(store, person.id, hook.destinationId, (found) => ({ ...found, status }));
    await setStatus(world.platform.store, 'reconnect');
    let visit = null;
    await inTransaction(world.platform, async (transaction) => {
      await setStatus(transaction.store, 'ready');
      await releaseWaiting(transaction, person.id, hook.destinationId);
      if (visit) return;
      visit = await person.arrive();
      expect((await person.settled(visit, hook)).state).toBe('reconnect');
    });
    expect((await person.settled(visit, hook)).state).toBe('sent');
  });

  it('adds one of several destinations for the same recipient that race', async () => {
    const person = await world.person();
    const add = () =>
      person.request('POST', 'destinations', {
        kind: 'email',
        to: world.standIns.email.open('twice@example.org').address,
      });
    const replies = await Promise.all([add(), add(), add()]);
    expect(replies.map(({ status }) => status).toSorted()).toEqual([201, 409, 409]);
  });
});
