import { deliveries } from '@sojourn/delivery';
import { importJobs, visits } from '@sojourn/journal';
import { withPlatform } from '@sojourn/operations';
import { expireReplacedStays } from '@sojourn/privacy';
import { stays } from '@sojourn/tracking';
import { ownVenues } from '@sojourn/venues';
import { describe, expect, it } from 'vitest';
import { zip } from '../../packages/sources/test/files.ts';
import { iso, useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const START = Math.floor(Date.now() / DAY) * DAY - 5 * DAY;
const shared = useSojourn();

const at = (minutes) => START + minutes * MINUTE;
const minutesOf = (time) => time && Math.round((Date.parse(time) - START) / MINUTE);
const swarmTime = (minutes) => iso(at(minutes)).replace('T', ' ').replace('Z', '000');
const withStore = (work) => withPlatform(shared.sojourn.env, ({ store }) => work(store));

function checkin(name, minutes, metres, more) {
  const position = metres === undefined ? {} : { lat: east(metres).lat, lng: east(metres).lon };
  const venue = { id: `id-${name}`, name };
  return { id: `${name}-${minutes}`, createdAt: swarmTime(minutes), timeZoneOffset: 120, venue, ...position, ...more };
}

function google(name, from, to, metres, more) {
  const { lat, lon } = east(metres);
  const location = {
    name,
    placeId: `id-${metres}`,
    latitudeE7: Math.round(lat * 1e7),
    longitudeE7: Math.round(lon * 1e7),
  };
  return { location, duration: { startTimestamp: iso(at(from)), endTimestamp: to && iso(at(to)) }, ...more };
}

const swarm = (...items) => JSON.stringify({ items });
const takeout = (...visits) => JSON.stringify({ timelineObjects: visits.map((placeVisit) => ({ placeVisit })) });
/** An hour at 3,000 m, ten minutes on the road, and half an hour at 9,000 m. */
const day = (shiftMs = 0) =>
  outing(
    [
      [60, 3000],
      [9, 3600, 10],
      [30, 9000],
      [10, 9600, 10],
    ],
    at(108) + shiftMs,
  );

async function send(user, body) {
  const headers = { authorization: `Bearer ${user.token}` };
  const reply = await fetch(`${shared.sojourn.url}/api/v1/imports/history`, { method: 'POST', headers, body });
  const { id } = await reply.json();
  const job = await until('the import', () => user.get(`imports/${id}`).then((one) => one.status !== 'running' && one));
  expect(job.problem).toBeNull();
  return job;
}

const undo = (user, { id }) => user.post(`imports/${id}/undo`);
const fixCount = async (user) => (await user.get(`history/fixes?from=${iso(at(-60))}&to=${iso(Date.now())}`)).total;
const venueNames = async (user) =>
  (await withStore((store) => store.all(ownVenues, user.id))).map(({ name }) => name).sort();

/** Visits and stays, as "name from-to note" in minutes. */
async function diary(user) {
  const all = [...(await user.list('visits')), ...(await user.list('stays'))];
  return all
    .sort((a, b) => a.arrivedAt.localeCompare(b.arrivedAt))
    .map(({ place, arrivedAt, leftAt, note }) =>
      `${place?.name ?? 'stay'} ${minutesOf(arrivedAt)}-${minutesOf(leftAt) ?? ''} ${note ?? ''}`.trim(),
    );
}

describe('a Swarm export', () => {
  it('gives every check-in of an archive once, with or without a position or a venue', async () => {
    const user = await shared.person();
    const { lat, lon } = east(9000);
    const stop = { timeArrived: swarmTime(290), timeDeparted: swarmTime(350), latitude: lat, longitude: lon };
    const bar = { id: 'id-Bar', name: 'Bar', location: { lat, lng: lon + 1 }, categories: [{ name: 'Pub' }] };
    const archive = zip({
      'checkins1.json': swarm(checkin('Deli', 0, 3000, { shout: 'Soup ☕' }), checkin('Deli', 2), checkin('Far', 100)),
      'checkins2.json': swarm(
        checkin('Park', 200, 6000, { venue: undefined, type: 'venueless', shout: 'Picnic' }),
        checkin('Pool', 300),
        { createdAt: at(400) / 1000, type: 'checkin', venue: bar },
      ),
      'checkins1.csv': `id,createdAt,timeZoneOffset,shout,lat,lng,hacc\n1,${swarmTime(0)},120,,1,2,5`,
      'tips.json': swarm({ createdAt: swarmTime(500), text: 'Try the soup', venue: { id: 'id-Deli', name: 'Deli' } }),
      'visits.json': swarm(stop),
      'unconfirmed_visits.json': swarm({
        startTime: swarmTime(600),
        endTime: swarmTime(630),
        venueId: 'id-Bar',
        lat,
        lng: lon + 1,
      }),
    });
    expect(await send(user, archive)).toMatchObject({ visits: 6, stays: 1, from: iso(at(0)), to: iso(at(630)) });
    const whole = [
      'Deli 0- Soup ☕',
      'Deli 2-',
      'Far 100-',
      'Unnamed spot 200- Picnic',
      'Pool 290-350',
      'Bar 400-',
      'stay 600-630',
    ];
    expect(await diary(user)).toEqual(whole);
    const venues = await withStore((store) => store.all(ownVenues, user.id));
    expect(venues).toContainEqual(expect.objectContaining({ name: 'Bar', category: 'Pub', swarmId: 'id-Bar' }));
    expect(venues).toContainEqual(expect.objectContaining({ name: 'Far', timeZone: 'Etc/GMT-2' }));
    expect(await send(user, archive)).toMatchObject({ visits: 0, stays: 0, amended: 0, canUndo: false });
    expect([await diary(user), await user.list('places')]).toEqual([whole, []]);
    const far = venues.find(({ name }) => name === 'Far');
    expect((await user.request('POST', `venues/${far.id}/place`, {})).status).toBe(400);
    const exported = async (format) => {
      const headers = { authorization: `Bearer ${user.token}` };
      return (
        await fetch(`${shared.sojourn.url}/api/v1/visits/export?format=${format}&placeId=${far.id}`, { headers })
      ).text();
    };
    expect(await exported('csv')).toContain(',Far,,,');
    expect(JSON.parse(await exported('geojson')).features).toMatchObject([{ geometry: null }]);
    expect((await exported('ics')).match(/^(SUMMARY|GEO).*/gm)).toEqual(['SUMMARY:Far']);
    await send(user, swarm(checkin('Far', 700, 20_000)));
    expect(await user.get(`venues/${far.id}`)).toMatchObject(east(20_000));
  });

  it('puts a check-in with no position nowhere, until a visit of its name and time gives it one', async () => {
    const user = await shared.person();
    await send(user, swarm(checkin('Deli', 20)));
    const [{ place }] = await user.list('visits');
    expect(place).toMatchObject({ town: null, country: null, timeZone: 'Etc/GMT-2' });
    const headers = { authorization: `Bearer ${user.token}` };
    const exported = async (format) =>
      (await fetch(`${shared.sojourn.url}/api/v1/visits/export?format=${format}`, { headers })).text();
    expect(await exported('csv')).toContain(',Deli,,,');
    expect(await exported('ics')).not.toContain('GEO:');
    expect(JSON.parse(await exported('geojson')).features).toMatchObject([{ geometry: null }]);
    expect((await user.request('POST', 'checkins', { venue: { id: place.id }, ...east(0) })).status).toBe(400);
    await send(user, takeout(google('Deli', 0, 60, 3000)));
    expect(await diary(user)).toEqual(['Deli 0-60']);
    for (const { lon } of [(await user.list('visits'))[0].place, await user.get(`venues/${place.id}`)])
      expect(lon).toBeCloseTo(east(3000).lon, 5);
  });

  it('follows the user’s places, and leaves out what is private or was posted by Sojourn', async () => {
    const user = await shared.person({}, { name: 'Home', mode: 'private', ...east(3000) });
    const posted = {
      destination: { kind: 'swarm' },
      post: { createdAt: Date.now() },
      receipt: { id: 'Shop-300' },
      state: 'sent',
    };
    await withStore((store) => store.put(deliveries, user.id, 'posted', posted));
    const file = swarm(
      checkin('Their cafe', 0, 10, { shout: 'Cake' }),
      checkin('Next door', 100, 3120),
      checkin('Next door', 200),
      checkin('Shop', 300, 6000),
    );
    expect((await send(user, file)).skipped).toEqual([{ what: 'visits', reason: 'posted by Sojourn', count: 1 }]);
    expect([await diary(user), await venueNames(user)]).toEqual([['Cafe 0- Cake'], []]);
  });

  it.each([
    ['before', 'check-ins'],
    ['before', 'track'],
    ['after', 'check-ins'],
    ['after', 'track'],
  ])(
    'is one visit with the stay of a track imported %s it, and undoing the %s leaves the other',
    async (order, undone) => {
      const [user, plain] = [await shared.person(), await shared.person()];
      await plain.importFixes(day());
      const [first, second] = await diary(plain);
      let track = order === 'before' && (await user.importFixes(day()));
      const checkins = await send(user, swarm(checkin('Deli', 20, 3040, { shout: 'Soup' })));
      track ||= await user.importFixes(day());
      expect(await diary(user)).toEqual([`${first.replace('stay', 'Deli')} Soup`, second]);
      await undo(user, undone === 'track' ? track : checkins);
      expect(await diary(user)).toEqual(undone === 'track' ? ['Deli 20- Soup'] : [first, second]);
    },
  );
});

describe('Google’s visits', () => {
  it('are all kept, however short or nested, and lend their names to the phone’s export', async () => {
    const user = await shared.person();
    const childVisits = [google('Books', 10, 20, 3040), google(undefined, 30, 40, 3080)];
    await send(
      user,
      takeout(
        google('Mall', 0, 60, 3000, { childVisits }),
        google('Kiosk', 70, 71, 6000),
        google(undefined, 80, 82, 9000),
        google('Zoo', 90, undefined, 12_000),
      ),
    );
    const topCandidate = { placeID: 'id-6000', placeLocation: `geo:${east(6000).lat},${east(6000).lon}` };
    const segment = (from, to) => ({ startTime: iso(at(from)), endTime: iso(at(to)), visit: { topCandidate } });
    await send(user, JSON.stringify([segment(70, 72), segment(200, 230)]));
    const span = `<TimeSpan><begin>${iso(at(300))}</begin><end>${iso(at(330))}</end></TimeSpan>`;
    await send(
      user,
      `<kml><Placemark><name>Museum</name>${span}<Point><coordinates>5,45</coordinates></Point></Placemark></kml>`,
    );
    expect(await diary(user)).toEqual([
      'Mall 0-60',
      'Books 10-20',
      'stay 30-40',
      'Kiosk 70-71',
      'stay 80-82',
      'Zoo 90-',
      'Kiosk 200-230',
      'Museum 300-330',
    ]);
  });

  it('count at a place though shorter than its dwell, and are one with a check-in of their time', async () => {
    const user = await shared.person({});
    await send(user, takeout(google('Their cafe', 0, 2, 0), google('Café Rot', 60, 120, 3000)));
    const later = await send(user, swarm(checkin('Cafe Rot', 70, 3030, { shout: 'Tea' })));
    expect(await diary(user)).toEqual(['Cafe 0-2', 'Café Rot 60-120 Tea']);
    await undo(user, later);
    expect(await diary(user)).toEqual(['Cafe 0-2', 'Café Rot 60-120']);
  });
});

describe('a named visit during a longer stay', () => {
  it('takes its time out of that, and undoing it makes the stay whole again', async () => {
    const user = await shared.person();
    await send(user, takeout(google(undefined, 0, 480, 3000)));
    const job = await send(user, takeout(google('Canteen', 60, 90, 3050), google('Canteen', 240, 470, 3050)));
    expect(await diary(user)).toEqual(['stay 0-60', 'Canteen 60-90', 'stay 90-240', 'Canteen 240-470']);
    await undo(user, job);
    expect(await diary(user)).toEqual(['stay 0-480']);
  });
});

describe('the stays that an import replaced', () => {
  /** Gives a count of those held: one inside a visit, and one inside a longer stay. */
  async function replaceTwo(user) {
    await send(user, takeout(google(undefined, 0, 60, 3000), google(undefined, 100, 130, 6000)));
    await send(user, takeout(google('Deli', 0, 60, 3000), google(undefined, 100, 190, 6000)));
    return () =>
      withStore(async (store) => {
        const rows = [...(await store.all(visits, user.id)), ...(await store.all(stays, user.id))];
        return rows.flatMap(({ replaced = [] }) => replaced).length;
      });
  }

  it('go when they expire, unless the journal is kept by then', async () => {
    const [user, keeper] = [await shared.person(), await shared.person()];
    const [held, kept] = [await replaceTwo(user), await replaceTwo(keeper)];
    await keeper.patch('journal/settings', { keep: true });
    await withStore((store) => expireReplacedStays(store, Date.now() + 13 * DAY));
    expect([await held(), await kept()]).toEqual([2, 2]);
    await withStore((store) => expireReplacedStays(store, Date.now() + 15 * DAY));
    expect([await held(), await kept()]).toEqual([0, 2]);

    await keeper.put('history/settings', { days: 0 });
    expect(await kept()).toBe(2);
    await keeper.patch('journal/settings', { keep: false });
    expect([await kept(), await diary(keeper)]).toEqual([0, ['Deli 0-60']]);
  });
});

describe('tracks', () => {
  it('are kept once, masked, and as far back as history reaches', async () => {
    const user = await shared.person({ name: 'Home', mode: 'private', ...east(9000) });
    const fixes = [...day(-400 * DAY), ...day()];
    const job = await user.importFixes(fixes);
    expect(job).toMatchObject({ fixes: fixes.length, fixesKept: fixes.length / 2, stays: 2 });
    expect(job.skipped).toEqual([
      { what: 'fixes', reason: 'older than the history that you keep', count: fixes.length / 2 },
    ]);
    expect(await user.importFixes(fixes)).toMatchObject({ fixesKept: 0, stays: 0 });
    await user.delete(`places/${user.places[0].id}`);
    const kept = await user.list(`history/fixes?from=${iso(at(-60))}&to=${iso(at(200))}`);
    expect(kept.filter(({ lon }) => lon === east(3000).lon)).toHaveLength(60);
    expect(kept.filter(({ lon }) => lon === east(9000).lon)).toEqual([]);
  });

  it('double no stay, whether an export was cut during it or another phone saw it', async () => {
    const [user, plain] = [await shared.person(), await shared.person()];
    await plain.importFixes(day());
    await user.importFixes(day().slice(0, 25));
    const cut = await diary(user);
    const whole = await user.importFixes(day());
    await user.importFixes(day(90_500));
    expect(await diary(user)).toEqual(await diary(plain));
    await undo(user, whole);
    expect(await diary(user)).toEqual(cut);
  });

  it.each(['before', 'after'])(
    'double nothing that the phone reports %s them, and their undoing spares that',
    async (order) => {
      const [user, plain] = [await shared.person(), await shared.person()];
      await plain.walk(day());
      await plain.awaitList('stays', 2);
      let job = order === 'after' && (await user.importFixes(day(400)));
      await user.walk(day());
      job ||= await user.importFixes(day(400));
      expect([await diary(user), await fixCount(user)]).toEqual([await diary(plain), day().length]);
      await undo(user, job);
      expect([await diary(user), await fixCount(user)]).toEqual([await diary(plain), day().length]);
    },
  );
});

describe('undoing an import', () => {
  it('removes all that it added and nothing else, and lets the file be imported again', async () => {
    const [user, stranger] = [await shared.person(), await shared.person()];
    const file = takeout(google('Deli', 0, 30, 3000), google('Gym', 60, 90, 6000), google(undefined, 120, 150, 9000));
    const job = await send(user, file);
    const other = await send(user, takeout(google('Gym', 600, 690, 6000)));
    expect((await stranger.request('POST', `imports/${job.id}/undo`)).status).toBe(404);
    await undo(user, job);
    expect([await diary(user), await venueNames(user), await fixCount(user)]).toEqual([['Gym 600-690'], ['Gym'], 2]);
    await user.delete(`imports/${other.id}`);
    expect(await diary(user)).toHaveLength(1);
    await undo(user, other);
    expect([await diary(user), await venueNames(user), await user.list('imports')]).toEqual([[], [], []]);
    expect(await send(user, file)).toMatchObject({ visits: 2, stays: 1, fixesKept: 6 });
  });

  it('leaves a visit that was moved to another venue, and nothing of its first', async () => {
    const user = await shared.person();
    const job = await send(user, takeout(google('Deli', 0, 30, 3000)));
    await user.patch(`checkins/${(await user.list('visits'))[0].id}`, { venue: { name: 'Clinic' } });
    await undo(user, job);
    expect([await diary(user), await venueNames(user)]).toEqual([['Clinic 0-30'], ['Clinic']]);
  });

  it('is possible for good, and stops one that is running', async () => {
    const user = await shared.person();
    await send(user, swarm(checkin('Deli', 0, 3000)));
    expect(await withStore((store) => store.count(importJobs, user.id, { expiresAt: null }))).toBe(1);
    const items = Array.from({ length: 3000 }, (_, index) => checkin('Gym', -60 * (index + 1), 6000));
    const headers = { authorization: `Bearer ${user.token}` };
    const reply = await fetch(`${shared.sojourn.url}/api/v1/imports/history`, {
      method: 'POST',
      headers,
      body: swarm(...items),
    });
    await until('its first visits', async () => (await user.get('visits?limit=2')).items.length > 1);
    await undo(user, await reply.json());
    // Another upload is refused until the stopped import has ended.
    await until(
      'it to end',
      async () =>
        (await fetch(`${shared.sojourn.url}/api/v1/imports/history`, { method: 'POST', headers, body: '[]' })).ok,
    );
    expect([await diary(user), await venueNames(user)]).toEqual([['Deli 0-'], ['Deli']]);
  });
});

describe('an edited visit', () => {
  it('is left as it is by another export, by a new place and by undoing its import', async () => {
    const user = await shared.person();
    const job = await send(
      user,
      takeout(google('Mill', 0, 60, 3000), google('Mill', 70, 300, 3000), google('Inn', 400, 450, 9000)),
    );
    const [, second, first] = await user.list('visits');
    await user.post(`visits/${first.id}/merge`, { visitId: second.id });
    await user.patch(`checkins/${first.id}`, { leftAt: iso(at(50)) });
    const times = async () =>
      (await user.list('visits')).map(({ arrivedAt, leftAt }) => [arrivedAt, leftAt].map(minutesOf));
    await send(user, takeout(google('Mill', 72, 290, 3000)));
    await user.importFixes(
      outing(
        [
          [100, 3000],
          [9, 3600, 10],
        ],
        at(250),
      ),
    );
    await user.post('places', { name: 'Mill', ...east(3000) });
    expect(await times()).toEqual([
      [400, 450],
      [0, 50],
    ]);
    expect(await user.list('stays')).toEqual([]);
    await user.post(`imports/${job.id}/undo`);
    expect(await times()).toEqual([[0, 50]]);
  });
});
