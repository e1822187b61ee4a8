import { changeUser, getUser, users } from '@sojourn/accounts';
import { MINUTE } from '@sojourn/core/time';
import { afterRestore, deliveries, destinations, holdKind, markRestored, planDeliveries } from '@sojourn/delivery';
import { describe, expect, it } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { until } from '../support/wait.ts';
import { useWorld, visitAt } from './world.ts';

const typesAt = ({ posts }) => posts.map(({ type }) => type);

describe('the rules of delivery', () => {
  const world = useWorld({ kinds: ['webhook', 'mastodon'], people: 30 });

  async function someone(mastodonSettings) {
    const person = await world.person();
    return {
      person,
      hook: await person.connect('webhook'),
      social: await person.connect('mastodon', mastodonSettings),
    };
  }

  it.each([
    ['a place that is not opted in', { optedInPlaces: [] }, {}, /not opted in/],
    ['a late visit', {}, { late: true }, /too late/],
    ['a visit that has ended', {}, { leftAt: Date.now() }, /already left/],
    ['a dwell that ended 31 minutes ago', {}, { dwellEndedAt: Date.now() - 31 * MINUTE }, /30 minutes/],
  ])('keeps %s from friends, and not from a webhook', async (_, settings, facts, reason) => {
    const { person, hook, social } = await someone(settings);
    const visit = await person.arrive(facts);
    expect(await person.settled(visit, social)).toMatchObject({
      state: 'skipped',
      reason: expect.stringMatching(reason),
    });
    expect((await person.settled(visit, hook)).state).toBe('sent');
    expect(social.writes).toBe(0);
  });

  it.each([
    ['private', /made this place private/],
    ['log', /logged only/],
  ])('does not retry once the place is set to %s', async (mode, reason) => {
    const { person, social } = await someone();
    social.fault = 'limit';
    const visit = await person.arrive();
    await until('a retry', async () => (await person.deliveryOf(visit, social)).attempts[0]?.endedAt);
    await person.patch(`places/${person.place.id}`, { mode });
    expect(await person.settled(visit, social)).toMatchObject({
      state: 'skipped',
      reason: expect.stringMatching(reason),
    });
    expect(social.posts).toEqual([]);
  });

  it('does not retry a question that names a place which has been excluded since', async () => {
    const person = await world.person();
    const channel = await person.connect('webhook', { sendsNotices: true });
    channel.receive = async () => {
      await person.patch(`destinations/${channel.destinationId}`, { excludedPlaces: [person.place.id] });
      return { status: 400 };
    };
    const asked = visitAt(person.id, person.place, {
      status: 'asking',
      number: null,
      askUntil: Date.now() + 60 * MINUTE,
    });
    const visit = await person.record(asked, 'question');
    expect(await person.settled(visit, channel, 'question')).toMatchObject({
      state: 'skipped',
      attempts: [{ outcome: 'not-sent' }],
    });
  });

  it('keeps no token that a server quotes in its refusal', async () => {
    const { person, social } = await someone();
    const error = `Malformed token ${social.token}, ${'x'.repeat(190)} ${social.token}`;
    social.receive = async () => ({ status: 401, body: { error } });
    const delivery = await person.settled(await person.arrive(), social);
    expect(delivery.reason).toMatch(/Malformed token \[hidden\], x+ \[hidden\]$/);
    expect(JSON.stringify(await person.get('me/export'))).not.toContain(social.token.slice(0, 16));
  });

  it('counts the 30 minutes from a yes', async () => {
    const { person, social } = await someone();
    const visit = await person.arrive({ dwellEndedAt: Date.now() - 90 * MINUTE, confirmedAt: Date.now(), weak: true });
    expect((await person.settled(visit, social)).state).toBe('sent');
  });

  it('says nothing to friends during a pause, and never tells of a departure from one', async () => {
    const { person, hook, social } = await someone();
    await person.put('pause', { record: true });
    const visit = await person.arrive();
    expect((await person.settled(visit, social)).reason).toBe('You are paused.');
    await person.leave(visit);
    await person.settled(visit, hook);
    expect(await person.deliveryOf(visit, hook, 'departure')).toBeUndefined();
  });

  it('plans nothing for a logged visit, and sends a trial only where nobody else sees it', async () => {
    const { person, hook } = await someone();
    await person.arrive({ logOnly: true });
    await person.settled(await person.arrive({ origin: 'trial', number: null }), hook);
    expect((await person.get('deliveries')).items).toHaveLength(1);
    expect(typesAt(hook)).toEqual(['trial.created']);
  });

  it('gives a marked webhook only opted-in places, and an excluded place to nobody, departures included', async () => {
    const person = await world.person();
    const marked = await person.connect('webhook', { markedSeenByOthers: true, optedInPlaces: [] });
    const excluding = await person.connect('webhook', { excludedPlaces: [person.place.id] });
    const visit = await person.leave(await person.arrive());
    for (const hook of [marked, excluding]) {
      for (const event of ['arrival', 'departure'])
        expect((await person.settled(visit, hook, event)).state).toBe('skipped');
      expect(hook.writes).toBe(0);
    }
  });

  it('asks before friends see a weak check-in', async () => {
    const { person, hook, social } = await someone();
    const visit = await person.arrive({ weak: true });
    const asking = await person.settled(visit, social);
    expect([asking.state, (await person.settled(visit, hook)).state, social.writes]).toEqual(['asking', 'sent', 0]);
    expect((await person.get('deliveries?needsAttention=true')).items).toMatchObject([{ id: asking.id }]);
    await person.post(`deliveries/${asking.id}/approve`);
    expect((await person.settled(visit, social)).state).toBe('sent');
  });

  it('stops at the daily cap, however many race', async () => {
    const { person, hook, social } = await someone({ dailyCap: 3 });
    await Promise.all(Array.from({ length: 25 }, () => person.arrive()));
    await until('all to settle', async () =>
      (await world.platform.store.all(deliveries, person.id)).every(({ dueAt }) => dueAt === null),
    );
    expect([social.posts.length, hook.posts.length]).toEqual([3, 25]);
  });

  it('makes every injector honour a rate limit', async () => {
    const { person, social } = await someone();
    social.fault = 'limit';
    await person.arrive();
    const { limitedUntil } = await until('the limit', () =>
      person.get(`destinations/${social.destinationId}`).then((found) => found.limitedUntil && found),
    );
    for (const visit of await Promise.all([person.arrive(), person.arrive()])) {
      await until('a wait', async () => (await person.deliveryOf(visit, social)).nextAttemptAt === limitedUntil);
    }
    expect(social.writes).toBe(1);
  });

  it('never lets a departure overtake its arrival', async () => {
    const { person, hook } = await someone();
    hook.fault = 'refusal';
    const visit = await person.leave(await person.arrive());
    await person.settled(visit, hook);
    await person.settled(visit, hook, 'departure');
    expect(typesAt(hook)).toEqual(['checkin.created', 'checkin.ended']);
    const [first, second] = (await person.deliveryOf(visit, hook)).attempts;
    expect([first.detail, second.outcome]).toEqual(['The server answered 400. Check the address.', 'done']);
  });

  it('tells a webhook of each correction once, and posts nothing anew', async () => {
    const { person, hook, social } = await someone();
    const [other, visit] = [await person.addPlace({ name: 'Library' }), await person.arrive()];
    await person.settled(visit, social);
    for (const [i, { id }] of [other, person.place, other].entries()) {
      await person.patch(`checkins/${visit.id}`, { placeId: id });
      await person.patch(`checkins/${visit.id}`, { placeId: id });
      await until('the correction', () => hook.posts.length === i + 2);
    }
    expect(hook.posts.slice(1).map(({ type, data }) => `${type} ${data.place.name}`)).toEqual(
      ['Library', 'Corner Cafe', 'Library'].map((name) => `checkin.updated ${name}`),
    );
    expect((await person.get('deliveries')).items).toHaveLength(5);
  });

  it('cancels retries on undo', async () => {
    const { person, social } = await someone();
    social.fault = 'limit';
    const visit = await person.arrive();
    const { id } = await until('a retry', () =>
      person.deliveryOf(visit, social).then((found) => found.attempts[0]?.endedAt && found),
    );
    expect(await person.post(`deliveries/${id}/undo`)).toMatchObject({
      state: 'undone',
      nextAttemptAt: null,
      actions: [],
    });
    expect((await person.request('POST', `deliveries/${id}/resend`)).status).toBe(409);
  });

  it('takes down a post that was still in flight when its check-in was deleted, and forgets it', async () => {
    const { person, hook, social } = await someone();
    const { receive } = social;
    const release = new Promise((arrived) => {
      social.receive = (...post) => new Promise(arrived).then(() => receive(...post));
    });
    const visit = await person.arrive();
    await person.settled(visit, hook);
    const letThrough = await release;
    await person.delete(`checkins/${visit.id}`);
    letThrough();
    await until('the deliveries to go', async () => (await person.get('deliveries')).items.length === 0);
    expect([social.writes, social.posts, typesAt(hook)]).toEqual([1, [], ['checkin.created', 'checkin.deleted']]);
  });

  it('sends nothing for a suspended or a deleted user', async () => {
    const { store } = world.platform;
    const { person, hook } = await someone();
    const user = await changeUser(store, person.id, (found) => ({ ...found, suspended: true }));
    const visit = await person.arrive();
    await until('both to be skipped', async () =>
      (await store.all(deliveries, user.id)).every(({ state }) => state === 'skipped'),
    );
    await store.remove(users, user.id, user.id);
    await store.removeWhere(deliveries, user.id);
    await planDeliveries(world.platform, user, visit, 'arrival');
    await until('both to go', async () => (await store.count(deliveries, user.id)) === 0);
    expect(hook.writes).toBe(0);
  });

  it('postpones a delivery that cannot be worked on, tells the user, and carries on', async () => {
    const { store } = world.platform;
    const { person, hook, social } = await someone();
    await store.update(destinations, person.id, social.destinationId, (found) => ({ ...found, sealed: 'damaged' }));
    const visit = await person.arrive();
    expect((await person.settled(visit, hook)).state).toBe('sent');
    await until(
      'it to be set aside',
      async () => Date.parse((await person.deliveryOf(visit, social)).nextAttemptAt) > Date.now(),
    );
    const notice = await until('a notice', async () => (await person.get('notices')).items[0]);
    expect(notice).toMatchObject({ kind: 'delivery-failed', destinationId: social.destinationId });
  });

  it('holds one kind for everyone, and after a restore does not repeat what may have been posted', async () => {
    const { store } = world.platform;
    const { person, hook, social } = await someone();
    await holdKind(store, 'mastodon', true);
    const visit = await person.arrive();
    await until('the hold', async () => /operator/.test((await person.deliveryOf(visit, social)).reason));
    const held = await store.get(deliveries, person.id, (await person.deliveryOf(visit, social)).id);
    expect(afterRestore(held)).toMatchObject({ state: 'unknown', dueAt: null });
    await holdKind(store, 'mastodon', false);
    expect((await person.settled(visit, social)).state).toBe('sent');

    await markRestored(store, Date.now());
    const [open, later] = [await person.arrive(), await person.arrive({ arrivedAt: Date.now() + 1 })];
    const states = await Promise.all([
      person.settled(open, social),
      person.settled(open, hook),
      person.settled(later, social),
    ]);
    expect(states.map(({ state }) => state)).toEqual(['unknown', 'sent', 'sent']);
    await markRestored(store, 0);
  });
});

describeBackends('injectors that race', (backend) => {
  const world = useWorld({ kinds: ['facebook-page', 'google-calendar'], people: 2, injectors: 3, backend });

  it('post once for a check-in that is planned many times', async () => {
    const person = await world.person();
    const page = await person.connect('facebook-page');
    const user = await getUser(world.platform.store, person.id);
    const all = await Promise.all(Array.from({ length: 8 }, () => person.arrive()));
    const planAll = () => Promise.all(all.map((visit) => planDeliveries(world.platform, user, visit, 'arrival')));
    await Promise.all([planAll(), planAll()]);
    for (const visit of all) await person.settled(visit, page);
    await planAll();
    for (const visit of all) expect((await person.settled(visit, page)).attempts).toMatchObject([{ outcome: 'done' }]);
    expect(page.writes).toBe(8);
  });

  it('refresh an expired token once', async () => {
    const person = await world.person();
    const calendar = await person.connect('google-calendar');
    calendar.token = 'expired';
    const all = await Promise.all(Array.from({ length: 8 }, () => person.arrive()));
    await Promise.all(all.map((visit) => person.settled(visit, calendar)));
    expect([calendar.posts.length, calendar.refreshes]).toEqual([8, 1]);
  });
});
