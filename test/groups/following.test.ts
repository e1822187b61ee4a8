import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { deliveries, destinations, reportGroupEvent } from '@sojourn/delivery';
import { groupEvents } from '@sojourn/groups';
import { inTransaction } from '@sojourn/platform';
import { connectAsync } from 'mqtt';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { start } from '../../services/injector/src/start.ts';
import { startBroker } from '../destinations/stand-ins/broker.ts';
import { startNtfyRelay } from '../destinations/stand-ins/ntfy.ts';
import { startPushService } from '../destinations/stand-ins/push.ts';
import { startSmtp } from '../destinations/stand-ins/smtp.ts';
import { east } from '../support/phone.ts';
import { describeWith } from '../support/programs.ts';
import { until } from '../support/wait.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { START, useGroupWorld } from './world.ts';

const world = useGroupWorld();
let [push, smtp] = [];
beforeAll(async () => {
  [push, smtp] = await Promise.all([startPushService(), startSmtp()]);
});
afterAll(() => Promise.all([push.close(), smtp.close()]));

/** An injector runs only here, as a jump of the clock during an attempt would end its lease. */
async function sendUntil(what, probe) {
  const injector = await start(world.platform);
  return until(what, probe).finally(() => injector.stop());
}

async function connect(user, kind, standIn, account, more) {
  const { id } = await user.call('POST', 'destinations', { kind, ...standIn.settings(account), ...more });
  return Object.assign(account, { destinationId: id });
}

const addBrowser = (user, more) => connect(user, 'web-push', push, push.open(), { sendsCheckins: false, ...more });

async function addMail(user, more) {
  const mailbox = await connect(user, 'email', smtp, smtp.open(user.email), more);
  const { text } = await sendUntil('a confirmation', () => mailbox.confirmations[0]);
  await world.app.inject({ method: 'POST', url: /\/api\/v1\/links\/confirmations\/[\w-]+/.exec(text)[0] });
  return mailbox;
}

async function addWebhook(user, more) {
  const receiver = await startWebhookReceiver();
  onTestFinished(receiver.close);
  const { id } = await user.call('POST', 'destinations', { kind: 'webhook', url: receiver.url, ...more });
  return Object.assign(receiver, { id });
}

async function settled(groupId, ...users) {
  const { store } = world.platform;
  await sendUntil('all to be sent', async () => {
    if (await store.count(groupEvents, groupId, { sequence: null })) return false;
    const owners = [groupId, ...users.map(({ id }) => id)];
    const all = await Promise.all(owners.map((owner) => store.all(deliveries, owner)));
    return all.flat().every(({ state }) => state !== 'waiting');
  });
}

async function family(options) {
  const made = await world.family(options);
  const { child, parent, group, groupId, school } = made;
  const follow = (user, choice, more) =>
    user.call('PUT', `${group}/following`, { follows: [{ userId: child.id, placeId: school.id, ...choice }], ...more });
  const miss = () => {
    const news = { type: 'missed', expectationId: 'e', place: school, by: world.now, isPhoneSilent: false };
    return inTransaction(world.platform, (transaction) => reportGroupEvent(transaction, groupId, child.id, news));
  };
  async function schoolDay(...others) {
    await child.report(0, 20);
    await settled(groupId, parent, ...others);
    await child.driveOff();
    await settled(groupId, parent, ...others);
  }
  return { ...made, follow, miss, schoolDay };
}

const textsOf = ({ posts }) => posts.map(({ text }) => text);
const ARRIVED = 'Child reached School at 08:00';
const LEFT = expect.stringMatching(/^Child left School at 08:(19|20), after (19|20) min$/);

describe('a follower', () => {
  it('hears by default on their browser and by mail, and nowhere that is only for their own check-ins', async () => {
    const { parent, follow, schoolDay } = await family();
    const [browser, mailbox, hook] = [await addBrowser(parent), await addMail(parent), await addWebhook(parent)];
    await parent.call('POST', 'destinations', { kind: 'icalendar' });
    await parent.call('POST', 'destinations', { kind: 'ntfy', server: hook.url, topic: 'open' });
    expect(await follow(parent, { departures: true })).toMatchObject({ channels: null, problem: null });
    await schoolDay();
    expect(textsOf(browser)).toEqual([ARRIVED, LEFT]);
    expect(mailbox.posts.map(({ headers }) => headers.Subject)).toEqual([ARRIVED, LEFT]);
    const kinds = (await parent.list('deliveries')).map(({ destination }) => destination.kind);
    expect([[...new Set(kinds)].sort(), hook.requests]).toEqual([['email', 'web-push'], []]);
  });

  it('chooses departures alone, and a webhook, which cannot take them for their own', async () => {
    const { parent, child, groupId, follow, schoolDay } = await family();
    const [browser, hook] = [await addBrowser(parent), await addWebhook(parent)];
    await follow(parent, { arrivals: false, departures: true }, { channels: [hook.id] });
    await schoolDay();
    const data = { userId: child.id, groupId, name: 'Child', number: null, text: LEFT };
    expect(hook.requests.map(({ event }) => event)).toMatchObject([{ type: 'followed.ended', data }]);
    expect(browser.posts).toEqual([]);
  });

  it('is told why no channel can carry it, and refused one that never could', async () => {
    const { parent, child, group, school, follow } = await family();
    expect((await follow(parent)).problem).toMatch(/until you have a channel/);
    const marked = await addBrowser(parent, { markedSeenByOthers: true });
    expect(await follow(parent, {}, { channels: [marked.destinationId] })).toMatchObject({
      problem: expect.stringMatching(/until you have a channel/),
      destinations: [{ chosen: true, problem: expect.stringMatching(/Other people see/) }],
    });
    await addBrowser(parent);
    expect((await follow(parent)).problem).toMatch(/none of the channels/);
    expect((await follow(parent, {}, { channels: null })).problem).toBeNull();

    const feed = await parent.call('POST', 'destinations', { kind: 'icalendar' });
    const one = { userId: child.id, placeId: school.id };
    const wrong = [
      { channels: [feed.id] },
      { channels: [(await addBrowser(child)).destinationId] },
      { follows: [one, one] },
      { follows: [{ ...one, userId: parent.id }] },
      { follows: [{ ...one, userId: (await world.person('Stranger')).id }] },
      { follows: [{ ...one, placeId: (await parent.call('POST', 'places', { name: 'Own', ...east(5000) })).id }] },
    ];
    for (const body of wrong) expect(await parent.status('PUT', `${group}/following`, body)).toBe(400);
  });

  it('who got an alarm hears of the arrival once, though they follow only departures', async () => {
    const { parent, groupId, group, follow, miss, schoolDay } = await family();
    const latecomer = await world.join(parent, group, await world.person('Aunt'));
    const [browser, other] = [await addBrowser(parent), await addBrowser(latecomer)];
    await follow(parent, { arrivals: false, departures: true });
    await miss();
    await settled(groupId, parent);
    await follow(latecomer, { arrivals: false, departures: true });
    world.now += 10 * MINUTE;
    await schoolDay(latecomer);
    world.now += 6 * HOUR;
    await schoolDay(latecomer);
    const left = expect.stringMatching(/^Child left/);
    expect(textsOf(browser)).toEqual([
      'Child was expected at School by 08:00, and no arrival has been reported',
      'Child reached School at 08:10 (expected by 08:00)',
      left,
      left,
    ]);
    expect(textsOf(other)).toEqual([left, left]);
  });

  it('is not sent an alarm that is still waiting when the arrival comes, though a webhook is', async () => {
    const { parent, child, groupId, follow, miss } = await family();
    const [browser, hook] = [await addBrowser(parent), await addWebhook(parent, { sendsCheckins: false })];
    await follow(parent, { arrivals: true }, { channels: [browser.destinationId, hook.id] });
    await miss();
    world.now += 10 * MINUTE;
    await child.report(0, 20);
    await settled(groupId, parent);
    expect(textsOf(browser)).toEqual(['Child reached School at 08:10 (expected by 08:00)']);
    expect(hook.requests.map(({ event }) => event.type).sort()).toEqual(['arrival.missed', 'followed.created']);
  });

  it('gets an alarm on a webhook with no position', async () => {
    const { parent, child, groupId, school, follow, miss } = await family();
    const hook = await addWebhook(parent, { sendsNotices: true });
    await follow(parent);
    await miss();
    await settled(groupId, parent);
    expect(hook.accepted('arrival.missed')).toEqual([
      {
        ...{ userId: child.id, groupId, name: 'Child', text: expect.stringContaining('was expected') },
        ...{ expectationId: 'e', expectedBy: new Date(START).toISOString() },
        place: { id: school.id, name: 'School', timeZone: 'UTC' },
      },
    ]);
  });

  it('reads the day in a message that waited past midnight', async () => {
    const { parent, child, groupId, follow } = await family();
    const browser = await addBrowser(parent);
    await follow(parent);
    const limited = (found) => ({ ...found, limitedUntil: START + DAY });
    await world.platform.store.update(destinations, parent.id, browser.destinationId, limited);
    await child.report(0, 20);
    await sendUntil('the wait', async () => (await parent.list('deliveries'))[0]?.reason);
    world.now = START + DAY;
    await settled(groupId, parent);
    expect(textsOf(browser)).toEqual([`${ARRIVED} on Wednesday 4 March`]);
  });
});

it('shows a member who hears of them and all that was told, with no address of a follower', async () => {
  const { parent, child, group, follow, schoolDay } = await family();
  const [mailbox, hook] = [await addMail(parent), await startWebhookReceiver()];
  onTestFinished(hook.close);
  await parent.call('POST', `${group}/destinations`, { kind: 'webhook', name: 'Hub', url: `${hook.url}/secret-path` });
  await follow(parent);
  await schoolDay();
  const first = await child.call('GET', `${group}/told?limit=1`);
  const second = await child.call('GET', `${group}/told?limit=1&cursor=${first.next}`);
  expect(first).toMatchObject({
    followers: [{ name: 'Parent', placeName: 'School', arrivals: true, departures: false }],
    destinations: [{ name: 'Hub', goesTo: new URL(hook.url).host }],
    items: [{ text: LEFT, followers: [], destinations: [{ name: 'Hub' }] }],
  });
  expect(second).toMatchObject({ items: [{ text: ARRIVED, followers: [{ name: 'Parent' }] }], next: null });
  expect(JSON.stringify([first, second])).not.toMatch(new RegExp(`${mailbox.address}|secret-path|"lat"`));
  expect(await parent.call('GET', `${group}/told`)).toMatchObject({ followers: [], items: [] });
});

describe("a user's own departure", () => {
  async function someone() {
    const { child, groupId } = await world.family({ sharing: false });
    const place = await child.call('POST', 'places', { name: 'School', ...east(0), timeZone: 'UTC' });
    async function visit(meanwhile) {
      await child.report(0, 8);
      await settled(groupId, child);
      await meanwhile?.();
      await child.report(0, 12);
      await child.driveOff();
      await settled(groupId, child);
    }
    return { user: child, place, visit };
  }
  const asked = { sendsCheckins: true, sendsDepartures: true };

  it('goes to mail and browsers that ask for it, and only where its arrival went', async () => {
    const { user, place, visit } = await someone();
    const [plain, browser] = [await addBrowser(user, { sendsCheckins: true }), await addBrowser(user, asked)];
    const [mailbox, marked] = [
      await addMail(user, asked),
      await addBrowser(user, { ...asked, markedSeenByOthers: true }),
    ];
    await visit(() => user.call('PATCH', `destinations/${marked.destinationId}`, { optedInPlaces: [place.id] }));
    const arrived = 'Checked in at School.';
    expect([plain, browser, marked].map(textsOf)).toEqual([[arrived], [arrived, LEFT], []]);
    expect(mailbox.posts.at(-1).headers.Subject).toEqual(LEFT);
  });

  it('is no choice for a kind that always or never takes it', async () => {
    const { user } = await someone();
    const hook = await addWebhook(user);
    const change = (sendsDepartures) => user.status('PATCH', `destinations/${hook.id}`, { sendsDepartures });
    expect([await change(true), await change(false)]).toEqual([200, 400]);
    expect(await user.status('POST', 'destinations', { kind: 'icalendar', sendsDepartures: true })).toBe(400);
  });
});

describeWith(['ntfy'], 'a protected ntfy topic', () => {
  it("gets news under the group's name, and its user's departures", async () => {
    const ntfy = await startNtfyRelay();
    onTestFinished(ntfy.close);
    const { parent, child, follow, schoolDay } = await family();
    const topic = await connect(parent, 'ntfy', ntfy, await ntfy.open());
    const own = await connect(child, 'ntfy', ntfy, await ntfy.open(), { sendsDepartures: true });
    await follow(parent, { departures: true });
    await schoolDay(child);
    expect(topic.posts).toMatchObject([ARRIVED, LEFT].map((message) => ({ title: 'Family', message })));
    expect(own.posts.map(({ message }) => message)).toEqual(['Checked in at School.', LEFT]);
  });
});

describeWith(['mosquitto'], "a group's broker", () => {
  it('gives Home Assistant a device for each member, until they leave or the destination goes', async () => {
    const broker = await startBroker();
    const client = await connectAsync(broker.url);
    onTestFinished(() => client.endAsync(true).then(broker.close));
    const [retained, events] = [new Map(), []];
    client.on('message', (topic, payload) => {
      if (payload.length === 0) retained.delete(topic);
      else if (topic.endsWith('/event')) events.push({ topic, ...JSON.parse(payload) });
      else retained.set(topic, JSON.parse(payload));
    });
    await client.subscribeAsync('#');
    const configs = (component) =>
      [...retained].flatMap(([topic, config]) => (topic.startsWith(`homeassistant/${component}/`) ? config : []));
    const stateOf = (name) => retained.get(configs('sensor').find(({ device }) => device.name === name)?.state_topic);

    const { parent, child, group, groupId, school, miss } = await family();
    const settings = { kind: 'mqtt', host: '127.0.0.1', port: Number(new URL(broker.url).port) };
    const { id } = await parent.call('POST', `${group}/destinations`, settings);
    await sendUntil('discovery', () => stateOf('Parent')?.place === 'away' && stateOf('Child')?.place === 'away');
    const odd = '{{ a }}/#+';
    await world.join(parent, group, await world.person(odd));
    await sendUntil("a newcomer's device", () => stateOf(odd));
    expect([...retained.keys()].filter((topic) => !/^[\w/-]+$/.test(topic))).toEqual([]);

    world.now += MINUTE;
    await miss();
    await settled(groupId);
    await child.report(20, 20);
    await sendUntil('the arrival', () => events.length === 2);
    const { state_topic: topic, event_types } = configs('event').find(({ device }) => device.name === 'Child');
    expect(events).toMatchObject(['missed', 'arrival'].map((event_type) => ({ topic, event_type, place: 'School' })));
    expect(event_types).toEqual(expect.arrayContaining(['missed', 'arrival']));
    const atSchool = { place: 'School', latitude: school.lat, longitude: school.lon };
    expect(stateOf('Child')).toMatchObject(atSchool);

    await child.call('PUT', 'pause', { until: new Date(world.now + HOUR).toISOString() });
    await parent.call('PATCH', 'me', { name: 'Mother' });
    await settled(groupId);
    world.now += MINUTE;
    await sendUntil('the new name', () => stateOf('Mother'));
    expect(stateOf('Child')).toMatchObject(atSchool);

    await child.call('DELETE', `${group}/members/${child.id}`);
    await sendUntil('their device to go', () => retained.size === 6 && !stateOf('Child'));
    await parent.call('DELETE', `${group}/destinations/${id}`);
    await sendUntil('all to go', () => retained.size === 0);
  });
});
