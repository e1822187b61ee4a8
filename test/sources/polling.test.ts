import { polledSources } from '@sojourn/devices';
import { newCursor } from '@sojourn/sources/poll/cursor';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { startInstallation } from '../support/installation.ts';
import { east } from '../support/phone.ts';
import { until } from '../support/wait.ts';
import { startInspected } from './kept.ts';
import { startTracker, TOKEN, traccarToken } from './trackers.ts';

const DAY = 86_400_000;
const DEVICES = { traccar: '7', 'home-assistant': 'person.me', 'owntracks-recorder': 'user/phone' };
const minutesAgo = (minutes, metres) => ({
  time: Math.floor(Date.now() / 1000 - minutes * 60) * 1000,
  ...east(metres),
});

describeBackends('polled sources', (backend) => {
  const trackers = [];
  let sojourn;
  let users;
  beforeAll(async () => {
    sojourn = await startInspected({ backend });
    users = await sojourn.addUsers(22);
  });
  afterAll(() => Promise.all([sojourn?.dispose(), ...trackers.map((tracker) => tracker.close())]));

  async function polled(kind, { prepare } = {}) {
    const [user, tracker] = [users.pop(), await startTracker(kind)];
    trackers.push(tracker);
    await prepare?.(tracker, user);
    const { id } = await user.post('sources', {
      name: 'Tracker',
      connection: tracker.connection,
      device: DEVICES[kind],
    });
    const path = `sources/${id}`;
    const shows = (what, matches) => until(what, async () => [await user.get(path)].find(matches));
    /** Ends the interval early, once the poll in hand is over. */
    async function hurry() {
      const { lastPolledAt } = await shows('a poll', (source) => source.lastPolledAt);
      await sojourn.platform.store.update(polledSources, user.id, id, (source) => ({ ...source, dueAt: Date.now() }));
      return shows('the next poll', (source) => source.lastPolledAt !== lastPolledAt);
    }
    /** Moves times that the source has stored into the past. */
    async function backdate(times) {
      await shows('a poll', (source) => source.lastPolledAt);
      await sojourn.platform.store.update(polledSources, user.id, id, (source) => ({ ...source, ...times }));
    }
    const notices = async () => (await user.get('notices')).items;
    return { user, tracker, id, path, shows, hurry, backdate, notices };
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

  test.concurrent('a source with no fix for a day, or ever, says so once, and recovers with the next', async () => {
    const { tracker, hurry, backdate, notices } = await polled('traccar');
    expect(await hurry()).toMatchObject({ status: 'active', problem: null });
    await backdate({ createdAt: Date.now() - 3 * DAY });
    await hurry();
    expect(await hurry()).toMatchObject({ status: 'failing', problem: expect.stringContaining('nothing new') });
    expect(await notices()).toMatchObject([{ kind: 'silent-device' }]);
    tracker.fixes.push(minutesAgo(0, 0));
    expect(await hurry()).toMatchObject({ status: 'active', problem: null });
    expect(await notices()).toEqual([]);
    await backdate({ lastFixAt: Date.now() - DAY });
    expect((await hurry()).status).toBe('failing');
    expect(await notices()).toMatchObject([{ kind: 'silent-device' }]);
  });

  test.concurrent.each(Object.keys(DEVICES))('%s without the device says so once, and recovers', async (kind) => {
    const prepare = (server) => Object.assign(server, { hasDevice: false });
    const { tracker, shows, hurry, backdate, notices } = await polled(kind, { prepare });
    const missing = { status: 'failing', problem: expect.stringContaining(`has no device ${DEVICES[kind]}`) };
    // A poll leaves out its look at the server's list where a slow store has used up the time for that.
    const pollUntil = (status) => until(status, async () => [await hurry()].find((source) => source.status === status));
    const first = await shows('a poll', (source) => source.lastPolledAt);
    expect(first.status === 'failing' ? first : await pollUntil('failing')).toMatchObject(missing);
    expect(await notices()).toEqual([]);
    await until('the notice', async () => (await hurry()) && (await notices()).length > 0);
    expect(await hurry()).toMatchObject(missing);
    expect(await notices()).toMatchObject([{ kind: 'silent-device', text: missing.problem }]);
    tracker.hasDevice = true;
    await backdate({ checkedAt: Date.now() - DAY });
    expect(await pollUntil('active')).toMatchObject({ problem: null });
    expect(await notices()).toEqual([]);
  });

  test.concurrent('a person whom only a router sees arrives and leaves, and passing by is no check-in', async () => {
    const at = (minutes, state, zones) => ({ time: minutesAgo(minutes, 0).time, state, zones });
    const [home, away] = [['zone.home', 'zone.town'], []];
    const rows = [
      [at(300, 'home', home), at(298, 'not_home', away)],
      [at(240, 'home', home), at(220, 'unavailable'), at(219, 'home', home)],
      [at(200, 'not_home', away), at(190, 'home', home), at(150, 'not_home', away)],
      [at(60, 'home', home), at(50, 'home', home), at(10, 'not_home', away), at(9, 'not_home', ['zone.town'])],
    ];
    async function prepare(server, owner) {
      server.zones = {
        'zone.home': { name: 'Home', ...east(0), radius: 100 },
        'zone.town': { name: 'Town', ...east(2000), radius: 5000 },
      };
      await owner.post('places', { name: 'Home', ...east(20), radius: 100, cooldown: 0 });
      await owner.post('places', { name: 'Town hall', ...east(2000), radius: 100, dwell: 0 });
    }
    const { user, tracker, hurry, backdate } = await polled('home-assistant', { prepare });
    await backdate({ cursor: newCursor(Date.now(), Date.now() - DAY) });
    tracker.fixes.push(...rows.flat());
    await hurry();
    await until('every fix', async () => (await sojourn.kept(user)).length === 9);
    const checkins = await until('two check-ins', async () => {
      const { items } = await user.get('checkins');
      return items.length >= 2 && items;
    });
    expect(checkins.map(({ place, arrivedAt }) => [place.name, Date.parse(arrivedAt)])).toEqual([
      ['Home', rows[3][0].time],
      ['Home', rows[1][0].time],
    ]);
    expect(Date.parse(checkins[1].leftAt)).toBeCloseTo(rows[2][2].time, -1);
    const asked = tracker.requests.length;
    await hurry();
    expect(tracker.requests.slice(asked).map(({ url }) => url.pathname)).toEqual([expect.stringContaining('history')]);
  });

  test.concurrent("the end of Traccar's token is shown, and told of once before it comes", async () => {
    const { user, tracker, path, hurry, notices } = await polled('traccar');
    expect((await hurry()).tokenExpiresAt).toBeNull();
    async function reconnect(days) {
      const expiresAt = Date.now() + days * DAY;
      tracker.token = traccarToken(expiresAt);
      const [connection, shown] = [
        { ...tracker.connection, token: tracker.token },
        { tokenExpiresAt: new Date(expiresAt).toISOString() },
      ];
      expect(await user.post('sources/test', connection)).toMatchObject(shown);
      expect(await user.patch(path, { connection })).toMatchObject(shown);
      await hurry();
      await hurry();
    }
    await reconnect(7);
    expect(await notices()).toEqual([]);
    await reconnect(2);
    expect(await notices()).toMatchObject([{ kind: 'source-expiring', text: expect.stringContaining('2 days') }]);
    await reconnect(30);
    expect(await notices()).toEqual([]);
  });

  test.concurrent("Home Assistant's zones can be added as places", async () => {
    const { user, path } = await polled('home-assistant');
    const { items } = await user.get(`${path}/places`);
    expect(items).toEqual([{ name: 'Home', lat: 49.1, lon: 2.9, radius: 120 }]);
    expect(await user.post('places', items[0])).toMatchObject(items[0]);
  });

  test.concurrent('a stopped source catches up once reconnected, whatever was edited meanwhile', async () => {
    const prepare = (server) => Object.assign(server, { token: 'another' });
    const { user, tracker, path, shows, backdate, notices } = await polled('traccar', { prepare });
    expect((await shows('the stop', ({ status }) => status === 'stopped')).problem).toContain('rejected');
    expect(await notices()).toMatchObject([{ kind: 'source-stopped' }]);
    const wrong = await user.post('sources/test', tracker.connection);
    expect(wrong).toMatchObject({ ok: false, problem: expect.stringContaining('rejected') });
    await backdate({ cursor: newCursor(Date.now() - DAY) });
    expect(await user.patch(path, { name: 'Renamed' })).toMatchObject({ status: 'stopped', problem: wrong.problem });
    expect(await notices()).toHaveLength(1);

    const moved = await startTracker('traccar');
    trackers.push(moved);
    await user.patch(path, { enabled: false });
    moved.fixes.push(minutesAgo(600, 0), { time: Date.now(), ...east(100) });
    await user.patch(path, { connection: { ...moved.connection, url: `${moved.url}/api/` } });
    await user.patch(path, { enabled: true });
    const { lastFixAt } = await shows('a fix', (source) => source.status === 'active' && source.lastFixAt);
    expect(Date.parse(lastFixAt)).toBe(moved.fixes[0].time);
    expect(await notices()).toEqual([]);
  });

  test.concurrent('a device is polled by only one of a user’s sources', async () => {
    const { user, tracker, id } = await polled('traccar');
    const source = { name: 'Again', device: '7', connection: { ...tracker.connection, url: `${tracker.url}/api` } };
    const refusal = { status: 409, body: { field: 'device', message: expect.stringContaining('"Tracker"') } };
    expect((await user.post('sources/test', source.connection)).devices).toMatchObject([{ id: '7', sourceId: id }]);
    expect(await user.request('POST', 'sources', source)).toMatchObject(refusal);
    const other = await user.post('sources', { ...source, device: '8', enabled: false });
    expect(await user.request('PATCH', `sources/${other.id}`, { device: '7' })).toMatchObject(refusal);
  });

  test.concurrent('errors slow the polls, and Retry-After holds them', async () => {
    const prepare = (server) => Object.assign(server, { intercept: () => [500, 'broken'] });
    const { tracker, hurry, backdate, notices } = await polled('traccar', { prepare });
    await backdate({ createdAt: Date.now() - DAY });
    await hurry();
    const failing = await hurry();
    expect(failing).toMatchObject({ status: 'failing', problem: 'Traccar answered with status 500.' });
    expect(Date.parse(failing.nextPollAt) - Date.parse(failing.lastPolledAt)).toBeGreaterThanOrEqual(240_000);
    expect(await notices()).toMatchObject([{ text: expect.stringContaining('status 500') }]);
    tracker.fixes.push(minutesAgo(0, 0));
    tracker.intercept = () => [429, '', { 'retry-after': '4' }];
    await hurry();
    tracker.intercept = () => undefined;
    expect(await hurry()).toMatchObject({ status: 'active', problem: null });
    expect(tracker.requests.at(-1).at - tracker.requests.at(-2).at).toBeGreaterThanOrEqual(4000);
  });

  test.concurrent('a hanging server delays no other', async () => {
    // Made beforehand, so that on a slow store one poll is all that must fit in before the hanging one times out.
    const other = await polled('traccar');
    await other.shows('a poll', ({ lastPolledAt }) => lastPolledAt);
    const hanging = await polled('traccar', {
      prepare: (server) => Object.assign(server, { intercept: () => 'hang' }),
    });
    await until('the hanging request', () => hanging.tracker.requests.length > 0);
    await other.hurry();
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
