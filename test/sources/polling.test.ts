import { polledSources } from '@sojourn/domain/polling/tables';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeSlowBackends } from '../support/backends.ts';
import { startInstallation } from '../support/installation.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startInspected } from './kept.ts';
import { startTracker, TOKEN } from './trackers.ts';

const DEVICES = { traccar: '7', 'home-assistant': 'person.me', 'owntracks-recorder': 'user/phone' };
const minutesAgo = (minutes, metres) => ({
  time: Math.floor(Date.now() / 1000 - minutes * 60) * 1000,
  ...east(metres),
});

describeSlowBackends('polled sources', (backend) => {
  const trackers = [];
  let sojourn;
  let users;
  beforeAll(async () => {
    sojourn = await startInspected({ backend });
    users = await sojourn.addUsers(12);
  });
  afterAll(() => Promise.all([sojourn?.dispose(), ...trackers.map((tracker) => tracker.close())]));

  async function polled(kind, { prepare, device = DEVICES[kind] } = {}) {
    const [user, tracker] = [users.pop(), await startTracker(kind)];
    trackers.push(tracker);
    prepare?.(tracker);
    const { id } = await user.post('sources', { name: 'Tracker', connection: tracker.connection, device });
    const path = `sources/${id}`;
    const shows = (what, matches) => until(what, async () => [await user.get(path)].find(matches));
    /** Ends the interval early, once the poll in hand is over. */
    async function hurry() {
      const { lastPolledAt } = await shows('a poll', (source) => source.lastPolledAt);
      await sojourn.platform.store.update(polledSources, user.id, id, (source) => ({ ...source, dueAt: Date.now() }));
      return shows('the next poll', (source) => source.lastPolledAt !== lastPolledAt);
    }
    return { user, tracker, id, path, shows, hurry };
  }

  test.concurrent.each(Object.keys(DEVICES))('%s gives each fix once, late uploads included', async (kind) => {
    const fixes = [minutesAgo(600, 0), minutesAgo(4, 100), minutesAgo(2, 300)];
    const { user, tracker, id, path, hurry } = await polled(kind, { prepare: (server) => server.fixes.push(...fixes) });
    const keeps = async (expected) => {
      await until('the fixes', async () => (await sojourn.kept(user)).length >= expected.length);
      expect(await sojourn.kept(user)).toMatchObject(expected.map((fix) => ({ ...fix, device: id, accuracy: 9 })));
    };
    await keeps(fixes.slice(1));
    const [late, repeated, next] = [minutesAgo(3, 200), minutesAgo(1, 300), minutesAgo(0, 400)];
    tracker.fixes.push(late, next, kind === 'home-assistant' ? repeated : fixes[2]);
    expect(await hurry()).toMatchObject({ status: 'active', lastFixAt: new Date(next.time).toISOString() });
    await keeps([fixes[1], late, fixes[2], next]);
    expect(await user.post(`${path}/test`)).toMatchObject({ ok: true, devices: [{ id: DEVICES[kind] }] });
    const stored = await sojourn.platform.store.get(polledSources, user.id, id);
    expect(JSON.stringify([stored, await user.get('sources')])).not.toMatch(/a-long-lived-token|a password/);
  });

  test.concurrent('the user is told once that a polled phone has been silent for a day', async () => {
    const { user, id, hurry } = await polled('traccar');
    await hurry();
    expect((await user.get('notices')).items).toEqual([]);
    const lastFixAt = Date.now() - 25 * 3_600_000;
    await sojourn.platform.store.update(polledSources, user.id, id, (source) => ({ ...source, lastFixAt }));
    await hurry();
    await hurry();
    expect((await user.get('notices')).items).toMatchObject([{ kind: 'silent-device' }]);
  });

  test.concurrent("Home Assistant's zones can be added as places", async () => {
    const { user, path } = await polled('home-assistant');
    const { items } = await user.get(`${path}/places`);
    expect(items).toEqual([{ name: 'Home', lat: 49.1, lon: 2.9, radius: 120 }]);
    expect(await user.post('places', items[0])).toMatchObject(items[0]);
  });

  test.concurrent('rejected credentials stop a source until it gets new ones', async () => {
    const { user, tracker, path, shows } = await polled('traccar', { device: '404' });
    expect((await shows('the stop', ({ status }) => status === 'stopped')).problem).toContain('rejected');
    expect((await user.get('notices')).items).toMatchObject([{ kind: 'source-stopped' }]);
    const wrong = await user.post('sources/test', { ...tracker.connection, token: 'wrong' });
    expect(wrong).toMatchObject({ ok: false, problem: expect.stringContaining('rejected') });
    tracker.fixes.push(minutesAgo(1, 0));
    await user.patch(path, { connection: { ...tracker.connection, url: `${tracker.url}/api/` }, device: '7' });
    await shows('a fix', ({ status, lastFixAt, problem }) => status === 'active' && lastFixAt && !problem);
  });

  test.concurrent('errors slow the polls, and Retry-After holds them', async () => {
    const prepare = (server) => Object.assign(server, { intercept: () => [500, 'broken'] });
    const { tracker, hurry } = await polled('traccar', { prepare });
    await hurry();
    const failing = await hurry();
    expect(failing).toMatchObject({ status: 'failing', problem: 'Traccar answered with status 500.' });
    expect(Date.parse(failing.nextPollAt) - Date.parse(failing.lastPolledAt)).toBeGreaterThanOrEqual(240_000);
    tracker.intercept = () => [429, '', { 'retry-after': '4' }];
    await hurry();
    tracker.intercept = () => undefined;
    expect(await hurry()).toMatchObject({ status: 'active', problem: null });
    expect(tracker.requests.at(-1).at - tracker.requests.at(-2).at).toBeGreaterThanOrEqual(4000);
  });

  test.concurrent('a hanging server delays no other', async () => {
    const hanging = await polled('traccar', {
      prepare: (server) => Object.assign(server, { intercept: () => 'hang' }),
    });
    await until('the hanging request', () => hanging.tracker.requests.length > 0);
    await (await polled('traccar')).shows('a poll', ({ lastPolledAt }) => lastPolledAt);
    expect((await hanging.user.get(hanging.path)).lastPolledAt).toBeNull();
  });

  test.concurrent("wrong requests name their field, and another user's source does not exist", async () => {
    const [{ user, tracker, path }, other] = [await polled('traccar'), users.pop()];
    const fieldOf = async (connection, more) => {
      const source = { name: 'T', device: '7', connection: { ...tracker.connection, ...connection }, ...more };
      return (await user.request('POST', 'sources', source)).body.field;
    };
    expect(await fieldOf({ url: 'traccar' })).toBe('connection.url');
    expect(await fieldOf({ url: tracker.url.replace('//', '//user:secret@') })).toBe('connection.url');
    expect(await fieldOf({ token: undefined })).toBe('connection.token');
    expect(await fieldOf({}, { device: 'Van' })).toBe('device');
    expect(await fieldOf({}, { interval: 1 })).toBe('interval');
    const tries = [
      ['GET', path],
      ['PATCH', path, {}],
      ['POST', `${path}/test`],
      ['GET', `${path}/places`],
      ['DELETE', path],
    ];
    for (const attempt of tries) expect((await other.request(...attempt)).status).toBe(404);
    await user.delete(path);
    expect((await user.get('sources')).items).toEqual([]);
  });
});

test('a private host is refused by default, and never contacted', async ({ onTestFinished }) => {
  const sojourn = await startInstallation({ env: { SOJOURN_ALLOW_PRIVATE_HOSTS: '' }, processes: [['api']] });
  const tracker = await startTracker('traccar');
  onTestFinished(() => Promise.all([sojourn.dispose(), tracker.close()]));
  const user = await sojourn.addUser();
  const connection = { kind: 'traccar', url: tracker.url, token: TOKEN };
  const { body } = await user.request('POST', 'sources', { name: 'T', device: '7', connection });
  expect(body).toEqual({ field: 'connection.url', message: expect.stringContaining('SOJOURN_ALLOW_PRIVATE_HOSTS') });
  expect((await user.post('sources/test', connection)).problem).toContain('SOJOURN_ALLOW_PRIVATE_HOSTS');
  expect(tracker.requests).toEqual([]);
});
