import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { createUser, getUser } from '@sojourn/accounts';
import { checkInByHand } from '@sojourn/checkins';
import { deliveries, newDelivery, readControls } from '@sojourn/delivery';
import { visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { announcePresence } from '@sojourn/platform';
import { deleteAccount } from '@sojourn/privacy';
import { readConfig } from '@sojourn/runtime/config';
import { EVERYONE, Transaction } from '@sojourn/store';
import { partitionOf, publishFixes, tracks } from '@sojourn/tracking';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { openPlatform, withPlatform } from '../open.ts';
import { backUp } from './backup.ts';
import { restore } from './restore.ts';

const HOUR = 3_600_000;
const root = mkdtempSync(join(tmpdir(), 'sojourn-backup-'));
const path = join(root, 'backup.gz');
const cafe = buildPlace('cafe', { name: 'Cafe\u2028', lat: 49.1, lon: 2.9 });
let count = 0;
const fresh = (env) => ({ SOJOURN_DATA_DIR: join(root, `data-${count++}`), SOJOURN_SECRET: 's'.repeat(32), ...env });
const checkIn = (platform, hoursAgo) =>
  checkInByHand(platform, user, cafe, { arrivedAt: Date.now() - hoursAgo * HOUR });
let user;
let newcomer;

// The backup is overtaken: once it has its snapshot, the user checks in again and someone else signs up.
beforeAll(() =>
  withPlatform(fresh(), async (platform) => {
    const { store } = platform;
    user = await createUser(platform, { email: 'user@example.org' });
    await store.put(places, user.id, cafe.id, cafe);
    const plan = (id, kind, checkIn) =>
      store.put(
        deliveries,
        user.id,
        id,
        newDelivery(id, { id: kind, kind }, { event: 'arrival', createdAt: 1, checkIn }),
      );
    const first = await checkIn(platform, 9);
    await Promise.all([plan('hook', 'webhook', first), plan('mail', 'email', first)]);
    const takeSnapshot = store.snapshot.bind(store);
    store.snapshot = async () => {
      const snapshot = await takeSnapshot();
      await plan('later', 'webhook', await checkIn(platform, 6));
      newcomer = await createUser(platform, { email: 'newcomer@example.org' });
      await store.put(places, newcomer.id, cafe.id, cafe);
      return snapshot;
    };
    await backUp(platform, path);
  }),
);
afterEach(() => vi.restoreAllMocks());
afterAll(() => rmSync(root, { recursive: true }));

it('restores to one moment, so that numbers neither repeat nor gap, and holds what could be posted twice', async () => {
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const env = fresh({ SOJOURN_PARTITIONS: '7' });
  expect(await restore(readConfig(env), path)).toMatchObject({ users: 1, deliveriesHeld: 1 });
  await withPlatform(env, async (platform) => {
    const { store } = platform;
    await checkIn(platform, 3);
    expect((await store.all(visits, user.id)).map(({ number }) => number).sort()).toEqual([1, 2]);
    expect(await store.all(deliveries, user.id)).toMatchObject([
      { id: 'hook', state: 'waiting' },
      { id: 'mail', state: 'unknown' },
    ]);
    expect(await store.all(places, user.id)).toEqual([cafe]);
    expect(await store.all(places, newcomer.id)).toEqual([]);
    expect((await store.get(tracks, user.id, user.id)).partition).toBe(partitionOf(user.id, 7));
    expect((await readControls(store)).restoredAt).toBeGreaterThan(user.createdAt);
  });
});

it('copies queued fixes past a message that cannot be read, but none of a deleted account', async () => {
  const queuedPath = join(root, 'queued.gz');
  const [stays, leaves] = await withPlatform(fresh(), async (platform) => {
    const both = await Promise.all(['a', 'b'].map((name) => createUser(platform, { email: `${name}@example.org` })));
    await platform.queue.publish('inputs', [{ partition: 0, body: 'not JSON' }]);
    const fix = { time: 1, received: 1, device: 'phone', lat: 49.1, lon: 2.9 };
    for (const { id } of both) await publishFixes(platform, id, [fix]);
    await deleteAccount(platform, both[1]);
    await backUp(platform, queuedPath);
    return both;
  });
  const lines = gunzipSync(readFileSync(queuedPath)).toString().trim().split('\n');
  const queued = JSON.stringify(lines.flatMap((line) => JSON.parse(line).inputs ?? []));
  expect(queued).toContain(stays.id);
  expect(queued).not.toContain(leaves.id);
});

const edited = (change) => gzipSync(change(gunzipSync(readFileSync(path)).toString()));

it.each([
  ['cut short', () => readFileSync(path).subarray(0, -5), {}, /not a whole/],
  [
    'with a wrong byte',
    () => readFileSync(path).map((byte, i, all) => (i === all.length - 30 ? byte ^ 1 : byte)),
    {},
    /not a whole/,
  ],
  ['with no end', () => edited((text) => text.replace('{"kind":"end"}\n', '')), {}, /no end/],
  ['that is something else', () => gzipSync('time,lat,lon\n'), {}, /no header/],
  ['of newer data', () => edited((text) => text.replace(/"dataFormat":\d+/, '"dataFormat":999')), {}, /Upgrade/],
  ['of a newer kind', () => edited((text) => text.replace(/"fileFormat":\d+/, '"fileFormat":999')), {}, /Upgrade/],
  ['under another secret', () => readFileSync(path), { SOJOURN_SECRET: 't'.repeat(32) }, /needs the secret/],
  ['with no secret', () => readFileSync(path), { SOJOURN_SECRET: '' }, /Copy that to .*secret/],
])('refuses a backup %s before anything is changed', async (_, bytes, settings, message) => {
  const env = fresh(settings);
  writeFileSync(join(root, 'bad.gz'), bytes());
  await expect(restore(readConfig(env), join(root, 'bad.gz'))).rejects.toThrow(message);
  expect(existsSync(env.SOJOURN_DATA_DIR)).toBe(false);
});

it('refuses an installation that is running, or has users', async () => {
  const env = fresh();
  await withPlatform(env, async (platform) => {
    const presence = await announcePresence(platform, ['api']);
    await expect(restore(readConfig(env), path)).rejects.toThrow(/is running/);
    await presence.stop();
    const { id } = await createUser(platform, { email: 'other@example.org' });
    await expect(restore(readConfig(env), path)).rejects.toThrow(/already has users/);
    expect(await getUser(platform.store, id)).toBeDefined();
  });
  const queueFile = join(env.SOJOURN_DATA_DIR, 'queue.db');
  rmSync(queueFile);
  await expect(restore(readConfig(env), path)).rejects.toThrow(/already has users/);
  expect(existsSync(queueFile)).toBe(false);
});

it('lets nothing start on an interrupted restore, which can be run again', async () => {
  const env = fresh();
  const { write } = Transaction.prototype;
  const failing = vi.spyOn(Transaction.prototype, 'write').mockImplementation(function (table, change) {
    return table === deliveries ? Promise.reject(new Error('Power cut.')) : write.call(this, table, change);
  });
  await expect(restore(readConfig(env), path)).rejects.toThrow('Power cut.');
  failing.mockRestore();
  await expect(openPlatform(env)).rejects.toThrow();
  await restore(readConfig(env), path);
  expect(await withPlatform(env, ({ store }) => store.count(deliveries, EVERYONE))).toBe(2);
});

it('leaves the earlier file, and no part of the new one, when a backup fails', async () => {
  const before = [readFileSync(path), readdirSync(root).filter((name) => name.startsWith('backup'))];
  await withPlatform(fresh(), async (platform) => {
    vi.spyOn(platform.queue, 'backlog').mockRejectedValue(new Error('Down.'));
    await expect(backUp(platform, path)).rejects.toThrow('Down.');
  });
  expect([readFileSync(path), readdirSync(root).filter((name) => name.startsWith('backup'))]).toEqual(before);
});
