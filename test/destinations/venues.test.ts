import { createECDH } from 'node:crypto';
import { HOUR } from '@sojourn/core/time';
import { deliveries, deliveryKey } from '@sojourn/delivery';
import { venueSummary } from '@sojourn/journal';
import { keepVenue } from '@sojourn/venues';
import { describe, expect, it } from 'vitest';
import { signedUp } from '../accounts/support/visitor.ts';
import { apiClient } from '../support/installation.ts';
import { east } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { decrypt } from './stand-ins/push.ts';
import { press, useWorld, visitAt } from './world.ts';

const CREDIT = '© OpenStreetMap contributors';
const ON = { sendsVenues: true };
const CHANNEL = { ...ON, sendsNotices: true, sendsCheckins: false };

describeWith(['ntfy', 'mosquitto'], 'venues at destinations', () => {
  const kinds = ['webhook', 'ntfy', 'email', 'mqtt', 'swarm', 'mastodon', 'google-calendar', 'web-push'];
  const world = useWorld({ kinds, people: 20, injectors: 1 });

  async function newPerson(draft) {
    const person = await world.person();
    const addVenue = (name, metres, more) =>
      keepVenue(world.platform.store, person.id, { key: name, name, ...east(metres), credit: CREDIT, ...more });
    const venue = await addVenue('Blue Bakery', 5000, draft);
    const place = venueSummary(venue);
    return Object.assign(person, {
      venue,
      addVenue,
      guessed: (more) => person.arrive({ place, ...more }),
      confirmed: (more) => person.arrive({ place, confirmedAt: Date.now(), ...more }),
      hide: (metres = 5000) => person.addPlace({ name: 'Clinic', mode: 'private', radius: 30, ...east(metres) }),
      async asked(names = ['Green Grocer', 'Far Florist']) {
        const others = await Promise.all(names.map((name, i) => addVenue(name, 5050 + 200 * i)));
        const guesses = [venue, ...others].map((each) => ({ ...each, source: 'own', probability: 0.2, distance: 9 }));
        const asking = { place, guesses, status: 'asking', number: null, askUntil: Date.now() + HOUR };
        return person.record(visitAt(person.id, place, asking), 'question');
      },
    });
  }
  const feedOf = async ({ feedUrl }) => (await (await fetch(feedUrl)).text()).replaceAll('\r\n ', '');
  const firstPost = (account) => until('a post', () => account.posts[0]);

  describe.concurrent('a check-in', () => {
    it('goes nowhere that has not opted in, not even when resent, and then says its kind and note', async () => {
      const person = await newPerson();
      const all = [await person.connect('webhook'), await person.connect('mqtt'), await person.connect('icalendar')];
      const [hook, home, feed] = all;
      const visit = await person.leave(await person.confirmed({ note: 'Rye, sliced' }));
      for (const account of all) {
        await person.post(`deliveries/${(await person.settled(visit, account)).id}/resend`);
        expect((await person.settled(visit, account)).reason).toMatch(/Venues are not switched on/);
      }
      expect((await person.settled(visit, hook, 'departure')).state).toBe('skipped');
      expect(JSON.stringify([hook.posts, home.posts, home.place, await feedOf(feed)])).not.toContain('Bakery');

      for (const { destinationId } of all) await person.patch(`destinations/${destinationId}`, ON);
      const next = await person.confirmed({ note: 'Rye' });
      for (const account of all) expect((await person.settled(next, account)).state).toBe('sent');
      expect(hook.posts[0].data).toMatchObject({
        place: { name: 'Blue Bakery', kind: 'venue', credit: CREDIT },
        note: 'Rye',
      });
      expect(await firstPost(home)).toMatchObject({ place: 'Blue Bakery', place_kind: 'venue', note: 'Rye' });
      expect(await feedOf(feed)).toMatch(/DESCRIPTION:Rye\\nArrived at .*\\n© OpenStreetMap/);
      await person.settled(await person.arrive({ arrivedAt: Date.now() - HOUR }), hook);
      expect(hook.posts[1].data).toMatchObject({ place: { kind: 'place' }, note: null });

      await person.patch(`destinations/${home.destinationId}`, { sendsVenues: false });
      await until('the venue to go', () => home.place.place !== 'Blue Bakery');
    });

    it('is taken down, not corrected, when it moves from a place to a venue', async () => {
      const person = await newPerson();
      const [hook, calendar] = [await person.connect('webhook'), await person.connect('google-calendar')];
      const visit = await person.arrive();
      for (const account of [hook, calendar]) await person.settled(visit, account);
      await person.record({ ...visit, place: venueSummary(person.venue), confirmedAt: Date.now() }, 'correction');
      for (const account of [hook, calendar]) expect((await person.settled(visit, account)).state).toBe('undone');
      expect(hook.posts.map(({ type }) => type)).toEqual(['checkin.created', 'checkin.deleted']);
      expect(JSON.stringify([hook.posts, calendar.posts])).not.toContain('Bakery');
    });

    it('waits for a yes before other people see a guess', async () => {
      const person = await newPerson();
      const [social, mine] = [await person.connect('mastodon', ON), await person.connect('webhook', ON)];
      const feed = await person.connect('icalendar', { ...ON, markedSeenByOthers: true });
      const channel = await person.connect('web-push', CHANNEL);
      const visit = await person.guessed();
      const states = await Promise.all([social, mine, feed].map((account) => person.settled(visit, account)));
      expect(states.map(({ state }) => state)).toEqual(['asking', 'sent', 'skipped']);
      expect([social.posts, await feedOf(feed)]).toEqual([[], expect.not.stringContaining('Bakery')]);

      await press((await firstPost(channel)).buttons[0].url);
      expect((await person.settled(visit, social)).state).toBe('sent');
      expect(await feedOf(feed)).not.toContain('Bakery');
      await person.post(`deliveries/${states[2].id}/resend`);
      await person.settled(visit, feed);
      expect(await feedOf(feed)).toContain('Bakery');
    });

    it('posts the venue that the user chose, not the guess that was waiting', async () => {
      const person = await newPerson();
      const social = await person.connect('mastodon', ON);
      const visit = await person.guessed();
      await person.settled(visit, social);
      const place = venueSummary(await person.addVenue('Green Grocer', 5020));
      await person.record({ ...visit, place, confirmedAt: Date.now() }, 'correction');
      await person.settled(visit, social);
      expect(social.posts).toMatchObject([{ status: 'At Green Grocer.' }]);
    });

    it('drops a guess from a feed and a broker once they are marked as seen by others', async () => {
      const person = await newPerson();
      const all = [await person.connect('icalendar', ON), await person.connect('mqtt', ON)];
      const visit = await person.guessed();
      for (const account of all) await person.settled(visit, account);
      await until('the venue', () => all[1].place.place === 'Blue Bakery');
      for (const { destinationId } of all)
        await person.patch(`destinations/${destinationId}`, { markedSeenByOthers: true });
      expect(await feedOf(all[0])).not.toContain('Bakery');
      await until('the venue to go', () => all[1].place.place === 'away');
    });

    it('goes nowhere once a private place covers its venue', async () => {
      const person = await newPerson();
      const all = [];
      for (const kind of ['webhook', 'icalendar', 'mqtt']) all.push(await person.connect(kind, ON));
      const [hook, feed, home] = all;
      const visit = await person.confirmed();
      for (const account of all) expect((await person.settled(visit, account)).state).toBe('sent');
      await until('the venue', () => home.place.place === 'Blue Bakery');
      await person.hide();
      // Any edit spares the wait for the next regular check.
      await person.patch(`destinations/${home.destinationId}`, { name: 'Home' });
      await until('the venue to go', () => home.place.place === 'away');
      await person.leave(visit);
      // The API hides these deliveries too.
      const key = deliveryKey(person.id, visit.id, 'departure', hook.destinationId);
      const reason = await until(
        'the skip',
        async () => (await world.platform.store.get(deliveries, person.id, key)).reason,
      );
      expect(reason).toMatch(/private place/);
      expect(hook.posts).toHaveLength(1);
      expect(await feedOf(feed)).not.toContain('Bakery');
      expect(JSON.stringify(await person.get('deliveries'))).not.toContain('Bakery');
    });

    it('posts an imported venue to Swarm with no search, and shouts the note', async () => {
      const person = await newPerson({ swarmId: 'imported' });
      const swarm = await person.connect('swarm', { ...ON, template: 'Here!' });
      await person.settled(await person.confirmed({ note: '{{ name }} & rye' }), swarm);
      expect(swarm.posts).toMatchObject([{ venue: { id: 'imported' }, shout: '{{ name }} & rye' }]);
    });

    it('lets the user pick the Swarm venue for any other, and resends no note that was removed', async () => {
      const person = await newPerson({ name: 'Library' });
      const swarm = await person.connect('swarm', ON);
      const visit = await person.confirmed({ note: 'Rash words' });
      const { id, reason } = await person.settled(visit, swarm);
      expect([reason, swarm.posts]).toEqual([expect.stringMatching(/does not know which venue/), []]);
      await person.record({ ...visit, note: undefined }, 'correction');
      const path = `destinations/${swarm.destinationId}/venues`;
      const [found] = (await person.get(`${path}?placeId=${person.venue.id}`)).items;
      await person.put(`${path}/${person.venue.id}`, { id: found.id, name: found.name });
      await person.post(`deliveries/${id}/resend`);
      await person.settled(visit, swarm);
      expect(swarm.posts).toMatchObject([{ venue: { id: 'v2' }, shout: 'At Library.' }]);
      const shown = async () =>
        [(await person.get('destinations')).items[0], (await person.get('me/export')).destinations[0]].map(
          ({ venues }) => person.venue.id in venues,
        );
      expect(await shown()).toEqual([true, true]);
      await person.hide();
      expect((await person.request('GET', `${path}?placeId=${person.venue.id}`)).status).toBe(404);
      expect(await shown()).toEqual([false, false]);
    });

    it('keeps a note as text, and follows a change of it in a calendar', async () => {
      const person = await newPerson();
      const template = '{{ place }}{% if note %}: {{ note }}{% endif %}';
      const social = await person.connect('mastodon', { ...ON, template });
      const calendar = await person.connect('google-calendar', ON);
      const visit = await person.confirmed({ note: '@all <b>' });
      for (const account of [social, calendar]) await person.settled(visit, account);
      expect(social.posts[0].status).toBe('Blue Bakery: @\u200ball <b>');
      expect(calendar.posts[0].description).toMatch(/^@all &[^<]+$/);
      await person.record({ ...visit, note: 'Later' }, 'correction');
      await person.settled(visit, calendar, 'correction');
      expect(calendar.posts[0].description).toMatch(/^Later\n/);
      expect((await person.settled(await person.confirmed(), social)).text).toBe('Blue Bakery');
    });
  });

  describe.concurrent('a question', () => {
    it('offers the next best venues on every channel, and a link checks in at one', async () => {
      const person = await newPerson();
      const [topic, hook] = [await person.connect('ntfy', CHANNEL), await person.connect('webhook', CHANNEL)];
      const browser = await person.connect('web-push', CHANNEL);
      const box = await person.connect('email', CHANNEL, person.email);
      const { id } = await person.asked();
      const [note, event, push, mail] = await Promise.all([topic, hook, browser, box].map(firstPost));
      const labels = ['Yes', 'Green Grocer', 'Far Florist'];
      expect([note.message, push.text]).toEqual(Array(2).fill(`At Blue Bakery?\n${CREDIT}`));
      for (const buttons of [note.actions, push.buttons]) expect(buttons.map(({ label }) => label)).toEqual(labels);
      expect(mail.text.match(/^[\w ]+(?=: http\S+answers)/gm)).toEqual([...labels, 'No']);
      expect(mail.text).toContain('OpenStreetMap');
      expect(event).toMatchObject({
        type: 'question.created',
        data: { text: 'At Blue Bakery?', credit: CREDIT, others: [{ name: 'Green Grocer' }, { name: 'Far Florist' }] },
      });

      expect((await press(note.actions[1].url)).status).toBe(200);
      expect(await person.get(`checkins/${id}`)).toMatchObject({
        status: 'checked-in',
        place: { name: 'Green Grocer' },
      });
    });

    it('names no venue, and takes no answer, on a channel that others see or that has not opted in', async () => {
      const person = await newPerson();
      const topic = await person.connect('ntfy', { ...CHANNEL, protected: false });
      const hook = await person.connect('webhook', { sendsNotices: true });
      await person.asked();
      const [note, event] = await Promise.all([topic, hook].map(firstPost));
      expect([note.click, event.type]).toEqual([`${world.sojourn.url}/`, 'notice.created']);
      expect(JSON.stringify([note, event])).not.toMatch(/Bakery|Grocer|answers/);
    });

    it('leaves out a venue beside a private place', async () => {
      const person = await newPerson();
      const browser = await person.connect('web-push', CHANNEL);
      await person.hide(5250);
      await person.asked();
      expect((await firstPost(browser)).buttons.map(({ label }) => label)).toEqual(['Yes', 'Green Grocer', 'No']);
    });
  });

  describe.concurrent('web push', () => {
    it("has a stand-in that opens RFC 8291's example", () => {
      const bytes = (text) => Buffer.from(text, 'base64url');
      const pair = createECDH('prime256v1');
      pair.setPrivateKey(bytes('q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94'));
      const message =
        'DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl' +
        '7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN';
      expect(decrypt(bytes(message), pair, bytes('BTBZMqHH6r4Tts7J_aSIgg'))).toBe(
        'When I grow up, I want to be a watermelon',
      );
    });

    it("fits the longest names, under the installation's key and one tag, and expires with its question", async () => {
      const long = '🥐'.repeat(200);
      const person = await newPerson({ name: long, credit: long });
      const browser = await person.connect('web-push', CHANNEL);
      const { id, state } = await person.settled(await person.asked([`a${long}`, `b${long}`]), browser, 'question');
      expect(state).toBe('sent');
      const { pushKey } = await person.get('installation');
      expect(browser.posts).toMatchObject([{ signer: pushKey, tag: id, headers: { topic: id, urgency: 'high' } }]);
      expect(Number(browser.posts[0].headers.ttl)).toSatisfy((seconds) => seconds > 3000 && seconds <= 3600);
    });

    it('refuses wrong keys, keeps the endpoint secret, and stops at a subscription that has expired', async () => {
      const person = await world.person();
      const browser = Object.assign(await person.connect('web-push'), { expired: true });
      const good = { kind: 'web-push', ...world.standIns['web-push'].settings(browser) };
      for (const field of ['p256dh', 'auth', 'endpoint']) {
        const reply = await person.request('POST', 'destinations', { ...good, [field]: 'B'.repeat(87) });
        expect(reply).toMatchObject({ status: 400, body: { field } });
      }
      expect((await person.settled(await person.arrive(), browser)).state).toBe('reconnect');
      expect(JSON.stringify(await person.get('destinations'))).not.toContain(browser.id);
    });

    it('sends nothing to a browser whose session has ended', async () => {
      const visitor = await signedUp(world.sojourn, await world.sojourn.addUser('--admin'));
      const browser = world.standIns['web-push'].open();
      const { token } = (await visitor.post('me/tokens', { name: 'Tests' })).body;
      const user = apiClient(world.sojourn.url, token);
      const { body } = await visitor.post('destinations', {
        kind: 'web-push',
        ...world.standIns['web-push'].settings(browser),
      });
      await user.post(`destinations/${body.id}/test`);
      await firstPost(browser);
      await visitor.post('auth/sign-out');
      await user.post(`destinations/${body.id}/test`);
      await until('the stop', async () => (await user.get(`destinations/${body.id}`)).status === 'reconnect');
      expect(browser.posts).toHaveLength(1);
    });
  });
});
