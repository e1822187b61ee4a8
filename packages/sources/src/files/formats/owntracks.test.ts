import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { regionsReply } from '../../push/owntracks-regions.ts';
import { readFile } from '../read.ts';

it('makes no second place of a region that Sojourn sent to the phone', async () => {
  const [{ waypoints: exported }] = JSON.parse(
    regionsReply([{ name: 'Gym', lat: 48.2, lon: 16.37, radius: 100 }]).body,
  );
  exported.waypoints.push({ _type: 'waypoint', desc: 'Home', lat: 48.3, lon: 16.4, rad: 50, tst: 1_700_000_000 });
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-regions-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'regions.otrw');
  writeFileSync(path, JSON.stringify(exported));
  const batches = [];
  for await (const batch of readFile(path, {})) batches.push(batch);
  expect(batches.flatMap(({ places }) => places)).toMatchObject([{ name: 'Home' }]);
  expect(batches.at(-1).skipped).toMatchObject([{ count: 1, reason: 'a region that Sojourn sent to the phone' }]);
});
