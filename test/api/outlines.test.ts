import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { metresOutside } from '@sojourn/core/geo';
import { withPlatform } from '@sojourn/operations';
import { places } from '@sojourn/places';
import { expect, onTestFinished, test } from 'vitest';
import { useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const shared = useSojourn();
const { person } = shared;
const corner = (x, y) => [east(x, y).lon, east(x, y).lat];
const polygonOf = (corners) => [corners.split(', ').map((pair) => corner(...pair.split(' ').map(Number)))];
const bowTie = polygonOf('0 0, 200 200, 200 0, 0 300, 0 0');
const WHERE = `has sides that cross at latitude ${east(120, 120).lat.toFixed(6)}, longitude ${east(120, 120).lon.toFixed(6)}`;
const round = [Array.from({ length: 5000 }, (_, i) => corner(500 * Math.cos(i / 796), 500 * Math.sin(i / 796)))];

async function sendFixes({ phone }, fixes) {
  const reply = await fetch(`${shared.sojourn.url}/ingest/fixes`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${phone.username}:${phone.password}`)}` },
    body: JSON.stringify({ fixes }),
  });
  expect(await reply.json()).toMatchObject({ accepted: fixes.length });
}

test('an outline that crosses itself is refused by every route, which says where', async () => {
  const user = await person({});
  const place = { name: 'Park', polygon: bowTie };
  const replies = await Promise.all([
    user.request('POST', 'places', place),
    user.request('PATCH', `places/${user.places[0].id}`, place),
    user.request('POST', 'places/add-many', { items: [place] }),
    user.request('POST', 'back-tests', { place }),
  ]);
  for (const { status, body } of replies) expect([status, body.message]).toEqual([400, expect.stringContaining(WHERE)]);
  expect(await user.list('places')).toEqual(user.places);
});

test('in a file, an import skips it and `detect` stops at it', async () => {
  const features = [bowTie, polygonOf('0 0, 200 0, 0 200')].map((coordinates, i) => ({
    type: 'Feature',
    properties: { name: `Park ${i}` },
    geometry: { type: 'Polygon', coordinates },
  }));
  const file = { type: 'FeatureCollection', features };
  expect(await (await person()).post('imports/places', file)).toMatchObject({
    items: [{ name: 'Park 1' }],
    skipped: [{ reason: expect.stringContaining(WHERE), first: '"Park 0"' }],
  });

  const folder = mkdtempSync(join(tmpdir(), 'sojourn-outlines-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'parks.geojson');
  writeFileSync(path, JSON.stringify(file));
  const { code, stderr } = await shared.sojourn.run('detect', '--places', path, path);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`"Park 0" ${WHERE}`)]);
});

test('a place that is stored with such an outline can still be edited, and checks in', async () => {
  const user = await person({});
  const stored = { ...user.places[0], radius: undefined, polygon: bowTie };
  await withPlatform(shared.sojourn.env, ({ store }) => store.put(places, user.id, stored.id, stored));
  await user.patch(`places/${stored.id}`, { dwell: 60 });
  await user.post('places/change-many', { ids: [stored.id], change: { cooldown: 0 } });
  await user.patch(`places/${stored.id}`, { name: 'Park', polygon: bowTie });
  await sendFixes(
    user,
    outing([[10, 0]]).map((fix) => ({ ...fix, ...east(40, 140) })),
  );
  expect(await user.awaitList('checkins', 1)).toMatchObject([{ place: { name: 'Park' } }]);
});

test('stretching an outline into a narrow gap crosses no side', async () => {
  const polygon = polygonOf('-200 -200, 200 -200, 200 200, 6 200, 6 -100, -6 -100, -6 200, -200 200');
  const user = await person({ polygon });
  await sendFixes(
    user,
    outing([
      [20, 1],
      [10, 1000, 10],
    ]),
  );
  const [{ id }] = await user.awaitList('near-misses', 1);
  expect(metresOutside(await user.post(`near-misses/${id}/apply`), east(1, 1))).toBeLessThan(0);
});

test('a backlog of many stays beside an outline of the most corners gives each its near miss', async () => {
  const user = await person({ polygon: round });
  const errand = [
    [12, 530],
    [12, 3000],
  ];
  await sendFixes(user, outing(Array(40).fill(errand).flat()));
  const misses = await until('all the near misses', async () => {
    const all = [];
    for (let page = { next: '' }; page.next !== null; all.push(...page.items)) {
      page = await user.get(`near-misses${page.next && `?cursor=${page.next}`}`);
    }
    return all.length === 40 && all;
  });
  expect(misses[0].change.polygon[0]).toHaveLength(5002);
});

test('an account’s corners have a limit, which only growth can pass', async () => {
  const user = await person({});
  const items = (from) => Array.from({ length: 25 }, (_, i) => ({ name: `Park ${from + i}`, polygon: round }));
  await user.post('places/add-many', { items: items(0) });
  const [last] = (await user.post('places/add-many', { items: items(25) })).items;
  const polygon = polygonOf('0 0, 200 0, 0 200');
  const refusal = { status: 409, body: { message: expect.stringContaining('250,000 corners') } };
  expect(await user.request('POST', 'places', { name: 'Yard', polygon })).toMatchObject(refusal);
  expect(await user.request('PATCH', `places/${user.places[0].id}`, { polygon })).toMatchObject(refusal);
  await user.patch(`places/${last.id}`, { polygon });
  await user.post('places', { name: 'Yard', polygon });
});
