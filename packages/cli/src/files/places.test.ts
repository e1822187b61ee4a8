import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadPlaces } from './places.ts';

test('fills in what a place leaves out, and keeps a setting of 0', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-places-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'places'), 'name,lat,lon,dwell\nGym,48.2,16.4,\nGym,35.7,139.7,0');
  const defaults = { name: 'Gym', radius: 75, cooldown: 3600, mode: 'auto' };
  expect(await loadPlaces(join(folder, 'places'))).toEqual([
    { ...defaults, id: 'place-000001', lat: 48.2, lon: 16.4, dwell: 300, timeZone: 'Europe/Vienna' },
    { ...defaults, id: 'place-000002', lat: 35.7, lon: 139.7, dwell: 0, timeZone: 'Asia/Tokyo' },
  ]);
});
