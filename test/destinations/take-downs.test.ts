import { expect, it, vi } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { agreeTo, useWorld } from './world.ts';

const kinds = ['webhook', 'ntfy', 'google-calendar', 'mqtt', 'swarm', 'mastodon', 'facebook-page'];
const HOSTED = ['swarm', 'mastodon', 'facebook-page'];

const pendingOf = async (person) => (await person.get('deliveries?needsAttention=true')).items;
const noticesOf = async (person) => (await person.get('notices')).items.filter(({ kind }) => kind === 'undo-failed');

/** Waits until `count` take-downs have been reported as stuck, and gives them. */
async function stuck(person, count = 1) {
  await until('the notices', async () => (await noticesOf(person)).length === count);
  // A delivery has no reason while an attempt is running.
  return until('the reasons', () => pendingOf(person).then((all) => all.every(({ reason }) => reason) && all));
}

function isUp(kind, { posts, place }) {
  if (kind === 'mqtt') return place?.place === 'Corner Cafe';
  return kind === 'webhook' ? posts.at(-1).type === 'checkin.created' : posts.length > 0;
}

async function forgotten(person) {
  await until('the deliveries to go', async () => (await person.get('deliveries')).items.length === 0);
  expect(await noticesOf(person)).toEqual([]);
}

vi.setConfig({ maxConcurrency: 16 });

describeWith(['mosquitto', 'ntfy'], 'a take-down', () => {
  const world = useWorld({ kinds, people: 24, injectors: 1 });

  async function posted(kind) {
    const person = await world.person();
    const account = await person.connect(kind);
    const checkIn = async (place) => person.settled(await person.post('checkins', { placeId: place.id }), account);
    const { id, checkinId } = await checkIn(person.place);
    if (account.posts) await until('the post', () => isUp(kind, account));
    const paths = { delivery: `deliveries/${id}`, destination: `destinations/${account.destinationId}` };
    return { person, account, checkIn, id, checkin: `checkins/${checkinId}`, ...paths };
  }

  it.concurrent.each(kinds)('at %s waits through lapsed credentials, and goes on once reconnected', async (kind) => {
    const { person, account, checkin, destination, id } = await posted(kind);
    account.revoked = true;
    await person.delete(checkin);
    expect(await stuck(person)).toMatchObject([
      { id, state: 'undoing', reason: expect.stringMatching(/not been taken down.*reconnect/), actions: ['dismiss'] },
    ]);
    expect(isUp(kind, account)).toBe(true);

    account.revoked = false;
    await person.patch(destination, { enabled: false });
    if ((await person.post(`${destination}/connect`)).url) await agreeTo(person, account.destinationId, account);
    await until('the post to go', () => !isUp(kind, account));
    await forgotten(person);
  });

  it.concurrent('gets a notice of its own, also on the channel, when it is the second that day', async () => {
    const { person, account, checkin, checkIn, destination } = await posted('mastodon');
    const library = await person.addPlace({ name: 'Library' });
    await person.patch(destination, { optedInPlaces: [library.id] });
    const second = await checkIn(library);
    const channel = await person.connect('webhook', { sendsNotices: true, sendsCheckins: false });
    account.revoked = true;
    await person.delete(checkin);
    await stuck(person);
    expect((await person.post(`deliveries/${second.id}/undo`)).state).toBe('undoing');
    expect(await stuck(person, 2)).toHaveLength(2);
    const told = () => channel.posts.map(({ data }) => data.text).filter((text) => text.includes('taken down'));
    await until('the channel', () => told().length === 2);
    expect(told().toSorted()).toEqual([1, 2].map((number) => expect.stringContaining(`Check-in ${number} `)));
  });

  it.concurrent('can be dismissed, which leaves the post up and says so', async () => {
    const { person, account, delivery, checkin } = await posted('mastodon');
    account.revoked = true;
    await person.post(`${delivery}/undo`);
    await stuck(person);
    expect(await person.post(`${delivery}/dismiss`)).toMatchObject({
      state: 'dismissed',
      reason: expect.stringContaining('may still be there'),
      url: account.posts[0].url,
      actions: ['undo'],
    });
    expect([await pendingOf(person), await noticesOf(person)]).toEqual([[], []]);

    await person.delete(checkin);
    await stuck(person);
    await person.post(`${delivery}/dismiss`);
    await forgotten(person);
    expect(account.posts).toHaveLength(1);
  });

  it.concurrent('stays listed, with its link, once its destination is deleted', async () => {
    const { person, account, checkin, destination } = await posted('mastodon');
    account.revoked = true;
    await person.delete(checkin);
    await stuck(person);
    await person.delete(destination);
    await until('the new reason', async () => /remove it there yourself/.test((await pendingOf(person))[0].reason));
    expect(await stuck(person)).toMatchObject([{ state: 'undoing', url: account.posts[0].url, nextAttemptAt: null }]);
  });

  it.concurrent('has nothing left to do at a feed that was deleted', async () => {
    const { person, checkin, destination } = await posted('icalendar');
    await person.delete(destination);
    await person.delete(checkin);
    await forgotten(person);
  });

  it.concurrent.each(['mastodon', 'google-calendar'])('at %s waits for the account that has the post', async (kind) => {
    const { person, account, checkin } = await posted(kind);
    await agreeTo(person, account.destinationId, world.standIns[kind].open());
    await person.delete(checkin);
    expect(await stuck(person)).toMatchObject([{ reason: expect.stringContaining('posts somewhere else') }]);
    // A return to Google makes a new calendar, so the event in the old one is the user's to remove.
    if (kind !== 'mastodon') return;
    await agreeTo(person, account.destinationId, account);
    await forgotten(person);
    expect(account.posts).toEqual([]);
  });

  it.concurrent.each(HOSTED)("at %s takes the service's word that a post is gone, and not a proxy's", async (kind) => {
    const { person, account, checkin, id } = await posted(kind);
    account.outage = { status: 404, body: '404 page not found' };
    await person.delete(checkin);
    expect(await stuck(person)).toMatchObject([{ id, state: 'undoing' }]);
    Object.assign(account, { outage: undefined, posts: [] });
    await agreeTo(person, account.destinationId, account);
    await forgotten(person);
  });

  it('outlasts the retries of a post, and a restart', async () => {
    const { person, account, checkin, delivery } = await posted('mastodon');
    account.outage = { status: 503, body: {} };
    await person.delete(checkin);
    await until('20 attempts', async () => (await person.hurried(delivery)).attempts.length > 20);
    expect(await stuck(person)).toMatchObject([{ state: 'undoing' }]);

    await world.injectors[0].stop();
    account.outage = undefined;
    await person.hurried(delivery);
    await world.sojourn.serve('injector');
    await forgotten(person);
    expect(account.posts).toEqual([]);
  });
});
