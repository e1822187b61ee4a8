import { createApiToken, createUser } from '@sojourn/accounts';
import { DAY, END_OF_TIME, HOUR, localDate, MINUTE } from '@sojourn/core/time';
import { placeSummary, venueSummary, visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { places } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { sortableTime } from '@sojourn/store';
import { stays } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildApp } from '../../services/api/src/app.ts';
import { seededRandom } from '../bench/measure.ts';
import { describeBackends } from '../support/backends.ts';

const VIENNA = { lat: 48.2082, lon: 16.3738 };
const GRAZ = { lat: 47.0707, lon: 15.4395 };
const ATHENS = { lat: 37.9838, lon: 23.7275 };
const at = (text) => (typeof text === 'string' ? Date.parse(text) : text);
const sum = (items, field = 'seconds') => items.reduce((total, item) => total + item[field], 0);
const lines = ({ items }) => items.map(({ period, name, seconds }) => `${period} ${name} ${seconds / 3600}`);

describeBackends('reports', (backend) => {
  let storage;
  let platform;
  let app;
  let made = 0;
  beforeAll(async () => {
    storage = await backend.create();
    platform = await openPlatform({ ...storage.env, SOJOURN_LOG_LEVEL: 'error' });
    app = await buildApp(platform);
  });
  afterAll(async () => {
    await app?.close();
    await platform?.close();
    await storage?.dispose();
  });

  async function person() {
    const { id: userId } = await createUser(platform, { email: `user${made++}@example.org` });
    const { token } = await createApiToken(platform, userId, 'Test');
    const put = (table, value, id = value.id) => platform.store.put(table, userId, id, value).then(() => value);
    const ask = (path, headers) =>
      app.inject({ url: `/api/v1/reports/${path}`, headers: { authorization: `Bearer ${token}`, ...headers } });
    return {
      ask,
      async get(path) {
        const reply = await ask(path);
        expect(reply.statusCode, reply.body).toBe(200);
        return reply.json();
      },
      place: (name, fields, id = `place${made++}`) =>
        put(places, buildPlace(id, { name, ...VIENNA, ...fields })).then(placeSummary),
      removePlace: ({ id }) => platform.store.remove(places, userId, id),
      venue: (name, fields) =>
        put(ownVenues, { id: `venue${made++}`, name, ...VIENNA, timeZone: 'Europe/Vienna', ...fields }).then(
          venueSummary,
        ),
      visit(place, from, hours, fields) {
        const arrivedAt = at(from);
        const times = { arrivedAt, dwellEndedAt: arrivedAt, decidedAt: arrivedAt, recordedAt: arrivedAt };
        const leftAt = hours === null ? null : arrivedAt + Math.round(hours * HOUR);
        return put(visits, {
          id: `visit${made++}`,
          status: 'checked-in',
          origin: 'detected',
          place,
          ...times,
          leftAt,
          ...fields,
        });
      },
      stay(position, start, hours, expiresAt = END_OF_TIME) {
        const from = at(start);
        return put(
          stays,
          { ...position, from, to: from + hours * HOUR, keptFrom: from, expiresAt },
          sortableTime(from),
        );
      },
    };
  }

  test('days are the place’s own, through a change of clocks', async () => {
    const user = await person();
    const hotel = await user.place('Hotel');
    await user.visit(hotel, '2025-10-25T22:00+02:00', 28);
    await user.visit(hotel, '2025-10-20T10:00Z', 1, { origin: 'trial' });
    await user.visit(hotel, '2025-10-21T10:00Z', 1, { status: 'declined' });
    expect(lines(await user.get('time?per=day'))).toEqual([
      '2025-10-25 Hotel 2',
      '2025-10-26 Hotel 25',
      '2025-10-27 Hotel 1',
    ]);
    expect(lines(await user.get('time?per=week'))).toEqual(['2025-10-20 Hotel 27', '2025-10-27 Hotel 1']);
    expect(lines(await user.get('time?per=month&from=2025-10-26&to=2025-10-26'))).toEqual(['2025-10 Hotel 25']);
    expect((await user.get('days?to=2025-10-26')).items).toEqual([
      { date: '2025-10-25', visits: 1, seconds: 7200, estimated: 0 },
      { date: '2025-10-26', visits: 0, seconds: 90_000, estimated: 0 },
    ]);
    expect((await user.ask('time?from=2025-02-01&to=2025-01-01')).json().message).toContain('must not be before from');
  });

  test('overlapping visits count once in a row and in the total', async () => {
    const user = await person();
    const [campus, lab] = [
      await user.place('Campus', { tags: ['Acmé'] }),
      await user.place('Lab', { tags: ['ACME', 'Wet'] }),
    ];
    await user.visit(campus, '2025-03-03T08:00Z', 4, { note: 'Audit' });
    await user.visit(lab, '2025-03-03T11:00Z', 2, { note: 'Samples', tags: ['acme'] });
    await user.visit(await user.venue('Cafe', { category: 'cafe' }), '2025-03-04T08:00Z', 1, {
      tags: ['acme', 'Lunch'],
    });
    await user.visit(await user.place('Gym'), '2025-03-05T08:00Z', 3);

    const byPlace = await user.get('time');
    expect(lines(byPlace)).toEqual(['range Campus 4', 'range Gym 3', 'range Lab 2', 'range Cafe 1']);
    expect(byPlace.total).toEqual({ seconds: 9 * 3600, estimated: 0, overlap: 3600 });
    const byTag = await user.get('time?by=tag&notes=true');
    expect(byTag.items.map(({ seconds, notes }) => [seconds / 3600, ...notes])).toEqual([
      [6, 'Audit', 'Samples'],
      [2, 'Samples'],
      [1],
    ]);
    expect(byTag.total.seconds).toBe(6 * 3600);
    expect(lines(await user.get('time?tag=LUNCH'))).toEqual(['range Cafe 1']);
    expect(lines(await user.get(`time?tag=acme&placeId=${lab.id}`))).toEqual(['range Lab 2']);
    expect(await user.get('time?by=category')).toMatchObject({ items: [{ name: 'cafe' }], total: { seconds: 3600 } });
  });

  test('a gap is left out, quiet time is estimated, and a visit under way counts as far as it is known', async () => {
    const user = await person();
    const [site, start] = [await user.place('Site', { tags: ['Job'] }), at('2025-03-03T08:00Z')];
    const silences = [
      { from: start + HOUR, to: start + 4 * HOUR },
      { from: start + 5 * HOUR, to: start + 245 * HOUR, gap: true },
    ];
    await user.visit(site, start, 246, { silences });
    await user.visit(site, '2025-04-01T08:00Z', null, { openSilence: { from: at('2025-04-01T10:00Z') } });
    for (const by of ['place', 'tag']) {
      expect((await user.get(`time?per=month&by=${by}`)).periods).toEqual([
        { period: '2025-03', seconds: 6 * 3600, estimated: 3 * 3600, overlap: 0 },
        { period: '2025-04', seconds: 2 * 3600, estimated: 0, overlap: 0 },
      ]);
    }
    expect((await user.get('towns')).towns).toMatchObject([{ nights: 0, visits: 2, lastDay: '2025-04-01' }]);

    const present = await person();
    const arrivedAt = Date.now() - 2 * HOUR;
    await present.visit(await present.place('Home'), arrivedAt, null);
    const { seconds } = (await present.get('time')).total;
    expect(seconds).toBeGreaterThanOrEqual(7200);
    expect(seconds).toBeLessThanOrEqual((Date.now() - arrivedAt) / 1000 + 1);
  });

  test('rounded rows add up to the total, and the CSV suits either kind of spreadsheet', async () => {
    const user = await person();
    const [odd, long] = [await user.place('=1+1'), await user.place('Café; Süd')];
    await user.visit(odd, '2025-02-03T08:00Z', 8 / 60, { note: '@home' });
    await user.visit(long, '2025-02-04T08:00Z', 37 + 23 / 60);
    const query = 'per=month&round=15&notes=true&from=2025-02-02&to=2025-03-31';
    const report = await user.get(`time?${query}`);
    expect([...report.items, report.total].map(({ seconds }) => seconds / 3600)).toEqual([37.5, 0.25, 37.75]);

    const german = await user.ask(`time/export?${query}`, { 'accept-language': 'de-AT,en;q=0.5' });
    expect(german.body.split('\r\n')).toEqual([
      '\uFEFFFrom;To;Place;Hours (to the nearest 15 min);Duration;Estimated hours;Notes',
      '2025-02-02;2025-02-28;"Café; Süd";37,50;37:30:00;0,00;',
      `2025-02-02;2025-02-28;"'=1+1";0,25;0:15:00;0,00;"'@home"`,
      '2025-02-02;2025-03-31;Total;37,75;37:45:00;0,00;',
      '',
    ]);
    expect((await user.ask('time/export', { 'accept-language': '*' })).body).toContain(
      ',,Total,37.5167,37:31:00,0.0000',
    );
    expect((await user.ask('time/export?decimal=comma')).body).toContain(';;Total;37,5167;');
  });

  test('a place’s summary follows a new name, and outlives the place', async () => {
    const user = await person();
    const desk = await user.place('Desk');
    expect(await user.get(`places/${desk.id}`)).toMatchObject({ visits: 0, seconds: 0, firstAt: null, usual: null });
    await user.visit(desk, '2025-03-03T09:30+01:00', 1);
    await user.visit(desk, '2025-03-09T23:00+01:00', 3);
    await user.visit(desk, '2025-03-12T09:00Z', null, { origin: 'imported' });
    await user.place('Office', {}, desk.id);
    const { usual, ...summary } = await user.get(`places/${desk.id}`);
    expect(summary).toMatchObject({ name: 'Office', exists: true, visits: 3, seconds: 4 * 3600 });
    expect([summary.firstAt, summary.lastAt]).toEqual(['2025-03-03T08:30:00.000Z', '2025-03-12T09:00:00.000Z']);
    expect(usual).toMatchObject({ visits: 2, seconds: 7200 });
    const busy = usual.hours.flatMap((hours, day) =>
      hours.flatMap((seconds, hour) => (seconds ? `${day} ${hour} ${seconds}` : [])),
    );
    expect(busy).toEqual(['0 0 3600', '0 1 3600', '0 9 1800', '0 10 1800', '6 23 3600']);
    expect(lines(await user.get('time'))).toEqual(['range Office 4']);

    await user.removePlace(desk);
    expect(await user.get(`places/${desk.id}`)).toMatchObject({ name: 'Desk', exists: false, visits: 3 });
    expect(lines(await user.get('time'))).toEqual(['range Desk 4']);
  });

  test('statistics count unnamed stays, and nothing that a private place hides', async () => {
    const user = await person();
    const [home, garden] = [await user.place('Home'), await user.place('Garden', { lat: 48.2092 })];
    const inn = await user.venue('Inn', GRAZ);
    await user.visit(home, '2025-02-01T10:00Z', 1);
    await user.visit(home, '2025-03-25T18:00Z', 38);
    await user.visit(garden, '2025-03-25T19:00Z', 12);
    await user.visit(inn, '2025-03-28T18:00Z', 12);
    // In Athens, the clocks skip 03:00 on this night.
    await user.stay(ATHENS, '2025-03-29T18:00Z', 12);
    await user.stay(ATHENS, '2025-03-30T18:00Z', 12, Date.now() - DAY);
    const march = (path) => user.get(`${path}?from=2025-03-01&to=2025-03-31`);
    const nights = (found) => found.map(({ town, country, nights }) => `${town ?? country} ${nights}`);

    const { towns, countries } = await march('towns');
    expect([...nights(towns), ...nights(countries)]).toEqual(['Vienna 2', 'Graz 1', 'Athens 1', 'AT 3', 'GR 1']);
    expect(towns[2]).toMatchObject({ visits: 0, stays: 1, lastDay: '2025-03-30' });
    const { items, spots } = await march('places');
    expect(items.map(({ name, visits, firstDay, isNew }) => `${name} ${visits} ${firstDay} ${isNew}`).sort()).toEqual([
      'Garden 1 2025-03-25 true',
      'Home 1 2025-02-01 false',
      'Inn 1 2025-03-28 true',
    ]);
    expect(spots).toEqual([{ ...ATHENS, stays: 1, lastDay: '2025-03-30' }]);
    const [all, first] = [await march('distance'), await user.get('distance?from=2025-03-28&to=2025-03-28')];
    expect([all.legs, Math.round(first.metres / 5000) * 5]).toEqual([2, 145]);
    expect(first.metres + (await user.get('distance?from=2025-03-29')).metres).toBeCloseTo(all.metres, -1);

    await user.visit(await user.venue('Bar', { lat: 48.3 }), '2025-03-31T12:00Z', 1, { spot: GRAZ });
    for (const position of [GRAZ, ATHENS]) await user.place('Private', { ...position, mode: 'private' });
    expect(nights((await march('towns')).towns)).toEqual(['Vienna 2']);
    expect(await march('places')).toMatchObject({ items: { length: 2 }, spots: [] });
    expect(await march('distance')).toEqual({ metres: 0, legs: 0 });
    expect(lines(await march('time'))).toEqual(['range Home 38', 'range Garden 12']);
    expect((await march('days')).items.at(-1).date).toBe('2025-03-27');
    expect((await user.ask(`places/${inn.id}`)).statusCode).toBe(404);
  });

  // These change their clocks at midnight, by half an hour, or not at all, and lie up to 25 hours apart.
  const ZONES = [
    'Europe/Vienna',
    'America/Santiago',
    'America/Havana',
    'Australia/Lord_Howe',
    'Asia/Kathmandu',
    'Pacific/Kiritimati',
    'Pacific/Pago_Pago',
  ];
  const BUSY_DATES = ['03-09', '03-30', '04-01', '04-06', '09-07', '10-05', '10-26', '11-01'];

  test.each([1, 2, 3])('days add up to their month, across zones and changes of clocks (seed %i)', async (seed) => {
    const [user, random] = [await person(), seededRandom(seed * 7919)];
    const pick = (list) => list[Math.floor(random() * list.length)];
    const sites = await Promise.all(
      ZONES.map((timeZone) => user.place(timeZone, { timeZone, tags: [pick(['a', 'b'])] })),
    );
    const step = 15 * MINUTE;
    const stored = await Promise.all(
      Array.from({ length: 40 }, () => {
        const from = at(`2025-${pick(BUSY_DATES)}`) + Math.floor(random() * 300 - 200) * step;
        return user.visit(pick(sites), from, Math.ceil(random() * 160) / 4);
      }),
    );

    // Counted again, a quarter of an hour at a time.
    const [quarters, byDay] = [new Set(), new Map()];
    for (const { place, arrivedAt, leftAt } of stored) {
      for (let time = arrivedAt; time < leftAt; time += step) {
        const row = `${localDate(time, place.timeZone)} ${place.name}`;
        byDay.set(row, (byDay.get(row) ?? new Set()).add(time));
        quarters.add(time);
      }
    }
    expect(lines(await user.get('time?per=day')).sort()).toEqual(
      [...byDay].map(([row, { size }]) => `${row} ${size / 4}`).sort(),
    );

    for (const by of ['place', 'tag']) {
      const [days, weeks, months] = await Promise.all(
        ['day', 'week', 'month'].map((per) => user.get(`time?by=${by}&per=${per}`)),
      );
      for (const list of ['items', 'periods']) {
        for (const { period, key, seconds } of months[list]) {
          expect(sum(days[list].filter((day) => day.period.startsWith(period) && day.key === key))).toBe(seconds);
        }
      }
      for (const { total } of [days, weeks, months]) expect(total.seconds).toBe(quarters.size * 900);
      const april = await user.get(`time?by=${by}&from=2025-04-01&to=2025-04-30`);
      expect(april.total.seconds).toBe(sum(months.periods.filter(({ period }) => period === '2025-04')));
    }
    const { items, total } = await user.get('time?per=day&round=6');
    expect(sum(items) - total.overlap).toBe(total.seconds);
  });
});
