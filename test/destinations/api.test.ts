import { changeUser } from '@sojourn/accounts';
import { HOUR } from '@sojourn/core/time';
import { deliveries, destinations, isMailConfigured, notifyUser, sealLink, sendSystemMail } from '@sojourn/delivery';
import { describe, expect, it } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { linkIn, press, useWorld, visitAt } from './world.ts';

describeWith(['ntfy'], 'destinations', () => {
  const world = useWorld({ kinds: ['webhook', 'ntfy', 'email', 'mastodon'], people: 25, injectors: 1 });

  describe('destinations in the API', () => {
    it('describes each kind, and names the operator keys that are missing', async () => {
      const person = await world.person();
      const byKind = Object.fromEntries((await person.get('destination-kinds')).items.map((kind) => [kind.kind, kind]));
      expect(byKind.swarm.missingOperatorKeys).toEqual([
        'SOJOURN_FOURSQUARE_CLIENT_ID',
        'SOJOURN_FOURSQUARE_CLIENT_SECRET',
      ]);
      expect(byKind.ntfy.fields.slice(0, 4)).toMatchObject([
        { name: 'server', title: 'Server', type: 'text', required: false, default: 'https://ntfy.sh' },
        { name: 'topic', required: true },
        { type: 'switch', default: false },
        { type: 'secret' },
      ]);
      const { status, body } = await person.request('POST', 'destinations', { kind: 'swarm' });
      expect([status, body.message]).toEqual([409, expect.stringContaining('SOJOURN_FOURSQUARE_CLIENT_ID')]);
    });

    it('names the field that is wrong', async () => {
      const person = await world.person();
      const hook = { kind: 'webhook', url: world.standIns.webhook.url };
      for (const [field, body] of [
        ['kind', { kind: 'pigeon' }],
        ['url', { kind: 'webhook' }],
        ['url', { ...hook, url: 'file:///notes' }],
        ['topic', { ...hook, topic: 'x' }],
        ['template', { ...hook, template: '{{ plaec }}' }],
        ['optedInPlaces', { ...hook, optedInPlaces: ['nowhere'] }],
        ['sendsNotices', { kind: 'icalendar', sendsNotices: true }],
        ['to', { kind: 'email', to: 'a@example.org, b@example.org' }],
      ]) {
        expect(await person.request('POST', 'destinations', body)).toMatchObject({ status: 400, body: { field } });
      }
      const { id } = await person.post('destinations', hook);
      for (const settings of [{ url: 7 }, { url: null }, { colour: 'red' }]) {
        const field = `settings.${Object.keys(settings)[0]}`;
        expect(await person.request('PATCH', `destinations/${id}`, { settings })).toMatchObject({
          status: 400,
          body: { field },
        });
      }
    });

    it('keeps to the cap on destinations', async () => {
      const person = await world.person();
      await changeUser(world.platform.store, person.id, (user) => ({ ...user, caps: { destinations: 1 } }));
      await person.connect('icalendar');
      expect((await person.request('POST', 'destinations', { kind: 'icalendar' })).status).toBe(409);
    });

    it('neither stores a secret in the clear, nor returns it, nor takes it to another server', async () => {
      const person = await world.person();
      const [hook, topic, social] = [
        await person.connect('webhook'),
        await person.connect('ntfy'),
        await person.connect('mastodon'),
      ];
      const visible = JSON.stringify([
        await person.get('destinations'),
        await world.platform.store.all(destinations, person.id),
      ]);
      for (const secret of [hook.secret, topic.token, social.token]) expect(visible).not.toContain(secret);

      const change = ({ destinationId }, settings) => person.patch(`destinations/${destinationId}`, { settings });
      expect((await change(topic, { topic: 'other' })).storedSecrets).toEqual(['token']);
      expect((await change(topic, { server: world.standIns.webhook.url })).storedSecrets).toEqual([]);
      expect(await change(social, { visibility: 'private' })).toMatchObject({
        status: 'ready',
        audience: 'Your followers.',
      });
      expect((await change(social, { server: world.standIns.webhook.url })).status).toBe('connecting');
    });

    it("answers 404 for another user's rows on every route", async () => {
      const [owner, stranger] = [await world.person(), await world.person()];
      const hook = await owner.connect('webhook');
      const delivery = `deliveries/${(await owner.settled(await owner.arrive(), hook)).id}`;
      await notifyUser(world.platform, owner.id, { key: 'k', kind: 'silent-device', text: 'Silent.' });
      const destination = `destinations/${hook.destinationId}`;
      for (const [method, path, body] of [
        ...['GET', 'DELETE'].map((verb) => [verb, destination]),
        ['PATCH', destination, { name: 'Mine' }],
        ...['secret', 'connect', 'test', 'retry'].map((action) => ['POST', `${destination}/${action}`]),
        ['GET', `${destination}/venues`],
        ['PUT', `${destination}/venues/${stranger.place.id}`, { id: 'v', name: 'V' }],
        ['DELETE', `${destination}/venues/${owner.place.id}`],
        ['GET', delivery],
        ...['approve', 'resend', 'dismiss', 'undo'].map((action) => ['POST', `${delivery}/${action}`]),
        ['DELETE', `notices/${(await owner.get('notices')).items[0].id}`],
        ['POST', 'message-preview', { destinationId: hook.destinationId }],
        ['POST', 'message-preview', { placeId: owner.place.id }],
      ]) {
        expect([method, path, (await stranger.request(method, path, body)).status]).toEqual([method, path, 404]);
      }
      for (const list of ['destinations', 'deliveries', 'notices'])
        expect((await stranger.get(list)).items).toEqual([]);
    });

    it('previews a template', async () => {
      const person = await world.person();
      const body = { template: 'Hello {{ place | upcase }}', placeId: person.place.id };
      expect(await person.post('message-preview', body)).toEqual({ text: 'Hello CORNER CAFE' });
    });

    it('gives a notice once, in the API and on the picked channel alone', async () => {
      const person = await world.person();
      const [channel] = [await person.connect('webhook', { sendsNotices: true }), await person.connect('ntfy')];
      const notify = () =>
        notifyUser(world.platform, person.id, { key: 'clock', kind: 'wrong-clock', text: 'Wrong clock.' });
      await Promise.all([notify(), notify()]);
      await person.settled(null, channel, 'notice');
      expect(channel.posts).toMatchObject([{ type: 'notice.created', data: { text: 'Wrong clock.' } }]);
      await person.delete(`notices/${(await person.get('notices')).items[0].id}`);
      await notify();
      expect([(await person.get('notices')).items.length, (await person.get('deliveries')).items.length]).toEqual([
        0, 1,
      ]);
    });
  });

  describe('links', () => {
    async function asked(settings) {
      const person = await world.person();
      const topic = await person.connect('ntfy', { sendsNotices: true, ...settings });
      const question = visitAt(person.id, person.place, {
        status: 'asking',
        number: null,
        askUntil: Date.now() + HOUR,
      });
      await person.record(question, 'question');
      const { message, actions } = await until('the question', () => topic.posts[0]);
      const status = async () => (await person.get(`checkins/${question.id}`)).status;
      return { person, topic, question, message, yes: actions[0].url, no: actions[1].url, status };
    }

    it('checks in on a press of Yes, once, and not when the link is only fetched', async () => {
      const { person, topic, question, message, yes, no, status } = await asked();
      expect(message).toBe('Check in at Corner Cafe?');
      expect([(await fetch(yes)).status, await status()]).toEqual([200, 'asking']);
      expect([(await press(yes)).status, (await press(yes)).status, (await press(no)).status]).toEqual([200, 200, 409]);
      await person.settled(question, topic);
      expect(topic.posts.map((post) => post.message)).toEqual([message, 'Checked in at Corner Cafe.']);
      expect(JSON.stringify(await world.platform.store.all(deliveries, person.id))).not.toContain(
        yes.split('/').at(-1),
      );
    });

    it('names no place on a topic that others read, unless it is opted in', async () => {
      const { message, no, status } = await asked({ protected: false, optedInPlaces: [] });
      expect(message).not.toContain('Cafe');
      await fetch(no, { method: 'POST' });
      expect(await status()).toBe('declined');
    });

    it('refuses a token that has expired, been changed, or is for something else', async () => {
      const { person, question, yes, status } = await asked();
      const claims = { userId: person.id, visitId: question.id, yes: true, expiresAt: Date.now() - 1 };
      const expired = yes.replace(/[^/]+$/, sealLink(world.platform, 'answers', claims));
      for (const url of [expired, yes.slice(0, -3), yes.replace('/answers/', '/confirmations/')]) {
        expect((await press(url)).status).toBe(404);
      }
      expect(await status()).toBe('asking');
    });

    it('releases a weak check-in from the channel', async () => {
      const person = await world.person();
      const channel = await person.connect('ntfy', { sendsNotices: true, sendsCheckins: false });
      const social = await person.connect('mastodon');
      const visit = await person.arrive({ weak: true });
      await press((await until('the question', () => channel.posts[0])).actions[0].url);
      expect((await person.settled(visit, social)).state).toBe('sent');
    });

    it('mails an address only between its confirming and its unsubscribing', async () => {
      const person = await world.person();
      const [first, second] = [world.standIns.email.open(), world.standIns.email.open(person.email)];
      const made = await person.post('destinations', { kind: 'email', to: first.address });
      const confirmationAt = async (box) =>
        linkIn((await until('a mail', () => box.confirmations[0])).text, 'confirmations');
      const oldLink = await confirmationAt(first);
      const path = `destinations/${made.id}`;
      const moved = await person.patch(path, { settings: { to: person.email.toUpperCase() } });
      expect([made.seenByOthers, moved.seenByOthers, (await press(oldLink)).status]).toEqual([true, false, 404]);
      expect((await person.request('POST', 'destinations', { kind: 'email', to: person.email })).status).toBe(409);

      const link = await confirmationAt(second);
      await Promise.all([fetch(link), person.arrive()]);
      await person.settled(null, { destinationId: made.id }, 'confirmation');
      await person.post(`${path}/connect`);
      await until('the mail to come again', () => second.confirmations.length === 2);
      expect((await person.get(path)).status).toBe('confirming');
      await press(link);
      await person.settled(await person.arrive(), { destinationId: made.id });
      await press(linkIn(second.posts[0].headers['List-Unsubscribe'], 'unsubscriptions'));
      await person.arrive();
      const events = (await person.get('deliveries')).items.map(({ event }) => event);
      expect(events).toEqual(['arrival', 'confirmation', 'confirmation', 'confirmation']);
    });

    it('asks one address to confirm at most four times a day', async () => {
      const person = await world.person();
      const box = world.standIns.email.open('reluctant@example.org');
      const { id } = await person.post('destinations', { kind: 'email', to: box.address });
      const statuses = [];
      for (let mails = 1; mails <= 4; mails++) {
        await until('the mail', async () => (await person.get('deliveries?state=sent')).items.length === mails);
        statuses.push((await person.request('POST', `destinations/${id}/connect`)).status);
      }
      expect([statuses, box.confirmations.length]).toEqual([[200, 200, 200, 409], 4]);
    });

    it('finishes OAuth once, and in a browser that did not start it only after asking', async () => {
      const person = await world.person();
      const account = world.standIns.mastodon.open();
      const { id } = await person.post('destinations', { kind: 'mastodon', server: `${world.standIns.mastodon.url}/` });
      const { url } = await person.post(`destinations/${id}/connect`);
      const asking = await fetch(`${url}&account=${account.id}`);
      expect(await asking.text()).toContain(person.email);
      expect((await person.get(`destinations/${id}`)).status).toBe('connecting');

      const end = async (address) =>
        (await fetch(address, { method: 'POST', redirect: 'manual' })).headers.get('location');
      expect(await end(asking.url.replace('state=', 'state=x'))).toContain('/destinations?problem=');
      expect(await end(asking.url)).toBe(`${world.sojourn.url}/destinations?connected=${id}`);
      expect(await end(asking.url)).toContain('/destinations?problem=');
    });
  });

  it("sends system mail through the operator's server", async () => {
    const box = world.standIns.email.open();
    expect(isMailConfigured(world.platform)).toBe(true);
    await sendSystemMail(world.platform, { to: box.address, subject: 'Reset', text: 'Open this.' });
    expect(box.posts).toMatchObject([{ headers: { Subject: 'Reset', From: 'Sojourn <sojourn@example.org>' } }]);
  });
});
