import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { distanceMetres, offsetPosition } from '@sojourn/core/geo';
import { HOUR } from '@sojourn/core/time';
import { readConfig } from '@sojourn/runtime/config';
import { openDatabase, SYSTEM } from '@sojourn/store';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { describeBackends } from '../../../../test/support/backends.ts';
import { osmFile } from '../../../../test/support/osm-file.ts';
import { catalogueAround } from './around.ts';
import { runLoad } from './load.ts';
import { addLoad, listLoads, removeLoad, sweepCatalogue } from './loads.ts';
import { catalogueLoads, catalogueTables, catalogueTiles } from './tables.ts';

const at = (east, north = 0) => offsetPosition({ lat: 48.2, lon: 16.37 }, east, north);
const pair = ({ lat, lon }) => [lon, lat];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const row = (name, { lat, lon }, ...more) => [name, lat, lon, ...more].join();
const csv = (...rows) => `${['name,lat,lon,category,id', ...rows].join('\n')}\n`;
const cafe = (id, name, position, tags) => ({ id, ...position, tags: { name, amenity: 'cafe', ...tags } });
const square = (firstId, east, half) =>
  [at(east - half, -half), at(east + half, -half), at(east + half, half), at(east - half, half)].map((corner, i) => ({
    id: firstId + i,
    ...corner,
  }));
/** Untagged nodes every 250 m, as the streets of a town give. */
const town = (west, east) =>
  times((east - west) / 250 + 1, (x) =>
    times(9, (y) => ({ id: 1e6 + x * 9 + y, ...at(west + x * 250, (y - 4) * 250) })),
  ).flat();

describeBackends('the catalogue', (backend) => {
  let installation, store, folder;
  let now = 0;
  const context = () => ({ store, clock: { now: () => ++now } });
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'sojourn-test-'));
    installation = await backend.create({ untouched: true });
    store = await openDatabase(readConfig(installation.env).backend, catalogueTables);
  });
  afterEach(() => Promise.all(catalogueTables.map((table) => store.removeWhere(table, SYSTEM))));
  afterAll(async () => {
    await store?.close();
    await installation?.dispose();
    rmSync(folder, { recursive: true });
  });

  async function load(name, content, options, started) {
    writeFileSync(join(folder, 'file'), content);
    const fd = openSync(join(folder, 'file'), 'r');
    const running = runLoad(context(), started ?? (await addLoad(context(), name)), { fd, ...options });
    return running.finally(() => closeSync(fd));
  }
  const around = async (position, metres = 100) =>
    (await catalogueAround(store, position, metres)).sort((a, b) => (a.name < b.name ? -1 : 1));
  const names = async (...query) => (await around(...query)).map(({ name }) => name);
  async function sweep() {
    while (await sweepCatalogue(store, now));
  }

  it('finds just the venues within reach, in a dense town', async () => {
    const venues = times(1500, (i) => ({
      name: `V${i}`,
      ...at(((i * 7919) % 1201) - 600, ((i * 104_729) % 1193) - 600),
    }));
    await load('town.csv', csv(...venues.map((venue) => row(venue.name, venue))));
    for (const [centre, metres] of [
      [at(0), 150],
      [at(333, -210), 60],
      [at(-590, 500), 400],
    ]) {
      const away = (venue) => distanceMetres(venue, centre);
      const found = await around(centre, metres);
      const inside = venues.filter((venue) => away(venue) < metres - 0.2).map(({ name }) => name);
      expect(inside.length).toBeGreaterThan(5);
      expect(found.map(({ name }) => name)).toEqual(expect.arrayContaining(inside));
      expect(Math.max(...found.map(away))).toBeLessThanOrEqual(metres);
    }
  });

  it('looks across the date line', async () => {
    await load('fiji.csv', csv('West,-16.8,179.9998', 'East,-16.8,-179.9998'));
    for (const lon of [179.9999, -179.9999]) expect(await names({ lat: -16.8, lon })).toEqual(['East', 'West']);
  });

  it('reads a spreadsheet’s CSV, packed or not, and says what it skipped', async () => {
    const text =
      '\ufeffOur venues\r\n\r\nKategorie;Latitude;Longitude;Name;Opening hours\r\nBar;48,2;16,37;"A; B";Mo 10:00-12:00\r\n;;;;\r\nBar;98;16;Far;\r\nBar;48,2;16,37;;\r\n';
    for (const content of [text, gzipSync(text)]) {
      const { skipped } = await load('list.csv', content, { credit: 'The town' });
      expect(skipped).toEqual([
        { reason: 'the coordinates are not a position', count: 1, first: 'line 6' },
        { reason: 'no name', count: 1, first: 'line 7' },
      ]);
      const expected = { name: 'A; B', category: 'Bar', openingHours: 'Mo 10:00-12:00', credit: 'The town' };
      expect(await around(at(0))).toEqual([
        { ...expected, id: expect.any(String), ...at(0), lon: 16.37, source: 'catalogue' },
      ]);
    }
  });

  it('finds a large park from anywhere in it, but not from its lake', async () => {
    const circle = (metres, corners) =>
      times(corners, (i) =>
        pair(at(metres * Math.cos((2 * Math.PI * i) / corners), metres * Math.sin((2 * Math.PI * i) / corners))),
      );
    const annex = square(0, 30_000, 200).map(pair);
    const geometry = { type: 'MultiPolygon', coordinates: [[circle(9000, 5000), circle(1000, 50)], [annex]] };
    const features = [{ type: 'Feature', properties: { Name: 'Forest', category: 'Park' }, geometry }];
    expect((await load('parks', JSON.stringify({ type: 'FeatureCollection', features }))).venues).toBe(1);
    const [forest] = await around(at(-6000, 6000));
    expect(forest.polygon.flat().length).toBeLessThan(210);
    expect(await around(at(30_000))).toMatchObject([{ id: forest.id, category: 'Park' }]);
    expect(await names(at(9050))).toEqual(['Forest']);
    for (const position of [at(0), at(9150), at(7000, 7000)]) expect(await names(position)).toEqual([]);
  });

  it('reads what one can visit from an OpenStreetMap extract', async () => {
    const extract = osmFile({
      nodes: [
        cafe(12_000_000_001, 'Corner Café', at(0), { opening_hours: '24/7' }),
        cafe(2, 'Gone', at(0), { disused: 'yes' }),
        { id: 3, ...at(0), tags: { name: 'In memory', amenity: 'bench' } },
        { id: 4, ...at(0), tags: { amenity: 'cafe' } },
        ...square(10, 1000, 30),
        ...square(20, 3000, 800),
        ...square(30, 3000, 300),
      ],
      plainNodes: [{ id: 5, ...at(20), tags: { name: 'Pages', shop: 'books' } }],
      ways: [
        { id: 1, nodes: [10, 11, 12, 13, 10], tags: { name: 'Museum', tourism: 'museum' } },
        { id: 2, nodes: [10, 11], tags: { name: 'High Street', highway: 'residential' } },
        { id: 3, nodes: [20, 21, 22] },
        { id: 4, nodes: [20, 23, 22] },
        { id: 5, nodes: [30, 31, 32, 33, 30] },
        { id: 6, nodes: [11, 12, 99, 11], tags: { name: 'Clipped', shop: 'clothes' } },
        { id: 7, nodes: [97, 98, 99, 97], tags: { name: 'Outside', shop: 'yes' } },
      ],
      relations: [
        {
          id: 1,
          ways: [
            [5, 'inner'],
            [3, 'outer'],
            [4, 'outer'],
          ],
          tags: { type: 'multipolygon', name: 'Green', leisure: 'park' },
        },
      ],
    });
    expect(await load('town.osm.pbf', extract)).toMatchObject({ venues: 5, skipped: [{ count: 1, first: 'way/7' }] });
    const credit = '© OpenStreetMap contributors';
    expect(await around(at(0))).toMatchObject([
      { id: 'n12000000001', name: 'Corner Café', category: 'Café', openingHours: '24/7', credit },
      { id: 'n5', name: 'Pages', category: 'Bookshop' },
    ]);
    const [clipped, museum] = await around(at(1000));
    expect([clipped.category, clipped.polygon]).toEqual(['Clothes shop', undefined]);
    expect([museum.id, museum.polygon[0].length]).toEqual(['w1', 5]);
    expect(await around(at(3600, 600), 1)).toMatchObject([{ id: 'r1', category: 'Park' }]);
    expect(await names(at(3000))).toEqual([]);
  });

  describe('a newer file', () => {
    it('replaces the one of its name, and keeps the ids', async () => {
      await load('list.csv', csv(row('Old', at(0), '', 1), row('Closed', at(10), '', 2), row('Same', at(20))));
      const [, old, same] = await around(at(0));
      const { replaced, tiles } = await load('list.csv', csv(row('New', at(900), '', 1), row('Same', at(20))));
      expect(replaced).toEqual(['list.csv']);
      expect(await around(at(0), 1000)).toMatchObject([{ id: old.id, name: 'New' }, same]);
      await sweep();
      expect([await store.count(catalogueLoads, SYSTEM), await store.count(catalogueTiles, SYSTEM)]).toEqual([
        1,
        tiles,
      ]);
    });

    it('leaves another town’s file of that name, and another file’s row of that number', async () => {
      await load('export.csv', csv(row('Here', at(0), '', 1)));
      await load('export.csv', csv(row('There', at(90_000), '', 1)));
      await load('other.csv', csv(row('Also here', at(0), '', 1)));
      expect([await names(at(0)), await names(at(90_000))]).toEqual([['Also here', 'Here'], ['There']]);
    });

    it('doubles no venue of another source, and keeps a chain’s other branch', async () => {
      await load('a.csv', csv(row('CAFE ONE', at(0)), row('CAFE ONE', at(95))));
      await load('b.pbf', osmFile({ nodes: [cafe(1, 'Café One', at(15))] }));
      expect(await names(at(0))).toEqual(['CAFE ONE', 'Café One']);
    });

    it('replaces an extract of the same area, whatever its name', async () => {
      const box = { south: 48, north: 49, west: 16, east: 17 };
      await load('land-260101.pbf', osmFile({ box, nodes: [cafe(1, 'Open', at(0)), cafe(2, 'Closed', at(9))] }));
      await load('land-260601.pbf', osmFile({ box, nodes: [cafe(1, 'Open', at(0))] }));
      expect(await names(at(0))).toEqual(['Open']);
    });

    it('updates an extract only where the two overlap, until it is removed', async () => {
      const before = [cafe(1, 'Renamed', at(0)), cafe(2, 'Moved', at(30)), cafe(3, 'Closed', at(60))];
      await load('land.pbf', osmFile({ nodes: [...before, cafe(4, 'Beyond', at(1050)), ...town(-9000, 9000)] }));
      await load('mine.csv', csv(row('Unmapped', at(0))));
      // Its box holds more than it does, as a country's holds parts of its neighbours.
      const box = { south: 48, north: 49, west: 16, east: 17 };
      const after = [cafe(1, 'A new name', at(0)), cafe(2, 'Moved', at(-700)), ...town(-1000, 1000)];
      const city = await load('city.pbf', osmFile({ box, nodes: after }));
      expect(await names(at(0))).toEqual(['A new name', 'Unmapped']);
      expect(await names(at(0), 1100)).toEqual(['A new name', 'Beyond', 'Moved', 'Unmapped']);
      await removeLoad(store, city.id);
      expect(await names(at(0))).toEqual(['Closed', 'Moved', 'Renamed', 'Unmapped']);
    });
  });

  const extract = osmFile({ nodes: [cafe(1, 'New', at(0)), ...town(0, 1000)] });
  const feature = {
    type: 'Feature',
    properties: { name: 'New' },
    geometry: { type: 'Point', coordinates: pair(at(0)) },
  };
  it.each([
    ['an extract that is cut short', extract.subarray(0, -5), /cut short/],
    ['a damaged extract', Buffer.from(extract).fill(7, 150, 160), /damaged, at byte \d+/],
    ['an extract with history', osmFile({ features: ['HistoricalInformation'] }), /HistoricalInformation/],
    ['CSV that is cut short', `${csv(row('New', at(0)))}Next,48.2,16.3`, /line 3: .* cut short/],
    ['CSV with an open quote', csv(row('New', at(0)), '"Next,48.2,16.3'), /line 3: a quoted value/],
    ['CSV with no names', 'lat,lon\n48.2,16.37\n', /no column of names/],
    ['CSV with no good row', csv('New,north,east'), /no venues. Skipped 1, first at line 2/],
    ['GeoJSON that is cut short', JSON.stringify({ features: [feature, feature] }).slice(0, -30), /cut short/],
    ['gzip that is cut short', gzipSync(csv(row('New', at(0)))).subarray(0, -9), /cut short/],
    ['a web page', '<html>Not found</html>', /web page/],
    ['an empty file', '', /empty/],
  ])('is left as it was by %s', async (_, content, reason) => {
    await load('file', csv(row('Old', at(0))));
    await expect(load('file', content)).rejects.toThrow(reason);
    expect(await names(at(0))).toEqual(['Old']);
  });

  it('shows nothing of a load that dies halfway, and later frees its space', async () => {
    const onProgress = (share) => {
      if (share > 0.6) throw new Error('Killed');
    };
    const spread = csv(...times(300, (i) => row(`V${i}`, at(i * 1000))));
    await expect(load('list.csv', spread, { onProgress })).rejects.toThrow('Killed');
    await sweep();
    expect(await store.count(catalogueTiles, SYSTEM)).toBeGreaterThan(0);
    for (const east of [0, 150_000, 299_000]) expect(await names(at(east))).toEqual([]);
    now += HOUR;
    expect(await listLoads(context())).toMatchObject([
      { status: 'failed', problem: expect.stringContaining('interrupted') },
    ]);
    await sweep();
    expect(await store.count(catalogueTiles, SYSTEM)).toBe(0);
  });

  it('stops a load that is removed', async () => {
    const started = await addLoad(context(), 'list.csv');
    await removeLoad(store, started.id);
    await expect(load('list.csv', csv(row('New', at(0))), {}, started)).rejects.toThrow('stopped');
    expect(await store.count(catalogueTiles, SYSTEM)).toBe(0);
  });
});
