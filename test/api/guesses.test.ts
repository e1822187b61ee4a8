import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createApiToken, createUser, requireUser } from '@sojourn/accounts';
import { distanceMetres } from '@sojourn/core/geo';
import { DAY, HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import { chooseVenue, guessVenues, SURE, venueSummary, visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { newId } from '@sojourn/runtime/tokens';
import { sortableTime } from '@sojourn/store';
import { retained, stays } from '@sojourn/tracking';
import { addLoad, keepVenue, lookUps } from '@sojourn/venues';
import { runLoad } from '@sojourn/venues/load';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { buildApp } from '../../services/api/src/app.ts';
import { describeBackends } from '../support/backends.ts';
import { iso } from '../support/person.ts';
import { east } from '../support/phone.ts';
import { startPhoton } from '../support/photon.ts';
import { send } from './support/requests.ts';

const CATALOGUE = [
  ['Corner Café', east(10), 'Café'],
  ['Green Cup', east(-12), 'Café'],
  ['Far Books', east(400), 'Bookshop'],
];
/** Only the provider knows this street. */
const ABROAD = east(20_050, 70);
const ELEMENTS = [
  { name: 'The Anchor', tag: 'amenity:pub', ...east(20_060, 70) },
  { name: 'Quay Street', tag: 'highway:residential', ...ABROAD },
  { name: undefined, tag: 'amenity:bench', ...ABROAD },
];

describeBackends('venues', (backend) => {
  let [storage, platform, app, photon] = [];
  // The clock moves only when a test moves it.
  let now = Date.parse('2026-03-04T11:00:00Z');

  beforeAll(async () => {
    [storage, photon] = await Promise.all([backend.create(), startPhoton(ELEMENTS)]);
    platform = await openPlatform({ ...storage.env, SOJOURN_SEARCH_URL: photon.searchUrl, SOJOURN_LOG_LEVEL: 'error' });
    platform.clock = { now: () => now };
    app = await buildApp(platform);
    const folder = mkdtempSync(join(tmpdir(), 'sojourn-test-'));
    const rows = CATALOGUE.map(([name, { lat, lon }, category]) => [name, lat, lon, category]);
    writeFileSync(join(folder, 'town.csv'), ['name,lat,lon,category', ...rows].join('\n'));
    const fd = openSync(join(folder, 'town.csv'), 'r');
    await runLoad(platform, await addLoad(platform, 'town.csv'), { fd, credit: 'The town' });
    closeSync(fd);
    rmSync(folder, { recursive: true });
  });
  afterAll(async () => {
    photon.close();
    await app.close();
    await platform.close();
    await storage.dispose();
  });

  async function person({ lookUp = false } = {}) {
    const { store } = platform;
    const { id } = await createUser(platform, { email: `${newId()}@example.org`, name: 'User', role: 'user' });
    const { token } = await createApiToken(platform, id, 'test');
    const request = (method, path, parts = {}) => send(app, token, { method, path }, parts);
    async function call(method, path, parts) {
      const reply = await request(method, path, parts);
      if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${reply.body}`);
      return reply.body && reply.json();
    }
    if (lookUp) await call('patch', 'journal/settings', { body: { lookUp } });
    const nearby = async (position, more) =>
      (await call('get', 'venues/nearby', { query: { ...position, ...more } })).items;
    return {
      ...{ id, request, call, nearby },
      names: async (position, more) => (await nearby(position, more)).map(({ name }) => name),
      keep: (name, position, more) => keepVenue(store, id, { key: newId(), name, ...position, ...more }),
      choose: async (position, choice) => chooseVenue(platform, await requireUser(store, id), position, choice),
      /** One visit on each of the last days, at this hour. */
      visit: (venue, days, fields) =>
        store.transaction(async (transaction) => {
          for (let day = 1; day <= days; day++) {
            const at = now - day * DAY;
            const times = { arrivedAt: at, dwellEndedAt: at, decidedAt: at, recordedAt: at, leftAt: at + 20 * MINUTE };
            const flags = { leftUncertain: false, weak: false, late: false, logOnly: true, number: null, device: null };
            const visit = { id: newId(), status: 'checked-in', origin: 'imported', place: venueSummary(venue) };
            await transaction.put(visits, id, visit.id, { ...visit, ...times, ...flags, ...fields });
          }
        }),
      cached: () => store.count(lookUps, id),
    };
  }

  it('learns from the visits that its own user stands by, and from no others', async () => {
    const [regular, passive, stranger] = await Promise.all([person(), person(), person()]);
    const before = await stranger.nearby(east(0));
    expect(before.map(({ name, credit }) => `${name}, ${credit}`)).toEqual([
      'Corner Café, The town',
      'Green Cup, The town',
    ]);

    const fromSwarm = await regular.keep('the green cup', east(-20), { swarmId: 'abc' });
    await regular.visit(await regular.keep('Green Cup', east(-5)), 9);
    const [first, ...rest] = await regular.nearby(east(0));
    expect(first).toMatchObject({ id: fromSwarm.id, source: 'own', category: 'Café' });
    expect(first.probability).toBeGreaterThan(SURE);
    expect(rest.map(({ name }) => name)).toEqual(['Corner Café']);
    expect(await stranger.nearby(east(0))).toEqual(before);

    const guessed = await passive.keep('Green Cup', east(-12));
    await passive.visit(guessed, 9, { origin: 'detected' });
    await passive.visit(guessed, 9, { status: 'declined' });
    expect((await passive.names(east(0)))[0]).toBe('Corner Café');
    await passive.visit(guessed, 1, { origin: 'detected', confirmedAt: now });
    expect((await passive.names(east(0)))[0]).toBe('Green Cup');
  });

  it('doubts a venue beside the spot where the user spends their nights', async () => {
    const user = await person();
    await user.visit(await user.keep('Kiosk', east(5040), { category: 'Kiosk' }), 5);
    expect((await user.nearby(east(5000)))[0].probability).toBeGreaterThan(SURE);
    for (const from of [1, 2, 3, 4, 5].map((days) => now - days * DAY + 10 * HOUR)) {
      const night = { ...east(5000), from, to: from + 9 * HOUR, ...retained(from, 14) };
      await platform.store.put(stays, user.id, sortableTime(from), night);
    }
    expect((await user.nearby(east(5000)))[0].probability).toBeLessThan(0.7);
  });

  it('guesses the same for a stay, alone or on a page', async () => {
    const { id, visit, keep } = await person();
    await visit(await keep('Green Cup', east(-12)), 3);
    const user = await requireUser(platform.store, id);
    const page = [0, 8, 20, 155, 400, 9000].map((metres) => ({ ...east(metres), from: now - HOUR, to: now }));
    const alone = await Promise.all(page.map((stay) => guessVenues(platform, user, [stay])));
    expect(alone.map(([guesses]) => guesses.length)).toEqual([2, 2, 2, 1, 1, 0]);
    expect(await guessVenues(platform, user, page)).toEqual(alone.flat());
  });

  it('finds a venue by name, keeps one copy of it, and renames that in its visits', async () => {
    const user = await person();
    const [found, ...others] = await user.nearby(east(0), { search: 'BOOK' });
    expect([found.name, found.distance, others]).toEqual(['Far Books', 400, []]);
    const draft = await user.choose(east(0), { id: found.id });
    expect(await user.choose(east(390), { name: 'far books' })).toEqual(draft);
    expect(await user.choose(east(0), { name: 'Far Books' })).toMatchObject(east(0));
    await expect(user.choose(east(9000), { id: found.id })).rejects.toThrow('no such venue');

    const own = await keepVenue(platform.store, user.id, draft);
    await user.visit(own, 2);
    const renamed = await user.call('patch', `venues/${own.id}`, { body: { name: 'Émile’s', category: null } });
    expect(renamed).toMatchObject({ name: 'Émile’s', category: null, credit: 'The town', country: 'FR' });
    expect((await user.call('get', 'visits')).items.map(({ place }) => place.name)).toEqual(['Émile’s', 'Émile’s']);
    expect(await user.names(east(400))).toEqual(['Émile’s']);
    expect((await user.choose(east(400), { id: found.id })).id).toBe(own.id);

    await user.keep('Zoo', east(3000));
    const page = await user.call('get', 'venues', { query: { limit: 1 } });
    expect(page.items).toEqual([renamed]);
    expect((await user.call('get', 'venues', { query: { cursor: page.next } })).items).toMatchObject([{ name: 'Zoo' }]);
    expect((await user.call('get', 'venues', { query: { search: 'EMI' } })).items).toEqual([renamed]);
  });

  it('offers and shows no venue in or beside a private place', async () => {
    const user = await person();
    const own = await user.keep('Clinic', east(30));
    const listed = (await user.nearby(east(0))).find(({ name }) => name === 'Corner Café');
    await user.call('post', 'places', { body: { name: 'Private', ...east(120), radius: 20, mode: 'private' } });
    expect(await user.names(east(-10))).toEqual(['Green Cup']);
    expect(await user.names(east(50))).toEqual([]);
    expect((await user.call('get', 'venues')).items).toEqual([]);
    expect((await user.request('get', `venues/${own.id}`)).statusCode).toBe(404);
    for (const { id } of [own, listed]) await expect(user.choose(east(-10), { id })).rejects.toThrow('no such venue');
  });

  describe('the look-up', () => {
    beforeEach(() => {
      Object.assign(photon, { requests: [], intercept: undefined });
      now += DAY;
    });

    it('asks once about a square, for each user who allows it', async () => {
      const [user, other, unwilling] = await Promise.all([
        person({ lookUp: true }),
        person({ lookUp: true }),
        person(),
      ]);
      const stay = { ...ABROAD, from: now - HOUR, to: now };
      expect(await guessVenues(platform, await requireUser(platform.store, user.id), [stay])).toEqual([[]]);
      expect(photon.requests).toEqual([]);

      const found = await user.nearby(ABROAD);
      const credit = '© OpenStreetMap contributors';
      expect(found).toMatchObject([{ name: 'The Anchor', category: 'Pub', source: 'lookup', credit }]);
      expect(await user.choose(ABROAD, { id: found[0].id })).toMatchObject({ name: 'The Anchor', credit });
      now += SECOND;
      expect(await user.names(east(20_070, 60))).toEqual(['The Anchor']);
      expect(await unwilling.names(ABROAD)).toEqual([]);
      expect(photon.requests).toHaveLength(1);
      const [{ position, url, headers }] = photon.requests;
      expect(distanceMetres(position, ABROAD)).toBeGreaterThan(50);
      expect(url).not.toMatch(/\.\d{4}/);
      expect(headers['user-agent']).toMatch(/^Sojourn/);

      await other.nearby(ABROAD);
      expect(photon.requests).toHaveLength(2);
      now += 15 * DAY;
      await user.nearby(ABROAD);
      expect(photon.requests).toHaveLength(3);
    });

    it('asks nothing near a private place', async () => {
      const user = await person({ lookUp: true });
      await user.call('post', 'places', { body: { name: 'Home', ...east(20_350), mode: 'private' } });
      expect(await user.names(ABROAD)).toEqual([]);
      expect(photon.requests).toEqual([]);
    });

    it('takes one turn a second, whoever asks', async () => {
      const users = await Promise.all([person({ lookUp: true }), person({ lookUp: true })]);
      const found = await Promise.all(users.map((user) => user.names(ABROAD)));
      expect(found.flat()).toEqual(['The Anchor']);
      expect(photon.requests).toHaveLength(1);
    });

    it.each([
      ['a 429', 2 * HOUR, (response) => response.writeHead(429, { 'retry-after': '7200' }).end()],
      ['a page that is no answer', MINUTE, (response) => response.end('<html>')],
      ['a dropped connection', MINUTE, (response) => response.destroy()],
    ])('pauses after %s, and guesses without it', async (_, pauseMs, intercept) => {
      const user = await person({ lookUp: true });
      photon.intercept = intercept;
      expect(await user.names(east(0))).toHaveLength(2);
      photon.intercept = undefined;
      now += pauseMs - 10 * SECOND;
      expect(await user.names(ABROAD)).toEqual([]);
      now += 10 * SECOND;
      expect(await user.names(ABROAD)).toEqual(['The Anchor']);
    });

    it.each([
      ['switching it off', 'patch', 'journal/settings', () => ({ lookUp: false })],
      ['an erasure', 'post', 'history/erase', () => ({ from: iso(now - HOUR), to: iso(now - MINUTE) })],
      ['a new private place', 'post', 'places', () => ({ name: 'Home', ...ABROAD, mode: 'private' })],
    ])('forgets its answers on %s, even one that is on its way', async (_, method, path, bodyOf) => {
      const user = await person({ lookUp: true });
      await user.nearby(ABROAD);
      expect(await user.cached()).toBe(1);
      now += SECOND;
      photon.intercept = async () => void (await user.call(method, path, { body: bodyOf() }));
      const stay = { ...east(0), from: now, to: now };
      await guessVenues(platform, await requireUser(platform.store, user.id), [stay], { mayLookUp: true });
      expect(photon.requests).toHaveLength(2);
      expect(await user.cached()).toBe(0);
    });
  });
});
