import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getUser } from '@sojourn/accounts';
import { applyInputs } from '@sojourn/checkins';
import { placeTimeId } from '@sojourn/core/detection';
import { deliveries, notices, readVisitDeliveries } from '@sojourn/delivery';
import { deletedVisits, visibleStays, visits } from '@sojourn/journal';
import { migrate } from '@sojourn/migrations';
import { ALL_TABLES, restore, withPlatform } from '@sojourn/operations';
import { loadRules } from '@sojourn/places';
import { inTransaction } from '@sojourn/platform';
import { readConfig } from '@sojourn/runtime/config';
import { Vault } from '@sojourn/runtime/vault';
import { EVERYONE, openDatabase, sortableTime } from '@sojourn/store';
import { fixChunks, getTrack, nearMisses, stays, trackForUpdate } from '@sojourn/tracking';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { fixesOf } from '../../packages/tracking/src/history/fix-runs.ts';
import { codeFor, Visitor } from '../accounts/support/visitor.ts';
import { createEmbedded, describeBackends } from '../support/backends.ts';
import { COMMAND, Server, sojourn } from '../support/command.ts';
import { apiClient } from '../support/installation.ts';
import { BACKUP, dumpStore, facts, installFormat1, oldHeartbeat } from './format-1/install.ts';

// An emulated MongoDB takes long to build each installation's indexes.
vi.setConfig({ testTimeout: 240_000 });

const { ids, heldTimes, erasedRange, madeAt } = facts;
const OTHER_SECRET = { SOJOURN_SECRET: 'another secret, which is just as long' };
const KEPT = { keptFrom: madeAt, expiresAt: madeAt + 86_400_000 };
const SPAN = { from: madeAt - 600_000, to: madeAt, lat: 49.1, lon: 2.9 };
const NEAR_MISS = {
  id: 'n',
  placeId: 'p',
  ...SPAN,
  reason: 'too-short',
  figures: {},
  sentence: 'Short.',
  change: null,
};

/** What the fixture lacks: its empty tables, and the tables and fields that format 1 gained after 0.1.0. */
const MORE_ROWS = [
  ['near_misses', ids.settled, 'n', { ...NEAR_MISS, ...KEPT }],
  ['stays', ids.settled, sortableTime(SPAN.from), { ...SPAN, lon: 3.9, ...KEPT }],
  ['dismissed_spots', ids.settled, 's', { lat: 49.1, lon: 2.9, ...KEPT }],
  ['notices', ids.settled, 'n', { id: 'n', kind: 'reconnect', text: 'Hm.', createdAt: madeAt, dismissed: true }],
  ['shown_places', ids.settled, 'd', { fingerprint: null, dueAt: madeAt, failingSince: madeAt }],
  ['delivery_controls', '', '', { heldKinds: ['mastodon'], restoredAt: 1 }],
  ['reveals', ids.settled, 'r', { id: 'r', tool: 'trace', userId: ids.settled, adminId: ids.settled, ...KEPT }],
  ['password_resets', ids.settled, 'hash', { expiresAt: madeAt }],
  ['unopened_messages', ids.settled, 'd.1', { sealed: 'text', ...KEPT }],
  ['clock_records', '', 'expiry', { trusted: madeAt, readAt: madeAt, jump: { to: madeAt, keptForMs: 0 } }],
  [
    'polled_sources',
    ids.settled,
    's',
    {
      ...{ id: 's', name: 'Car', kind: 'traccar', url: 'https://example.org', device: '1', secret: 'sealed' },
      ...{ intervalSeconds: 60, createdAt: 1, status: 'paused', phase: 'resting', dueAt: 2, cursor: {}, failures: 0 },
      ...{ lastPolledAt: 3, lastFixAt: 4, silenceTold: false, problem: 'None.', startedAt: 5, pausedAt: 6, misses: 1 },
    },
  ],
];
/** Each has a test of its own below, or describes processes that are gone. */
const RESHAPED =
  /^(format|users|tracks|emails|administrators|tombstones|held_fixes|assignments|presences|delivery_tallies|sessions|sign_in_methods|two_factors)$/;

async function storedFixTimes({ store }, userId) {
  const runs = [...(await store.all(fixChunks, userId)).map(({ run }) => run), ...(await getTrack(store, userId)).tail];
  return runs
    .flatMap(fixesOf)
    .map(({ time }) => time)
    .sort((a, b) => a - b);
}

async function checkins({ store }, userId) {
  const numbered = (await store.list(visits, userId, { orderBy: 'number' })).map(({ value }) => value);
  const events = async ({ id }) => (await readVisitDeliveries(store, userId, id)).map(({ post }) => post.event).sort();
  return Promise.all(numbered.map(async (visit) => `${visit.number} ${visit.place.name}: ${await events(visit)}`));
}

function decide(platform, userId, inputs) {
  return inTransaction(platform, async (transaction) => {
    const user = await getUser(transaction.store, userId);
    const [rules, track] = [await loadRules(transaction.store, user), await trackForUpdate(transaction, userId)];
    const uptime = { firesAt: ({ wakeAt }, at) => (wakeAt <= at ? at : undefined), precedes: () => false };
    await applyInputs({ transaction, user, rules, track, now: madeAt }, inputs, { uptime, writerId: 'test' });
  });
}

async function takeQueued({ queue }) {
  const consumer = await queue.consumePartitions();
  await consumer.assign([...Array(queue.partitions).keys()]);
  const taken = [];
  for (const { messages } = await queue.backlog('inputs'); taken.length < messages; )
    taken.push(...(await consumer.take(100, AbortSignal.timeout(30_000))));
  await consumer.close();
  return taken.flatMap(({ body }) => JSON.parse(body));
}

async function expectWorkFinished(platform) {
  const { store, database } = platform;
  expect(await checkins(platform, ids.unplanned)).toEqual(['1 Café Ünter: arrival']);
  expect(await checkins(platform, ids.unwritten)).toEqual(['1 Café Ünter: arrival']);
  expect(await checkins(platform, ids.confirmed)).toEqual(['1 Bar: arrival']);
  for (const id of [ids.unplanned, ids.unwritten, ids.confirmed])
    expect((await getTrack(store, id)).lastNumber).toBe(1);
  expect(await store.all(deletedVisits, ids.settled)).toEqual([{ id: ids.deletedVisit }]);
  expect(Math.min(...(await storedFixTimes(platform, ids.erased)))).toBeGreaterThanOrEqual(erasedRange.to);
  for (const table of database.tables) expect(await store.count(table, ids.leaving), table.name).toBe(0);

  expect(await storedFixTimes(platform, ids.held)).toEqual(heldTimes.slice(0, 30));
  expect((await getTrack(store, ids.held)).state.late).toBeUndefined();
  const queued = await takeQueued(platform);
  expect(queued.map(([, [time]]) => time)).toEqual(heldTimes.slice(30));
  await decide(platform, ids.held, queued);
  expect(await checkins(platform, ids.held)).toEqual(['1 Café Ünter: arrival']);

  const { timer } = await getTrack(store, ids.dwelling);
  await decide(platform, ids.dwelling, [[ids.dwelling, { kind: 'wake', at: timer.wakeAt }]]);
  expect(await checkins(platform, ids.dwelling)).toEqual(['1 Café Ünter: arrival,departure', '2 Café Ünter: arrival']);
}

const formatOf = ({ format }) => JSON.parse(format.find((row) => (row.id ?? row._id.slice(1)) === 'format').body);

describeBackends('Data of format 1', (backend) => {
  let env;
  let installation;

  beforeEach(async () => {
    installation = await backend.create({ untouched: true });
    env = { ...installation.env, SOJOURN_SECRET: facts.secret };
    // An hour on, so that the fixture's heartbeats are old.
    vi.useFakeTimers({ toFake: ['Date'], now: madeAt + 3_600_000, shouldAdvanceTime: true });
  });
  afterEach(() => {
    vi.useRealTimers();
    return installation.dispose();
  });

  async function migrateWith(onProgress) {
    const config = readConfig(env);
    const options = { unlock: () => new Vault(facts.secret), onProgress };
    await (await openDatabase(config.backend, ALL_TABLES, (database) => migrate(config, database, options))).close();
  }

  it('keeps every field, finishes the work in flight, and leaves nothing of the old format', async () => {
    const old = await installFormat1(env, [...MORE_ROWS, ['daily_counts', ids.settled, 'cap', { key: madeAt }]]);
    await withPlatform(env, async (platform) => {
      const { store, database, queue } = platform;
      const tableNamed = (name) => database.tables.find((table) => table.name === name);
      const isUntouched = ({ owner, id }) =>
        ![ids.leaving, ids.erased, ids.confirmed].includes(owner) && id !== ids.deletedVisit;
      for (const [name, rows] of Object.entries(old).filter(([one]) => !RESHAPED.test(one))) {
        for (const { owner, id, body } of rows.filter(isUntouched)) {
          const value = name === 'daily_counts' ? { countedAt: JSON.parse(body) } : JSON.parse(body);
          expect(await store.get(tableNamed(name), owner, id), name).toEqual(value);
        }
      }
      for (const { owner, body } of old.users) expect(await getUser(store, owner)).toEqual(JSON.parse(body));
      const shown = await visibleStays(platform, await getUser(store, ids.settled));
      expect(shown).toContainEqual(expect.objectContaining({ ...SPAN, lon: 3.9 }));
      const { logMark, ...track } = JSON.parse(old.tracks.find(({ owner }) => owner === ids.dwelling).body);
      expect(logMark).toBeDefined();
      expect(await getTrack(store, ids.dwelling)).toEqual(track);
      expect(await store.count(tableNamed('delivery_tallies'), '')).toBeGreaterThan(0);
      const erasedRuns = old.fix_chunks
        .filter(({ owner }) => owner === ids.erased)
        .map(({ body }) => JSON.parse(body).run);
      expect(erasedRuns.flatMap(fixesOf).some(({ time }) => time < erasedRange.to)).toBe(true);

      for await (const entries of queue.log.read({})) expect(entries).toEqual([]);
      const dump = await dumpStore(env);
      expect(Object.keys(dump).filter((name) => !tableNamed(name))).toEqual(['format']);
      expect(dump.format).toHaveLength(1);
      for (const [name, rows] of Object.entries(dump).filter(([one]) => !/^(format|dead_letters)$/.test(one)))
        expect(
          rows.filter((row) => 'body' in row),
          name,
        ).toEqual([]);
      await expectWorkFinished(platform);
    });
  });

  it('applies every kind of outbox entry, and finishes a deletion that had only begun', async () => {
    const trackOf = (rows, id) => JSON.parse(rows.tracks.find(({ owner }) => owner === id).body);
    const scratch = await createEmbedded();
    onTestFinished(scratch.dispose);
    const track = trackOf(await installFormat1(scratch.env), ids.unwritten);
    const [open] = track.state.visits;
    // Before the visit, as a visit's time makes no stay.
    const stay = { ...SPAN, from: open.arrivedAt - 3_600_000, to: open.arrivedAt - 3_000_000 };
    track.outbox.entries.push(
      { kind: 'departure', visitId: placeTimeId(open.placeId, open.openedAt), leftAt: open.seenAt, uncertain: false },
      { kind: 'near-miss', nearMiss: NEAR_MISS },
      { kind: 'stay', stay },
      { kind: 'wrong-clock', device: 'phone', at: madeAt, ahead: true },
    );
    const deleted = { id: 'gone', status: 'deleted', from: 1, to: 2 };
    await installFormat1(env, [
      ['tracks', ids.unwritten, '', { ...track, wakeOwedAt: madeAt, vicinity: {}, logKey: 'key' }],
      ['visits', ids.unwritten, 'gone', deleted],
      ['tombstones', '', ids.held, { deletedAt: madeAt, sweepAt: madeAt }],
      ['notices', ids.unwritten, 'damaged', '{"id":'],
    ]);
    await withPlatform(env, async (platform) => {
      const { store, database } = platform;
      expect(await checkins(platform, ids.unwritten)).toEqual(['1 Café Ünter: arrival,departure']);
      expect(await store.all(nearMisses, ids.unwritten)).toMatchObject([NEAR_MISS]);
      expect(await store.all(stays, ids.unwritten)).toMatchObject([stay]);
      expect(await store.all(notices, ids.unwritten)).toMatchObject([{ kind: 'wrong-clock' }]);
      expect(await store.all(deletedVisits, ids.unwritten)).toEqual([{ id: 'gone', from: 1, to: 2 }]);
      const { rulesChangedAt, logKey, setAside } = await getTrack(store, ids.unwritten);
      expect([rulesChangedAt, logKey, setAside]).toEqual([madeAt, undefined, undefined]);
      for (const table of database.tables) expect(await store.count(table, ids.held), table.name).toBe(0);
    });
  });

  it('carries on after being cut short at every step, and shuts out 0.1.0 meanwhile', async () => {
    await installFormat1(env);
    const cutAt = new Set();
    let rowReports = 0;
    const cutShort = ({ step, share }) => {
      const point = share === undefined ? step : `after ${1 + 4 * (rowReports++ >> 2)} tables`;
      if (cutAt.has(point) || step === 'done') return;
      cutAt.add(point);
      throw new Error('Cut short.');
    };
    const isCutShort = (error) => error.message === 'Cut short.' || Promise.reject(error);
    while (await migrateWith(cutShort).catch(isCutShort)) {
      rowReports = 0;
      expect(formatOf(await dumpStore(env)).version).toBe(2);
      await expect(withPlatform({ ...env, ...OTHER_SECRET }, async () => {})).rejects.toThrow(/is not the secret/);
    }
    expect(cutAt.size).toBeGreaterThan(6);
    await withPlatform(env, expectWorkFinished);
  });

  it('is taken over from a killed process by one of several, and then lets its users sign in', async () => {
    await installFormat1(env);
    const killed = spawn(process.execPath, [COMMAND, 'user', 'list'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    killed.stderr.on('data', (text) => /converting rows/.test(text) && killed.kill('SIGKILL'));
    await once(killed, 'exit');
    const server = new Server(['serve', 'api'], env);
    onTestFinished(() => server.stop('SIGKILL'));
    const [, ...others] = await Promise.all([
      server.start(),
      ...[1, 2].map(() => sojourn(['user', 'list', '--json'], env)),
    ]);
    for (const { code, lines, stderr } of others) expect([code, lines().length], stderr).toEqual([0, 8]);
    const finishers = [server.output, ...others.map(({ stderr }) => stderr)].filter((text) => /: done/.test(text));
    expect(finishers.length).toBeLessThanOrEqual(1);

    expect((await apiClient(server.url, facts.token).get('places')).items).toHaveLength(4);
    const visitor = new Visitor(server.url);
    expect((await visitor.signIn('guarded@example.org')).body).toEqual({ needsCode: true });
    vi.useRealTimers();
    await visitor.post('auth/code', { code: codeFor(facts.totpSecret) });
    expect(await visitor.whoAmI()).toMatchObject({ email: 'guarded@example.org' });
    await server.stop();
    await withPlatform(env, expectWorkFinished);
  });

  it('is left as it is while an old process runs', async () => {
    await installFormat1(env);
    await oldHeartbeat(env, Date.now());
    const before = { ...(await dumpStore(env)), presences: [] };
    let beat;
    const beatOnce = () => {
      beat ??= oldHeartbeat(env, Date.now() + 3000);
    };
    await expect(migrateWith(beatOnce)).rejects.toThrow(/older Sojourn is running here \(process 7 on server\)/);
    await beat;
    expect({ ...(await dumpStore(env)), presences: [] }).toEqual(before);
  });

  it('is left as it is without its secret, until that is reset', async () => {
    await installFormat1(env);
    const [before, lost] = [await dumpStore(env), { ...env, ...OTHER_SECRET }];
    await expect(withPlatform(lost, async () => {})).rejects.toThrow(/is not the secret.*reset-secret/);
    await expect(restore(readConfig(env), BACKUP)).rejects.toThrow(/already has users/);
    expect((await sojourn(['reset-secret', '--yes'], env)).stderr).toMatch(/nothing to reset/);
    expect((await sojourn(['reset-secret'], lost)).stdout).toMatch(/Two-factor set-ups.*Nothing was changed/s);
    expect((await sojourn(['doctor'], env)).stdout).toMatch(/warning +store +This data has format 1/);
    expect(await dumpStore(env)).toEqual(before);

    const { stdout, stderr } = await sojourn(['reset-secret', '--yes'], lost);
    expect(stdout, stderr).toMatch(/Two-factor set-ups: 1\..*\n +guarded@example.org/);
    await withPlatform(lost, async (platform) => {
      expect(await checkins(platform, ids.unwritten)).toEqual([expect.stringMatching(/^1 Café Ünter/)]);
      expect(await storedFixTimes(platform, ids.held)).toEqual(heldTimes.slice(0, 30));
    });
  });

  it('is restored from its backup, with unfinished deliveries kept', async () => {
    expect(await restore(readConfig(env), BACKUP)).toMatchObject({ users: 8 });
    await withPlatform(env, async (platform) => {
      expect(await platform.store.count(deliveries, EVERYONE, { state: 'sent' })).toBe(6);
      await expectWorkFinished(platform);
    });
  });

  it('is restored without its secret, for a reset to follow', async () => {
    const lost = { ...env, ...OTHER_SECRET };
    await expect(restore(readConfig(lost), BACKUP)).rejects.toThrow(/--without-secret/);
    expect(await restore(readConfig(lost), BACKUP, { withoutSecret: true })).toMatchObject({ users: 8 });
    expect((await sojourn(['reset-secret', '--yes'], lost)).stdout).toMatch(/Two-factor set-ups: 1\./);
    await withPlatform(lost, async ({ store }) => expect(await store.count(visits, ids.unwritten)).toBe(1));
  });
});
