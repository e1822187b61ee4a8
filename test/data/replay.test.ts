import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { distanceMetres } from '@sojourn/core/geo';
import { listReveals, withPlatform } from '@sojourn/operations';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { readableLog } from '../support/log.ts';
import { useSojourn } from '../support/person.ts';
import { east, ORIGIN, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const folder = mkdtempSync(join(tmpdir(), 'sojourn-replay-'));
afterAll(() => rmSync(folder, { recursive: true }));

describeBackends('replay and trace', (backend) => {
  const shared = useSojourn({ backend, env: { SOJOURN_PARTITIONS: '4' } });
  const run = (...args) => shared.sojourn.run(...args);
  const SECRETS = /Cafe|Gym|49\.\d{1,}\b.*2\.9|"?lat"?[=:]/;
  let user;

  beforeAll(async () => {
    user = await shared.person({}, { name: 'Gym', ...east(3000) }, { name: 'Home', mode: 'private', ...east(6000) });
    await user.walk(
      outing([
        [12, 0],
        [2, 900, 15],
        [8, 3000],
        [2, 3900, 15],
        [7, 6000],
      ]),
    );
    await until('both visits to be delivered', async () => {
      const sent = (await user.list('checkins'))
        .flatMap(({ deliveries }) => deliveries)
        .filter(({ state }) => state === 'sent');
      return sent.length === 4;
    });
    await until('every fix to be logged', async () => {
      const records = await withPlatform(shared.sojourn.env, (platform) => readableLog(platform, user.id));
      return records.flatMap(([, , , steps]) => steps.filter(Array.isArray)).length === 31;
    });
  });

  it('finds no difference in an unchanged day, and hides where it was unless asked', async () => {
    const plain = await run('replay');
    expect(plain).toMatchObject({ code: 0, stderr: expect.stringMatching(/^3\d steps, 0 differences\n$/) });
    expect(plain.stdout.match(/^ {2}arrival /gm)).toHaveLength(2);
    expect(plain.stdout).not.toMatch(SECRETS);
    const revealed = await run('replay', '--user', user.email, '--from', '1h', '--reveal', '--json');
    expect(revealed.lines()[0]).toMatchObject({ kind: 'fix', ...ORIGIN });
    expect(revealed.stdout).toContain('"place":"Gym"');
    expect(await withPlatform(shared.sojourn.env, ({ store }) => listReveals(store, 9))).toMatchObject([
      { tool: 'replay', userId: user.id },
    ]);
  });

  it('traces a check-in from its first fix to each attempt', async () => {
    const [{ id }] = await user.list('checkins');
    const traced = await run('trace', id, '--json');
    expect(
      traced
        .lines()
        .slice(0, 7)
        .map(({ kind }) => kind),
    ).toEqual([
      'check-in',
      'first-fix',
      'last-fix',
      'decided',
      'recorded',
      'planned',
      expect.stringMatching(/attempt|planned/),
    ]);
    expect(traced.lines().filter(({ kind }) => kind === 'attempt')).toMatchObject(
      Array(2).fill({ to: 'webhook', outcome: 'done' }),
    );
    expect(traced.stdout).not.toMatch(SECRETS);
    expect(await run('trace', `${user.id}-0`)).toMatchObject({
      code: 1,
      stderr: 'sojourn: There is no such check-in.\n',
    });
  });

  it('saves files on which detect finds the same visits, somewhere else', async () => {
    const [places, trace] = ['places.geojson', 'trace.csv'].map((name) => join(folder, backend.kind, name));
    await run('replay', '--user', user.id, '--save', join(folder, backend.kind));
    const found = (await run('detect', '--places', places, trace, '--json')).lines();
    const live = (await user.list('checkins')).toReversed();
    expect(found).toMatchObject(
      live.map(({ arrivedAt, leftAt }, i) => ({ place: `Place ${i + 1}`, arrivedAt, leftAt })),
    );
    const [cafe, gym] = JSON.parse(readFileSync(places, 'utf8')).features.map(
      ({
        geometry: {
          coordinates: [lon, lat],
        },
      }) => ({ lat, lon }),
    );
    expect(distanceMetres(cafe, gym)).toBeCloseTo(3000, 0);
    expect(distanceMetres(cafe, ORIGIN)).toBeGreaterThan(100_000);
    expect(readFileSync(trace, 'utf8')).not.toContain(user.phone.id);
  });

  it('reports exactly the place that was changed, and delivers nothing', async () => {
    const [before, gym] = [await user.list('checkins'), user.places[1]];
    await user.patch(`places/${gym.id}`, { dwell: 3600 });
    const { lines } = await run('replay', '--differences', '--json');
    expect(lines()).toMatchObject([{ kind: 'difference', change: 'lost', placeId: gym.id, replayed: null }]);
    expect(await user.list('checkins')).toEqual(before);
    expect(shared.receiver.requests).toHaveLength(4);
  });
});
