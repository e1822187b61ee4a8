import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { importJobs } from '@sojourn/journal';
import { withPlatform } from '@sojourn/operations';
import { tracks } from '@sojourn/tracking';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, keptFixes, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const DAY = 86_400_000;
const scratch = mkdtempSync(join(tmpdir(), 'sojourn-import-'));
const shared = useSojourn({ env: { TMPDIR: scratch, SOJOURN_IMPORT_MAX_MB: '1' } });
afterAll(() => rmSync(scratch, { recursive: true }));

const csv = (fixes) =>
  `time,lat,lon,accuracy\n${fixes.map(({ time, lat, lon }) => `${iso(time)},${lat},${lon},10`).join('\n')}`;
/** Twenty minutes at the cafe, then twenty at no place, then away. */
const errand = (endAt) =>
  outing(
    [
      [20, 0],
      [3, 600, 10],
      [20, 3000],
      [10, 3600, 10],
    ],
    endAt,
  );
const threeDays = [403, 402, 401].flatMap((days) => errand(Date.now() - days * DAY));

async function upload(user, path, body) {
  const headers = { authorization: `Bearer ${user.token}`, 'content-type': 'application/json' };
  const reply = await fetch(`${shared.sojourn.url}/api/v1/imports/${path}`, { method: 'POST', headers, body });
  return { status: reply.status, body: await reply.json() };
}

/**
 * Leaves an upload unfinished that holds the user's turn, and gives the function that ends it. Of two sent together, the
 * server refuses whichever it takes second, which shows that the other is under way.
 */
async function stallUpload(user, path) {
  const headers = { authorization: `Bearer ${user.token}`, 'content-type': 'text/csv' };
  const uploads = [0, 1].map(() =>
    request(`${shared.sojourn.url}/api/v1/imports/${path}`, { method: 'POST', headers }).on('error', () => {}),
  );
  const stop = () => {
    for (const one of uploads) one.destroy();
  };
  onTestFinished(stop);
  const refusal = new Promise((refused) => {
    for (const one of uploads) one.on('response', refused).write('name,');
  });
  expect((await refusal).statusCode).toBe(409);
  return stop;
}

async function importHistory(user, body, query = '') {
  const started = await upload(user, `history${query}`, body);
  expect(started.status).toBe(202);
  return until('the import to end', () =>
    user.get(`imports/${started.body.id}`).then((job) => job.status !== 'running' && job),
  );
}

describe('importing history', () => {
  it('yields past visits and suggestions once, and touches nothing live', async () => {
    const user = await shared.person({});
    const job = await importHistory(user, gzipSync(csv(threeDays.toReversed())));
    expect(job).toMatchObject({
      status: 'done',
      progress: 1,
      fixes: 159,
      visits: 3,
      stays: 3,
      from: iso(threeDays[0].time),
    });
    expect(await user.list('visits')).toEqual(
      Array(3).fill(expect.objectContaining({ origin: 'imported', number: null, logOnly: true })),
    );
    expect(await user.list('suggestions')).toMatchObject([{ stays: 3 }]);
    expect(await withPlatform(shared.sojourn.env, ({ store }) => store.get(tracks, user.id, user.id))).toMatchObject({
      lastNumber: 0,
      tail: [],
      state: { devices: [] },
    });

    const again = await importHistory(user, csv(threeDays));
    expect(again).toMatchObject({ visits: 0, stays: 0 });
    expect(again.skipped).toContainEqual({ what: 'visits', reason: 'already there', count: 3 });
    expect(await keptFixes(user)).toEqual([]);
    await user.walk(outing([[8, 0]]));
    await until('the live check-in', () => user.delivered('checkin.created').length > 0);
    expect(user.delivered('checkin.created')).toMatchObject([{ number: 1 }]);
    expect(readdirSync(scratch).filter((name) => name.startsWith('sojourn-'))).toEqual([]);
  });

  it('neither doubles a live visit nor brings back a deleted one, from another phone’s record', async () => {
    const user = await shared.person({});
    const live = errand(Date.now() - 60_000);
    const other = csv(live.map((fix) => ({ ...fix, time: fix.time + 17_500 })));
    await user.walk(live);
    const [checkin] = await user.awaitList('checkins', 1);
    expect(await importHistory(user, other)).toMatchObject({ status: 'done', visits: 0 });
    await user.delete(`checkins/${checkin.id}`);
    expect((await importHistory(user, other)).skipped).toContainEqual({
      what: 'visits',
      reason: 'deleted earlier',
      count: 1,
    });
    expect(await user.list('visits')).toEqual([]);
  });

  it('does not swallow the check-in that a phone’s backlog of the same fixes makes', async () => {
    const user = await shared.person({});
    const fixes = errand(Date.now() - 60_000);
    await importHistory(user, csv(fixes));
    await user.walk(fixes);
    expect(await user.awaitList('checkins', 1)).toMatchObject([{ number: 1 }]);
  });

  it('keeps nothing of private places, erased ranges, or a user with no history', async () => {
    const user = await shared.person({}, { name: 'Home', mode: 'private', ...east(3000) });
    await user.post('history/erase', { from: iso(Date.now() - 402.5 * DAY), to: iso(Date.now() - 401.5 * DAY) });
    const job = await importHistory(user, csv(threeDays));
    expect(job).toMatchObject({
      visits: 2,
      stays: 0,
      skipped: [
        { what: 'fixes', count: 53 },
        { what: 'fixes', count: 106 },
      ],
    });

    const forgetful = await shared.person();
    await forgetful.put('history/settings', { days: 0 });
    expect(await importHistory(forgetful, csv(threeDays))).toMatchObject({ status: 'done', stays: 0 });
  });

  it('makes visits of Google’s, beside a device’s records, and where one starts as the last ends', async () => {
    const user = await shared.person({}, { name: 'Gym', ...east(900) });
    const visit = ({ lat, lon }, from, to) => ({
      placeVisit: {
        location: { latitudeE7: Math.round(lat * 1e7), longitudeE7: Math.round(lon * 1e7) },
        duration: { startTimestamp: from, endTimestamp: to },
      },
    });
    const times = ['2020-05-01T09:00:00.000Z', '2020-05-01T17:00:00.000Z', '2020-05-01T18:30:00.000Z'];
    const locations = [{ latitudeE7: 491e6, longitudeE7: 3e7, timestamp: '2020-05-01T08:00:00Z', deviceTag: 7 }];
    await importHistory(
      user,
      JSON.stringify({
        locations,
        timelineObjects: [visit(east(0), times[0], times[1]), visit(east(900), times[1], times[2])],
      }),
    );
    const minutes = (await user.list('visits')).map(({ place, arrivedAt, leftAt }) => [
      place.name,
      Math.round((Date.parse(leftAt) - Date.parse(arrivedAt)) / 60_000),
    ]);
    expect(minutes).toEqual([
      ['Gym', 90],
      ['Cafe', 480],
    ]);
  });

  it('keeps visits inside visits, and apart those of a table that lists nothing else', async () => {
    const user = await shared.person({}, { name: 'Gym', ...east(300) });
    const row = (metres, day, from, to) => `${east(metres).lat},${east(metres).lon},2020-05-0${day},${from},${to}`;
    const rows = [
      row(300, 1, '10:00', '11:00'),
      row(0, 1, '09:00', '17:00'),
      row(20, 1, '12:00', '13:00'),
      row(0, 2, '22:00', '01:00'),
      row(600, 4, '09:00', '12:00'),
      row(300, 4, '09:00', '12:00'),
      row(0, 4, '11:58', '14:00'),
    ];
    await importHistory(user, `lat,lon,date,arrival,departure\n${rows.join('\n')}`, '?timeZone=UTC');
    const visits = (await user.list('visits')).reverse();
    expect(visits.map((one) => `${one.place.name} ${one.arrivedAt.slice(8, 16)} ${one.leftAt.slice(8, 16)}`)).toEqual([
      'Cafe 01T09:00 01T17:00',
      'Gym 01T10:00 01T11:00',
      'Cafe 02T22:00 03T01:00',
      'Gym 04T09:00 04T12:00',
      'Cafe 04T12:00 04T14:00',
    ]);
  });

  it('takes every point of a track that is one long record', async () => {
    const user = await shared.person();
    const times = Array.from({ length: 12_001 }, (_, at) => Date.now() - DAY + at * 1000);
    const geometry = { type: 'LineString', coordinates: times.map(() => [16, 48]) };
    const job = await importHistory(user, JSON.stringify({ type: 'Feature', geometry, properties: { times } }));
    expect(job).toMatchObject({ status: 'done', fixes: times.length });
  });

  it('names the field that settles an ambiguous file, and adds nothing from a broken one', async () => {
    const user = await shared.person({});
    const zoneless = csv(threeDays).replaceAll('Z,', ',');
    const { problem } = await importHistory(user, zoneless, '?name=walk.csv');
    expect(problem).toEqual({ field: 'timeZone', message: expect.stringMatching(/^walk.csv: .* with timeZone,/) });
    const long = Array.from({ length: 60 }, (_, day) => errand(Date.now() - (100 - day) * DAY)).flat();
    const cut = JSON.stringify(long.map((fix) => ({ ...fix, time: iso(fix.time) }))).slice(0, -20);
    expect(await importHistory(user, cut)).toMatchObject({ status: 'failed' });
    expect(await user.list('visits')).toEqual([]);
    expect(await importHistory(user, zoneless, '?timeZone=UTC')).toMatchObject({ status: 'done', visits: 3 });
  });

  it('refuses a file past the limit, and a second while the first is arriving', async () => {
    const user = await shared.person({});
    expect((await upload(user, 'history', 'x'.repeat(1024 * 1024 + 1))).status).toBe(413);
    const stop = await stallUpload(user, 'places');
    const preview = async () => (await upload(user, 'places/preview', 'name,lat,lon\nA,1,2')).status;
    expect(await preview()).toBe(409);
    stop();
    await until('the turn to be free again', async () => (await preview()) === 200);
  });

  it('takes files while any number of other uploads have stalled', async () => {
    const [user, ...others] = await shared.sojourn.addUsers(5);
    const place = 'name,lat,lon\nA,1,2';
    for (const [index, other] of others.entries()) await stallUpload(other, index % 2 ? 'history' : 'places/preview');
    expect((await upload(user, 'places', place)).status).toBe(201);
    expect(await importHistory(user, csv(threeDays))).toMatchObject({ status: 'done' });
  });

  it('cuts off the largest unfinished upload when the files on disk outgrow their room', async () => {
    const users = await shared.sojourn.addUsers(4);
    const ends = users.map(({ token }, index) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'text/csv' };
      const stalled = request(`${shared.sojourn.url}/api/v1/imports/history`, { method: 'POST', headers });
      onTestFinished(() => void stalled.destroy());
      stalled.write('x'.repeat(index === 2 ? 1_040_000 : 705_000));
      return once(stalled, 'error').then(() => index);
    });
    expect(await Promise.race(ends)).toBe(2);
  });

  it('shows a job whose process has gone as failed, and only to its owner', async () => {
    const [user, stranger] = [await shared.person({}), await shared.person()];
    const { id } = await importHistory(user, csv(threeDays));
    await withPlatform(shared.sojourn.env, ({ store }) =>
      store.update(importJobs, user.id, id, (job) => ({ ...job, status: 'running', updatedAt: Date.now() - 60_000 })),
    );
    expect(await user.list('imports')).toMatchObject([{ status: 'failed', problem: { message: /interrupted/ } }]);
    expect((await stranger.request('GET', `imports/${id}`)).status).toBe(404);
    await user.delete(`imports/${id}`);
    expect(await user.list('imports')).toEqual([]);
  });
});

describe('importing places', () => {
  const file = 'name,lat,lon,radius,mode\nGym,49.2,2.8,60,\nHome,49.3,2.8,50,privat\nRegion,49.4,2.8,900000,\n';

  it('previews drafts that can be added as they are, and skips a bad place with its reason', async () => {
    const user = await shared.person();
    const { body } = await upload(user, 'places/preview', file);
    expect(body.items).toMatchObject([{ name: 'Gym', radius: 60, timeZone: 'Europe/Paris' }]);
    expect(body.skipped).toMatchObject([
      { reason: expect.stringContaining('mode'), first: 'line 3' },
      { reason: expect.stringContaining('radius'), first: '"Region"' },
    ]);
    expect(await user.list('places')).toEqual([]);
    await user.post('places/add-many', { items: body.items });
    expect(await upload(user, 'places', file)).toMatchObject({ status: 201, body: { items: [], alreadyThere: 1 } });
  });

  it('works from the command line, which takes only the history of a file that holds both', async () => {
    const user = await shared.person({});
    const run = (name, text, ...options) => {
      writeFileSync(join(scratch, name), text);
      return shared.sojourn.run('import', join(scratch, name), '--user', user.email, '--json', ...options);
    };
    const both = JSON.stringify([
      { name: 'Pool', ...east(9000) },
      ...threeDays.map((fix) => ({ ...fix, time: iso(fix.time) })),
    ]);
    expect((await run('both.json', both)).lines()).toMatchObject([{ visits: 3 }]);
    expect(await user.list('places')).toHaveLength(1);
    expect((await run('both.json', both, '--only', 'places')).lines()).toMatchObject([{ places: 1 }]);
    expect((await run('places.csv', file)).lines()).toMatchObject([{ places: 1, skipped: [{}, {}] }]);
    expect(await run('walk.csv', csv(threeDays).replaceAll('Z,', ','))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--time-zone'),
    });
  });
});
