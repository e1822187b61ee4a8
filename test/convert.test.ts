import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { sojourn } from './support/command.ts';

const folder = mkdtempSync(join(tmpdir(), 'sojourn-convert-'));
const path = join(folder, 'file');
afterAll(() => rmSync(folder, { recursive: true }));

function convert(content, ...options) {
  writeFileSync(path, content);
  return sojourn(['convert', path, '--json', ...options]);
}

const GPX = `<gpx><wpt lat="1" lon="2"><name>Gym</name></wpt><trk><trkseg>
<trkpt lat="3" lon="4"><time>2024-06-15T14:00:00+02:00</time><speed>0</speed></trkpt>
<trkpt lat="5" lon="6"/></trkseg></trk></gpx>`;

test('prints fixes and places, reports skips apart, and can read its own output', async () => {
  const result = await convert(GPX);
  expect(result.code).toBe(0);
  expect(result.lines()).toEqual([
    { time: '2024-06-15T12:00:00.000Z', lat: 3, lon: 4, speed: 0 },
    { name: 'Gym', lat: 1, lon: 2 },
  ]);
  expect(result.stderr).toBe(`${path}: skipped 1 (line 3): no time\n1 fix and 1 place\n`);
  expect((await convert(result.stdout)).stdout).toBe(result.stdout);
});

test('prints only the kind asked for', async () => {
  const result = await convert(GPX, '--only', 'places');
  expect(result.lines()).toEqual([{ name: 'Gym', lat: 1, lon: 2 }]);
  expect(result.stderr).not.toContain('skipped');
});

test('an ambiguous file gets one line that names the option, and the options settle it', async () => {
  const csv = 'time;lat;lon\n01/02/2024 10:00;1,5;2,5';
  expect(await convert(csv)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^sojourn: .*line 2.*--date-order.*\n$/),
  });
  expect(await convert(csv, '--date-order', 'dmy')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--time-zone'),
  });
  const settled = await convert(csv, '--date-order', 'dmy', '--time-zone', 'Asia/Tokyo');
  expect(settled.lines()).toEqual([{ time: '2024-02-01T01:00:00.000Z', lat: 1.5, lon: 2.5 }]);
});

test('fails when everything was skipped', async () => {
  expect(await convert('time,lat,lon\nsoon,1,2')).toMatchObject({ code: 1, stdout: '' });
});
