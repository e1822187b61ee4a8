import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { startInstallation } from '../support/installation.ts';
import { osmFile } from '../support/osm-file.ts';
import { until } from '../support/wait.ts';

const EXTRACT = osmFile({ nodes: [{ id: 1, lat: 48.2, lon: 16.37, tags: { name: 'Corner Café', amenity: 'cafe' } }] });

describeBackends('the catalogue of venues', (backend) => {
  it('is loaded, listed and emptied by the command and by an administrator', async () => {
    const sojourn = await startInstallation({ backend, processes: [] });
    const folder = mkdtempSync(join(tmpdir(), 'sojourn-test-'));
    onTestFinished(() => sojourn.dispose().finally(() => rmSync(folder, { recursive: true })));
    const path = join(folder, 'bars.csv');
    writeFileSync(path, 'name,lat,lon,category\nThe Anchor,48.2001,16.37,Bar\n');
    const loaded = await sojourn.run('venues', 'import', path, '--credit', 'The town', '--json');
    expect(loaded.lines()).toMatchObject([{ name: 'bars.csv', status: 'ready', venues: 1 }]);
    expect(loaded.stderr).toContain('bars.csv: 100%');

    const { url } = await sojourn.serve('api');
    const admin = await sojourn.addUser('--admin');
    const nearby = async () =>
      (await admin.get('venues/nearby?lat=48.2&lon=16.37')).items
        .map(({ name, credit }) => `${name}, ${credit}`)
        .sort();
    async function upload(name, body) {
      const headers = { authorization: `Bearer ${admin.token}` };
      const reply = await fetch(`${url}/api/v1/admin/catalogue?name=${name}`, { method: 'POST', headers, body });
      const { id } = await reply.json();
      return until('the load to end', async () =>
        (await admin.get('admin/catalogue')).items.find((item) => item.id === id && item.status !== 'loading'),
      );
    }
    const town = await upload('town', EXTRACT);
    expect(await upload('town', EXTRACT.subarray(0, -3))).toMatchObject({
      status: 'failed',
      problem: expect.stringContaining('cut short'),
    });
    expect(await nearby()).toEqual(['Corner Café, © OpenStreetMap contributors', 'The Anchor, The town']);

    writeFileSync(path, 'name,lat,lon,category\n"The Bell,48.2001,16.37,Bar\n');
    expect(await sojourn.run('venues', 'import', path)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/line 2: .* Nothing was added/),
    });
    const listed = (await sojourn.run('venues', 'list', '--json')).lines();
    expect(listed.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'town failed',
      'town ready',
      'bars.csv ready',
    ]);

    await admin.delete(`admin/catalogue/${town.id}`);
    expect(await nearby()).toEqual(['The Anchor, The town']);
    expect((await sojourn.run('venues', 'remove', 'bars.csv')).code).toBe(0);
    expect(await nearby()).toEqual([]);
  });
});
