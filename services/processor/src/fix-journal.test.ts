import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { getUser } from '@sojourn/accounts';
import { editPlaces } from '@sojourn/checkins';
import { MINUTE } from '@sojourn/core/time';
import { backUp, restore, withPlatform } from '@sojourn/operations';
import { deleteAccount, eraseRange, setHistoryDays } from '@sojourn/privacy';
import { openQueue } from '@sojourn/queue';
import { readConfig } from '@sojourn/runtime/config';
import { UnavailableError } from '@sojourn/runtime/errors';
import { Transaction } from '@sojourn/store';
import { deadLetters, getTrack, readEntries, readKeptFixes, storedTrack, tracks } from '@sojourn/tracking';
import { expect, test, vi } from 'vitest';
import { SqliteAdapter } from '../../../packages/store/src/sqlite/adapter.ts';
import { folder, keptFixes, person, platform, settings } from '../test/people.ts';
import { startProcessor } from '../test/support.ts';

const NOWHERE = 9000;

const journaled = async ({ user }) =>
  (await readEntries(platform.store)).flatMap(([userId, , fix]) => (userId === user.id ? [fix] : []));
const versionOf = async ({ user }) => (await platform.store.row(tracks, user.id, user.id)).version;
const asStored = (value) => JSON.parse(JSON.stringify(value));

/** Their first fix is in their track, and the rest wait in the journal. */
async function resting(name, fixes, metres = NOWHERE) {
  const one = await person(name);
  await one.handle([one.nextFix(metres), { kind: 'flush' }]);
  await one.stay(metres, fixes - 1);
  expect(await journaled(one)).toHaveLength(fixes - 1);
  return one;
}

test('uneventful fixes leave the track alone, and reads give what a flush then stores', async () => {
  const one = await resting('idler', 2);
  const version = await versionOf(one);
  await one.stay(NOWHERE + 200, 3);
  expect(await versionOf(one)).toBe(version);
  const [read, fixes] = [await getTrack(platform.store, one.user.id), await keptFixes(one)];
  expect(fixes).toHaveLength(5);

  await one.processor.flush();
  const { state, appliedSequence } = await storedTrack(platform.store, one.user.id);
  expect({ state, appliedSequence }).toEqual(asStored({ state: read.state, appliedSequence: read.appliedSequence }));
  expect([await keptFixes(one), await journaled(one)]).toEqual([fixes, []]);
});

test('a user’s first fix waits in the journal like any other', async () => {
  const one = await person('newcomer');
  const version = await versionOf(one);
  await one.stay(NOWHERE, 1);
  expect([await versionOf(one), (await journaled(one)).length, (await keptFixes(one)).length]).toEqual([version, 1, 1]);
});

test('a user never has more than 128 fixes waiting', async () => {
  const one = await resting('chatty', 1);
  for (let n = 0; n < 128; n++) await one.handle([one.nextFix(NOWHERE, 15_000)]);
  expect(await journaled(one)).toHaveLength(128);
  await one.stay(NOWHERE, 1);
  const { appliedSequence } = await storedTrack(platform.store, one.user.id);
  expect((await readEntries(platform.store)).findLast(([id]) => id === one.user.id)[1]).toBe(appliedSequence);
  expect(await keptFixes(one)).toHaveLength(130);
});

test('a new owner carries on from the journal, in order', async () => {
  const one = await resting('heir', 4);
  const heir = startProcessor(platform);
  for (let n = 0; n < 10; n++) await heir.handle([[one.user.id, one.nextFix(3000)]]);
  await heir.flush();
  expect([await one.checkIns(), await journaled(one)]).toEqual([['office'], []]);
  expect(await keptFixes(one)).toHaveLength(14);
  expect((await storedTrack(platform.store, one.user.id)).state.late).toBeUndefined();
});

test('a lost queue is made again with the partitions of the journal, whose fixes are kept', async () => {
  const env = { ...settings, SOJOURN_DATA_DIR: join(folder, 'lost-queue') };
  const { user } = await withPlatform({ ...env, SOJOURN_PARTITIONS: '64' }, async (before) => {
    const one = await person('stranded', before);
    await one.stay(NOWHERE, 3);
    return one;
  });
  rmSync(join(env.SOJOURN_DATA_DIR, 'queue.db'));
  await withPlatform({ ...env, SOJOURN_PARTITIONS: '1' }, async (after) => {
    await startProcessor(after).flush();
    expect([after.queue.partitions, await readEntries(after.store)]).toEqual([64, []]);
    expect(await readKeptFixes(after, user, { from: 0, to: Date.now() })).toHaveLength(3);
  });
});

test('a queue with other partitions than the journal’s is refused, until it is removed', async () => {
  const env = { ...settings, SOJOURN_DATA_DIR: join(folder, 'other-queue'), SOJOURN_PARTITIONS: '4' };
  await withPlatform(env, async (before) => (await person('parted', before)).stay(NOWHERE, 3));
  const removeQueue = () => rmSync(join(env.SOJOURN_DATA_DIR, 'queue.db'));
  removeQueue();
  await (await openQueue(readConfig({ ...env, SOJOURN_PARTITIONS: '2' }))).close();
  const countEntries = () => withPlatform(env, async ({ store }) => (await readEntries(store)).length);
  await expect(countEntries()).rejects.toThrow('This queue has 2 partitions and the store needs 4');
  removeQueue();
  expect(await countEntries()).toBe(3);
});

test('a new owner appends a user’s fixes without writing their track, and decides them after those in the journal', async () => {
  const one = await resting('restarted', 3);
  const [version, heir] = [await versionOf(one), startProcessor(platform)];
  for (let n = 0; n < 2; n++) await heir.handle([[one.user.id, one.nextFix(NOWHERE)]]);
  expect([await versionOf(one), (await journaled(one)).length]).toEqual([version, 4]);
  await heir.flush();
  const { state } = await storedTrack(platform.store, one.user.id);
  expect([(await keptFixes(one)).length, state.late]).toEqual([5, undefined]);
});

test('a fix that comes while its user’s track is being written does not write it again', async () => {
  const one = await resting('busy', 2);
  const saves = [];
  const { commit } = SqliteAdapter.prototype;
  let during;
  vi.spyOn(SqliteAdapter.prototype, 'commit').mockImplementation(async function (transactions) {
    saves.push(...transactions.flat().filter((write) => write.table === tracks && write.action === 'save'));
    during ??= one.handle([one.nextFix(NOWHERE)]);
    await new Promise(setImmediate);
    return commit.call(this, transactions);
  });
  await one.handle([{ kind: 'flush' }]);
  await during;
  expect([saves.length, (await keptFixes(one)).length]).toEqual([1, 3]);
});

test('an owner that has missed another’s append loses neither fix', async () => {
  const one = await resting('shared', 2);
  const rival = startProcessor(platform);
  for (let n = 0; n < 2; n++) await rival.handle([[one.user.id, one.nextFix(NOWHERE)]]);
  await one.stay(NOWHERE, 2);
  await rival.handle([[one.user.id, one.nextFix(NOWHERE)]]);
  await Promise.all([one.processor.flush(), rival.flush()]);
  expect(await keptFixes(one)).toHaveLength(7);
});

test('a new owner fails the append that the last one had in hand, so the journal keeps nothing unknown to it', async () => {
  const one = await resting('frozen', 2);
  const heir = startProcessor(platform);
  await heir.handle([]);
  await one.stay(NOWHERE, 1);
  await heir.flush();
  expect([await journaled(one), (await keptFixes(one)).length]).toEqual([[], 3]);
});

test('a track from another partition, whose sequence is ahead, loses no fix', async () => {
  const one = await resting('moved', 1);
  const { id } = one.user;
  await platform.store.update(tracks, id, id, (track) => ({ ...track, partition: 99, appliedSequence: 9_000_000 }));
  await one.stay(NOWHERE, 4);
  expect([(await journaled(one)).length, (await keptFixes(one)).length]).toEqual([3, 5]);
  await one.processor.flush();
  expect(await keptFixes(one)).toHaveLength(5);
});

test('an append that is refused for good leaves its fix to the track', async () => {
  const one = await resting('refused', 2);
  vi.spyOn(SqliteAdapter.prototype, 'commit').mockResolvedValueOnce([{ error: new Error('Refused.') }]);
  await one.stay(NOWHERE, 1);
  expect([(await keptFixes(one)).length, await platform.store.all(deadLetters, one.user.id)]).toEqual([3, []]);
});

test('an append whose answer is lost keeps its fix once', async () => {
  const one = await resting('unanswered', 2);
  const { commit } = SqliteAdapter.prototype;
  vi.spyOn(SqliteAdapter.prototype, 'commit').mockImplementationOnce(async function (transactions) {
    await commit.call(this, transactions);
    throw new UnavailableError('No answer.');
  });
  await one.stay(NOWHERE, 3);
  await one.processor.flush();
  expect([(await keptFixes(one)).length, await journaled(one)]).toEqual([5, []]);
});

test('a new place does not reach back to journaled fixes', async () => {
  const one = await resting('settler', 12);
  await one.add('gym', NOWHERE);
  await one.processor.flush();
  await one.stay(NOWHERE, 1);
  expect(await one.checkIns()).toEqual([]);
  await one.stay(NOWHERE, 7);
  expect(await one.checkIns()).toEqual(['gym']);
});

test('a fix that is appended while an edit commits is decided under the new places', async () => {
  const one = await resting('overtaken', 2);
  const { commit } = Transaction.prototype;
  vi.spyOn(Transaction.prototype, 'commit').mockImplementationOnce(async function () {
    await one.handle(Array.from({ length: 8 }, () => one.nextFix(NOWHERE)));
    return commit.call(this);
  });
  await one.add('gym', NOWHERE);
  expect(await journaled(one)).toHaveLength(9);
  await one.processor.flush();
  expect([await one.checkIns(), (await keptFixes(one)).length]).toEqual([['gym'], 10]);
});

test('an edit that overlaps a user’s first fix has them woken, and the new place counts', async () => {
  const one = await person('racer');
  await one.handle([{ kind: 'wake', at: Date.now() }]);
  const { commit } = Transaction.prototype;
  vi.spyOn(Transaction.prototype, 'commit').mockImplementationOnce(async function () {
    await one.stay(NOWHERE, 3);
    return commit.call(this);
  });
  await one.add('gym', NOWHERE);
  const due = await platform.store.due(tracks, { upTo: Date.now(), limit: 1000 });
  expect([(await journaled(one)).length, due.some(({ id }) => id === one.user.id)]).toEqual([3, true]);
  await one.handle([{ kind: 'wake', at: Date.now() }]);
  expect(await one.checkIns()).toEqual(['gym']);
});

test('the journal holds no position of a private place', async () => {
  const one = await person('homebody');
  await editPlaces(platform, one.user.id, ['cafe'], (place) => ({ ...place, mode: 'private' }));
  await one.stay(0, 4);
  expect((await journaled(one)).map((fix) => fix.length)).toEqual([3, 3, 3]);
});

test('the journal takes nothing from a user who keeps no history', async () => {
  const one = await person('traceless');
  await setHistoryDays(platform, one.user, 0);
  for (let n = 1; n <= 3; n++) await one.handle([[Date.now() + n * 1000, ...one.nextFix(NOWHERE).slice(1)]]);
  expect((await getTrack(platform.store, one.user.id)).state.devices).toHaveLength(1);
  expect(await journaled(one)).toEqual([]);
});

test.each([
  ['erases', (user) => eraseRange(platform, user, { from: 0, to: Date.now() }, { undo: false })],
  ['shortens', (user) => setHistoryDays(platform, user, 0)],
  ['deletes', (user) => deleteAccount(platform, user)],
])('a user who %s leaves the journal with no flush, and their neighbour stays', async (name, forget) => {
  const [one, neighbour] = [await resting(name, 3), await resting(`${name}-neighbour`, 3)];
  await forget(await getUser(platform.store, one.user.id));
  expect([await journaled(one), (await journaled(neighbour)).length]).toEqual([[], 2]);
  await one.processor.flush();
  expect(await keptFixes(one)).toEqual([]);
});

test('a backup holds the journaled fixes, and its restored journal starts afresh', async () => {
  const one = await resting('saved', 5);
  const [path, env] = [join(folder, 'backup.gz'), { ...settings, SOJOURN_DATA_DIR: join(folder, 'restored') }];
  await backUp(platform, path);
  await restore(readConfig(env), path);
  await withPlatform(env, async (restored) => {
    const processor = startProcessor(restored);
    for (let n = 0; n < 3; n++) await processor.handle([[one.user.id, one.nextFix(NOWHERE)]]);
    expect(await readKeptFixes(restored, one.user, { from: 0, to: Date.now() })).toHaveLength(8);
  });
});

test('the fixes of a track that cannot be written go to the dead letters, and the journal is trimmed', async () => {
  const one = await person('damaged');
  await one.processor.flush();
  await one.stay(NOWHERE, 3);
  const fixes = await journaled(one);
  vi.spyOn(SqliteAdapter.prototype, 'commit').mockResolvedValueOnce([{ error: new Error('Refused.') }]);
  await one.processor.flush();
  const [letter] = await platform.store.all(deadLetters, one.user.id);
  expect([JSON.parse(letter.body), await journaled(one)]).toEqual([fixes.map((fix) => [one.user.id, fix]), []]);
  expect(fixes).toHaveLength(3);
});

/** Their fixes end now, so that the dwell at the cafe has minutes to run. */
async function dwelling(name) {
  const one = await person(name);
  await one.handle([one.nextFix(NOWHERE, 30 * MINUTE)]);
  await one.handle([one.nextFix(0, 18 * MINUTE)]);
  await one.stay(0, 2);
  return one;
}

test.each([
  ['its processor', (one) => one.processor],
  ['a new owner', () => startProcessor(platform)],
])('a dwell waits in the journal, and %s fires its timer', async (name, ownerOf) => {
  const one = await dwelling(name.replaceAll(' ', '-'));
  const [userId, owner] = [one.user.id, ownerOf(one)];
  const { wakeAt } = (await getTrack(platform.store, userId)).timer;
  const dueBy = async (time) => (await owner.dueTimers(time)).filter((timer) => timer.userId === userId);
  expect((await storedTrack(platform.store, userId)).timer).toBeUndefined();
  expect([await dueBy(wakeAt - 1), await dueBy(wakeAt)]).toEqual([[], [{ userId, wakeAt }]]);
  await owner.handle([[userId, { kind: 'wake', at: wakeAt }]]);
  expect([await one.checkIns(), await dueBy(wakeAt)]).toEqual([['cafe'], []]);
});

test('a wake-up that is queued behind the fixes that cancel a journaled timer checks nobody in', async () => {
  const one = await dwelling('passer');
  const { wakeAt } = (await getTrack(platform.store, one.user.id)).timer;
  await one.handle([one.nextFix(600, 20_000), one.nextFix(1200, 20_000)]);
  await one.handle([{ kind: 'wake', at: wakeAt }]);
  expect(await one.checkIns()).toEqual([]);
});

test('a journaled timer that is overdue runs before the next fix', async () => {
  const one = await dwelling('overdue');
  await one.handle([one.nextFix(NOWHERE, 20 * MINUTE)]);
  expect(await one.checkIns()).toEqual(['cafe']);
});

test('a fix that cancels a stored timer writes the track', async () => {
  const one = await dwelling('leaver');
  await one.processor.flush();
  const { timer } = await storedTrack(platform.store, one.user.id);
  await one.handle([one.nextFix(600), one.nextFix(1200)]);
  expect((await storedTrack(platform.store, one.user.id)).timer).toBeUndefined();
  await one.handle([{ kind: 'wake', at: timer.wakeAt }]);
  expect(await one.checkIns()).toEqual([]);
});

test('an edit keeps the timer of a journaled dwell', async () => {
  const one = await dwelling('editor');
  const { timer } = await getTrack(platform.store, one.user.id);
  await one.add('gym', NOWHERE);
  expect((await storedTrack(platform.store, one.user.id)).timer).toEqual(timer);
  expect(timer).toBeDefined();
});
