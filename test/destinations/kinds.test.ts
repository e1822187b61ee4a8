import { HOUR } from '@sojourn/core/time';
import { recheckShownPlaces, shownPlaces } from '@sojourn/delivery';
import { visits } from '@sojourn/journal';
import ICAL from 'ical.js';
import { expect, it } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { swarmCheckin } from './stand-ins/swarm.ts';
import { agreeTo, useWorld } from './world.ts';

const AWKWARD = '@everyone <b>\r\nBcc: #x; {{ name }} & @[4]';
const ON_ONE_LINE = AWKWARD.replace('\r\n', ' ');
const iso = (time) => new Date(time).toISOString();

describeWith(['ntfy'], 'what each kind posts', () => {
  const kinds = ['ntfy', 'email', 'google-calendar', 'swarm', 'mastodon', 'facebook-page'];
  const world = useWorld({ kinds, people: 33, injectors: 1 });

  async function posted(kind, { settings, place, facts } = {}) {
    const person = await world.person(place);
    const account = await person.connect(kind, settings);
    const visit = await person.arrive(facts);
    return { person, account, visit, delivery: await person.settled(visit, account), post: account.posts?.[0] };
  }
  const awkward = { place: { name: AWKWARD } };

  it.concurrent.each(['ntfy', 'google-calendar', 'swarm', 'mastodon', 'facebook-page'])(
    'undoes at %s',
    async (kind) => {
      const { person, account, visit, delivery } = await posted(kind);
      expect(account.posts).toHaveLength(1);
      await person.post(`deliveries/${delivery.id}/undo`);
      expect([(await person.settled(visit, account)).state, account.posts]).toEqual(['undone', []]);
    },
  );

  it.concurrent.each([
    ['ntfy', {}, 1],
    ['ntfy', { protected: false }, 0],
    ...kinds.slice(1).map((kind) => [kind, {}, 0]),
  ])('tests %s with %o, posting only what nobody else sees', async (kind, settings, posts) => {
    const person = await world.person();
    const account = await person.connect(kind, settings);
    await person.post(`destinations/${account.destinationId}/test`);
    expect([(await person.settled(null, account, 'test')).state, account.posts.length]).toEqual(['sent', posts]);
  });

  it('is direct on Mastodon by default, and mentions nobody', async () => {
    const { post } = await posted('mastodon', awkward);
    expect(post.visibility).toBe('direct');
    expect(post.status).not.toMatch(/[@#][^\u200b]/);
    expect(post.status.replaceAll('\u200b', '')).toBe(`At ${ON_ONE_LINE}.`);
  });

  it("prefers the place's template to the destination's, and counts visits", async () => {
    const template = '{{ name }}, check-in {{ number }}, visit {{ visits }}';
    const { person, account, post } = await posted('ntfy', { settings: { template }, facts: { number: 7 } });
    expect(post.message).toBe(`${person.email.split('@')[0]}, check-in 7, visit 1`);
    await person.patch(`places/${person.place.id}`, { message: 'Visit {{ visits }} to {{ place }}' });
    expect((await person.settled(await person.arrive(), account)).text).toBe('Visit 2 to Corner Cafe');
  });

  it('posts to a Facebook Page with its place, and asks which of several Pages', async () => {
    const person = await world.person(awkward.place);
    const account = await person.connect('facebook-page');
    await person.put(`destinations/${account.destinationId}/venues/${person.place.id}`, { id: '555', name: 'Cafe' });
    await person.settled(await person.arrive(), account);
    expect(account.posts).toMatchObject([{ place: '555', message: expect.not.stringContaining('@[') }]);

    account.pages = ['Bakery', 'Choir'];
    const { id } = await person.post('destinations', { kind: 'facebook-page' });
    expect((await agreeTo(person, id, account)).searchParams.get('problem')).toContain('Choir (101)');
    await person.patch(`destinations/${id}`, { settings: { page: 'choir' } });
    await agreeTo(person, id, account);
    expect(await person.get(`destinations/${id}`)).toMatchObject({ status: 'ready', account: 'Choir' });
  });

  it('finds a Facebook Page that a business portfolio owns', async () => {
    const person = await world.person();
    const account = Object.assign(world.standIns['facebook-page'].open(), { pages: [] });
    const { id } = await person.post('destinations', { kind: 'facebook-page' });
    expect((await agreeTo(person, id, account)).searchParams.get('problem')).toContain('business portfolio');
    account.portfolioPages = ['Brewery'];
    await agreeTo(person, id, account);
    expect(await person.get(`destinations/${id}`)).toMatchObject({ status: 'ready', account: 'Brewery' });
  });

  it('offers a share link for a Facebook profile, on the channel too', async () => {
    const person = await world.person();
    const channel = await person.connect('ntfy', { sendsNotices: true, sendsCheckins: false });
    const share = await person.connect('facebook-share');
    const { state, url } = await person.settled(await person.arrive(), share);
    expect([state, new URL(url).pathname]).toEqual(['offered', '/dialog/share']);
    expect((await until('the link', () => channel.posts[0])).click).toBe(url);
  });

  it('checks in privately on Swarm, only at a confirmed venue, and not after the user has', async () => {
    const { person, account, post } = await posted('swarm');
    expect(post).toMatchObject({ private: true, venue: { id: 'v1' } });
    const venues = `destinations/${account.destinationId}/venues`;
    expect((await person.get(venues)).items.map(({ name, visits }) => [name, visits])).toEqual([
      ['Library', 4],
      ['Corner Cafe', 3],
    ]);

    const library = await person.addPlace({ name: 'Library' });
    await person.patch(`destinations/${account.destinationId}`, { optedInPlaces: [library.id] });
    const arriveThere = async () => person.settled(await person.arrive({}, library), account);
    expect((await arriveThere()).reason).toMatch(/no confirmed venue/);
    const [{ id, name }] = (await person.get(`${venues}?placeId=${library.id}`)).items;
    await person.put(`${venues}/${library.id}`, { id, name });

    account.posts = [swarmCheckin(id)];
    expect((await arriveThere()).reason).toMatch(/already checked in/);
    account.posts = [swarmCheckin(id, { createdAt: (Date.now() - 24 * HOUR) / 1000 })];
    expect((await arriveThere()).state).toBe('sent');
  });

  it('removes a Swarm check-in that did not come out private', async () => {
    const person = await world.person();
    const account = Object.assign(await person.connect('swarm'), { ignoresBroadcast: true });
    expect([(await person.settled(await person.arrive(), account)).state, account.posts]).toEqual(['failed', []]);
  });

  it('keeps one Google event for a visit: ended, corrected, and removed when moved to an excluded place', async () => {
    const settings = { template: '{{ place }}' };
    const { person, account, visit, post } = await posted('google-calendar', {
      ...awkward,
      settings,
      facts: { late: true },
    });
    expect(post).toMatchObject({
      summary: ON_ONE_LINE,
      visibility: 'private',
      description: expect.not.stringContaining('<'),
    });
    const { leftAt } = await person.leave(visit);
    await person.settled(visit, account, 'departure');
    const [library, clinic] = [await person.addPlace({ name: 'Library' }), await person.addPlace({ name: 'Clinic' })];
    await person.patch(`checkins/${visit.id}`, { placeId: library.id });
    await person.settled(visit, account, 'correction');
    expect(account.posts).toMatchObject([{ summary: 'Library', end: { dateTime: iso(leftAt) } }]);

    await agreeTo(person, account.destinationId, account);
    expect(account.calendars).toHaveLength(1);
    await person.patch(`destinations/${account.destinationId}`, { excludedPlaces: [clinic.id] });
    await person.patch(`checkins/${visit.id}`, { placeId: clinic.id });
    expect([(await person.settled(visit, account)).state, account.posts]).toEqual(['undone', []]);
  });

  it('serves a feed that a parser reads, until its address is replaced', async () => {
    const name = `${AWKWARD}, \\ ${'é😀'.repeat(30)}`;
    const { person, account, visit, delivery } = await posted('icalendar', { place: { name } });
    const read = async (url = account.feedUrl) => {
      const text = await (await fetch(url)).text();
      expect(text.split('\r\n').filter((line) => Buffer.byteLength(line) > 75)).toEqual([]);
      return new ICAL.Component(ICAL.parse(text)).getAllSubcomponents('vevent').map((event) => new ICAL.Event(event));
    };
    const [open] = await read();
    expect([open.summary, open.startDate.toUnixTime()]).toEqual([
      name.replace('\r\n', ' '),
      Math.floor(visit.arrivedAt / 1000),
    ]);
    const etag = (await fetch(account.feedUrl)).headers.get('etag');
    expect((await fetch(account.feedUrl, { headers: { 'if-none-match': etag } })).status).toBe(304);

    const { leftAt } = await person.leave(visit);
    const [over] = await read();
    expect([over.uid, over.sequence, over.endDate.toUnixTime()]).toEqual([open.uid, 1, Math.floor(leftAt / 1000)]);

    const { feedUrl } = await person.post(`destinations/${account.destinationId}/secret`);
    expect((await fetch(account.feedUrl)).status).toBe(404);
    await person.post(`deliveries/${delivery.id}/undo`);
    expect(await read(feedUrl)).toEqual([]);
  });

  it('puts earlier check-ins in a feed that nobody else sees, until their place is made private', async () => {
    const person = await world.person();
    for (const facts of [{}, { logOnly: true }, { origin: 'trial' }, { status: 'declined' }])
      await person.arrive(facts);
    const [own, shared] = [
      await person.connect('icalendar'),
      await person.connect('icalendar', { markedSeenByOthers: true }),
    ];
    const events = async ({ feedUrl }) => (await (await fetch(feedUrl)).text()).split('BEGIN:VEVENT').length - 1;
    expect([await events(own), await events(shared)]).toEqual([1, 0]);
    await person.patch(`places/${person.place.id}`, { mode: 'private' });
    expect(await events(own)).toBe(0);
  });
});

describeWith(['mosquitto'], 'MQTT', () => {
  const world = useWorld({ kinds: ['mqtt'], people: 12, injectors: 1 });

  const shows = (home, place) => until(`the place to be ${place}`, () => home.place?.place === place);

  /** Someone whom a broker shows at the cafe, with nothing more on its way there. */
  async function atCafe(facts) {
    const person = await world.person();
    const home = await person.connect('mqtt');
    const visit = await person.arrive(facts);
    await person.settled(visit, home);
    await until(
      'rest',
      async () => (await world.platform.store.get(shownPlaces, person.id, home.destinationId)).fingerprint,
    );
    await shows(home, 'Corner Cafe');
    return { person, home, visit, path: `destinations/${home.destinationId}` };
  }
  /** Skips the half minute until the next comparison. */
  const later = ({ id }) => recheckShownPlaces(world.platform, id);

  it.concurrent.each([
    ['a deletion without undo', 'away', ({ person, visit }) => person.delete(`checkins/${visit.id}?undo=false`)],
    ['an exclusion', 'away', ({ person, path }) => person.patch(path, { excludedPlaces: [person.place.id] })],
    ['switching off', null, ({ person, path }) => person.patch(path, { enabled: false })],
    [
      'a correction',
      'Library',
      async ({ person, visit }) =>
        person.patch(`checkins/${visit.id}`, { placeId: (await person.addPlace({ name: 'Library' })).id }),
    ],
    [
      'making the place private',
      'away',
      ({ person }) => person.patch(`places/${person.place.id}`, { mode: 'private' }).then(() => later(person)),
    ],
    ['deleting the destination', undefined, ({ person, path }) => person.delete(path)],
    ['changing the topic', undefined, ({ person, path }) => person.patch(path, { settings: { topic: 'elsewhere' } })],
    ['deleting the account', undefined, ({ person }) => person.delete('me')],
  ])('after %s, shows %s as the place', async (_, place, act) => {
    const scene = await atCafe();
    await act(scene);
    await shows(scene.home, place);
    expect(scene.home.posts).toHaveLength(1);
  });

  it.concurrent('shows no place during a pause, and the truth after it', async () => {
    const { person, home, visit } = await atCafe();
    await person.put('pause', { record: true });
    await shows(home, null);
    await person.leave(visit);
    await person.delete('pause');
    await shows(home, 'away');
    expect(home.posts).toHaveLength(1);
  });

  it.concurrent('stops showing a check-in by hand after 30 minutes', async () => {
    const { person, home, visit } = await atCafe({ origin: 'manual' });
    await world.platform.store.put(visits, person.id, visit.id, { ...visit, arrivedAt: Date.now() - 0.51 * HOUR });
    await later(person);
    await shows(home, 'away');
    expect(home.place).toEqual({ place: 'away', place_id: null });
  });

  it('is discovered by Home Assistant, and follows the current place through a stop inside it', async () => {
    const person = await world.person({ name: 'Campus' });
    const [cafe, clinic] = [await person.addPlace({ name: 'Cafe/#+' }), await person.addPlace({ name: 'Clinic' })];
    const home = await person.connect('mqtt', { excludedPlaces: [clinic.id] });
    const { retained } = world.standIns.mqtt;
    const campus = await person.arrive();
    await person.settled(campus, home);
    const sensor = await retained(`homeassistant/sensor/sojourn_${home.destinationId}/config`);
    expect((await retained(sensor.state_topic)).place).toBe('Campus');
    const after = async (place, visit, event) => {
      await person.settled(visit, home, event);
      await shows(home, place);
    };

    const stop = await person.arrive({}, cafe);
    await after('Cafe/#+', stop);
    await after('Cafe/#+', await person.arrive({}, clinic));
    await after('Campus', await person.leave(stop), 'departure');
    await after('Campus', await person.arrive({ origin: 'trial' }, cafe));
    await after('away', await person.leave(campus), 'departure');

    await until('the events', () => home.posts.length === 5);
    const types = home.posts.map((event) => event.event_type);
    expect(types).toEqual(['arrival', 'arrival', 'departure', 'trial', 'departure']);
    expect(home.posts.slice(1, 4).map(({ message }) => message)).toEqual([
      'Checked in at Cafe/#+.',
      'Left Cafe/#+.',
      'Trial: Checked in at Cafe/#+.',
    ]);
    const { event_types } = await retained(`homeassistant/event/sojourn_${home.destinationId}/config`);
    expect(event_types).toEqual(expect.arrayContaining(types));
  });
});
