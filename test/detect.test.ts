import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { place, stay, travel } from '../packages/core/test/journey.ts';
import { sojourn } from './support/command.ts';

const folder = mkdtempSync(join(tmpdir(), 'sojourn-detect-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const features = [place('Cafe'), place('Gym', 3000), place('Home', 6000)].map(({ name, lat, lon }) => ({
  type: 'Feature',
  properties: { name, radius: 75 },
  geometry: { type: 'Point', coordinates: [lon, lat] },
}));
const places = file('places.geojson', JSON.stringify({ type: 'FeatureCollection', features }));
const fixes = [
  stay(0, 20, 0),
  travel(21, 23, 800, 2400),
  stay(24, 54, 3105.5),
  travel(55, 57, 3800, 5400),
  stay(58, 70, 6000),
];
const rows = fixes.flat().map(({ time, lat, lon, speed = '' }) => [new Date(time).toISOString(), lat, lon, 10, speed]);
const trace = file('trace.csv', ['time,lat,lon,accuracy,speed', ...rows].join('\n'));

it('prints a line of JSON for each check-in', async () => {
  const { code, lines } = await sojourn(['detect', '--places', places, trace, '--json']);
  expect(code).toBe(0);
  expect(lines()).toMatchObject([
    {
      place: 'Cafe',
      arrivedAt: '2025-06-02T10:00:00.000Z',
      decidedAt: '2025-06-02T10:05:00.000Z',
      leftAt: '2025-06-02T10:20:00.000Z',
    },
    { place: 'Home', leftAt: null },
  ]);
});

it("explains near misses, in each place's own time", async () => {
  const { stdout, stderr } = await sojourn(['detect', '--places', places, trace, '--explain']);
  expect(stdout.trim().split('\n')).toEqual([
    '2025-06-02 11:00  Cafe: checked in after 5 min, stayed 20 min',
    '2025-06-02 11:24  Gym: near miss. Stayed 30 min, 31 m outside; a radius of 125 m would have matched.',
    '2025-06-02 11:58  Home: checked in after 5 min, still there',
  ]);
  expect(stderr).toContain('2 check-ins from 71 fixes');
  const { lines } = await sojourn(['detect', '--places', places, trace, '--explain', '--json']);
  expect(lines()[1]).toMatchObject({ nearMiss: 'outside', place: 'Gym', change: { radius: 125 } });
});

it('says when a clock is wrong', async () => {
  const future = file('future.csv', 'time,lat,lon,received\n2026-06-02T10:00:00Z,51.45,-2.59,2025-06-02T10:00:00Z\n');
  const { stdout, stderr } = await sojourn(['detect', '--places', places, future]);
  expect(stdout).toBe('');
  expect(stderr).toContain('Set aside 1 fix: dated in the future');
});

it('names a file that is missing', async () => {
  const { code, stderr } = await sojourn(['detect', '--places', places, join(folder, 'absent.csv')]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^sojourn: .*absent\.csv/);
});

it('prints the stays with no places, the last still under way', async () => {
  const { lines } = await sojourn(['detect', '--stays', trace, '--json']);
  expect(lines()).toEqual([
    { lat: 51.45, lon: -2.59, arrivedAt: '2025-06-02T10:00:00.000Z', leftAt: '2025-06-02T10:20:00.000Z' },
    expect.objectContaining({ arrivedAt: '2025-06-02T10:24:00.000Z', leftAt: '2025-06-02T10:54:00.000Z' }),
    expect.objectContaining({ arrivedAt: '2025-06-02T10:58:00.000Z', leftAt: null }),
  ]);
  const { stdout } = await sojourn(['detect', '--stays', trace, '--places', places]);
  expect(stdout).toMatch(/^2025-06-02 11:24 {2}51\.45000, -2\.54\d+: stayed 30 min\n$/);
});

it('asks for places or --stays', async () => {
  const { code, stderr } = await sojourn(['detect', trace]);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/--places.*--stays/);
});
