import { allowPrivateHost } from '@sojourn/accounts';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startSmtp } from '../destinations/stand-ins/smtp.ts';
import { startWebhookReceiver } from '../support/webhook-receiver.ts';
import { useTellingWorld } from './telling-world.ts';
import { useGroupWorld } from './world.ts';

const smtp = await startSmtp();
afterAll(() => smtp.close());
const { world, household, addHook, receiver } = useTellingWorld(undefined, smtp.env);
const guarded = useGroupWorld(undefined, { SOJOURN_ALLOW_PRIVATE_HOSTS: '' });

test('a group can have no destination that outsiders see', async () => {
  const { parent, group, hook } = await household();
  const server = receiver().url;
  const refused = async (method, path, body) => {
    const reply = await parent.request(method, `${group}/${path}`, body);
    return [reply.statusCode, reply.json().message.split(':')[0]];
  };
  const add = (body) => refused('POST', 'destinations', body);
  expect(await add({ kind: 'facebook-share' })).toEqual([400, 'kind']);
  expect(await add({ kind: 'mastodon', server })).toEqual([400, 'kind']);
  expect(await add({ kind: 'ntfy', server, topic: 'family' })).toEqual([400, 'protected']);
  expect(await add({ kind: 'email', to: 'outsider@example.org' })).toEqual([400, 'to']);
  const marked = { markedSeenByOthers: true };
  expect(await refused('PATCH', `destinations/${hook.id}`, marked)).toEqual([400, 'markedSeenByOthers']);
  const topic = await parent.call('POST', `${group}/destinations`, {
    kind: 'ntfy',
    server,
    topic: 'a',
    protected: true,
  });
  expect(await refused('PATCH', `destinations/${topic.id}`, { settings: { protected: false } })).toEqual([
    400,
    'protected',
  ]);
});

test('members see each destination without its address, and hear of each change', async () => {
  const { parent, child, group, hook } = await household();
  const [listed] = await child.list(`${group}/destinations`);
  expect(listed).toMatchObject({ kind: 'webhook', name: 'Webhook', audience: 'Only the program at that address.' });
  expect(JSON.stringify(listed)).not.toContain(receiver().url);
  const path = `${group}/destinations/${hook.id}`;
  for (const change of [{ enabled: true }, { settings: { url: `${receiver().url}/moved` } }]) {
    world.now++;
    await parent.call('PATCH', path, change);
  }
  const told = (await child.list('notices')).map(({ text }) => /(\w+) a destination/.exec(text)?.[1]);
  expect(told.filter(Boolean)).toEqual(['changed', 'added']);
});

test('mail goes to a member once they confirm, and only while they are one', async () => {
  const { parent, group, arrive, publish, send, tell } = await household();
  const gran = await world.join(parent, group, await world.person('Gran'));
  const mailbox = await smtp.open(gran.email);
  await parent.call('POST', `${group}/destinations`, { kind: 'email', to: gran.email });
  await arrive().then(tell);
  expect([mailbox.confirmations.length, mailbox.posts]).toEqual([1, []]);
  const [url] = /\/api\/v1\/links\/confirmations\/[\w-]+/.exec(mailbox.confirmations[0].text);
  await world.app.inject({ method: 'POST', url });
  await arrive({ weak: true }).then(tell);
  await arrive().then(publish);
  await parent.call('DELETE', `${group}/members/${gran.id}`);
  await send();
  expect(mailbox.posts.map(({ headers }) => headers.Subject)).toEqual(['Child probably reached School at 08:00']);
});

test('what a removed owner set up is off until another takes it over, and their feed address is void', async () => {
  const { parent, group, addOwner, arrive, tell } = await household();
  const second = await addOwner();
  const theirs = await addHook(second, `${group}/destinations`);
  const feed = await second.call('POST', `${group}/destinations`, { kind: 'icalendar' });
  await parent.call('DELETE', `${group}/members/${second.id}`);
  await arrive().then(tell);
  expect(theirs.events()).toEqual([]);
  expect((await parent.list('notices')).filter(({ text }) => text.includes('switched off'))).toHaveLength(2);
  for (const { id } of [theirs, feed]) await parent.call('PATCH', `${group}/destinations/${id}`, { enabled: true });
  await arrive().then(tell);
  expect(theirs.types()).toEqual(['checkin.created']);
  expect((await world.app.inject({ url: new URL(feed.feedUrl).pathname })).statusCode).toBe(404);
});

test('an administrator’s private host serves only the destinations that they point there', async () => {
  const home = await startWebhookReceiver();
  onTestFinished(() => home.close());
  const { parent, group } = await guarded.family();
  const admin = await guarded.join(parent, group, await guarded.person('Admin', 'admin'));
  await parent.call('PATCH', `${group}/members/${admin.id}`, { role: 'owner' });
  await allowPrivateHost(guarded.platform.store, admin.id, new URL(home.url).host);
  const body = { kind: 'webhook', url: home.url };
  expect(await parent.status('POST', `${group}/destinations`, body)).toBe(400);
  const { id } = await admin.call('POST', `${group}/destinations`, body);
  expect(await parent.status('PATCH', `${group}/destinations/${id}`, { settings: { url: `${home.url}/other` } })).toBe(
    400,
  );
});
