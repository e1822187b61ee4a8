import { editPlaces } from '@sojourn/checkins';
import { deletedDuring, deletedVisits } from '@sojourn/journal';
import { setSuspended } from '@sojourn/operations';
import { UnavailableError } from '@sojourn/runtime/errors';
import { EVERYONE } from '@sojourn/store';
import { deadLetters, getTrack } from '@sojourn/tracking';
import { expect, test, vi } from 'vitest';
import { SqliteAdapter } from '../../../packages/store/src/sqlite/adapter.ts';
import { keptFixes, person, platform } from '../test/people.ts';
import { startProcessor } from '../test/support.ts';

test('a fix of a cached user costs one commit and no read, and is in history at once', async () => {
  const one = await person('mover');
  await one.stay(0, 8);
  const calls = ['read', 'readOwned', 'find', 'commit'].map((name) => vi.spyOn(SqliteAdapter.prototype, name));
  await one.stay(0, 5);
  expect(calls.map(({ mock }) => mock.calls.length)).toEqual([0, 0, 0, 5]);
  expect(await keptFixes(one)).toHaveLength(13);
  await one.stay(3000, 10);
  expect(await one.checkIns()).toEqual(['cafe', 'office']);
});

test('a new place, a deleted one and a suspension each apply to the next fix, with no word to the processor', async () => {
  const one = await person('editor');
  await one.stay(6000, 2);
  await one.add('gym', 6000);
  await one.stay(6000, 7);
  await editPlaces(platform, one.user.id, ['cafe'], () => null);
  await one.stay(0, 10);
  await setSuspended(platform, one.user.id, true);
  await one.stay(3000, 8);
  expect(await one.checkIns()).toEqual(['gym']);
  await setSuspended(platform, one.user.id, false);
  await one.stay(3000, 8);
  expect(await one.checkIns()).toEqual(['gym', 'office']);
});

test('a change of places that fails leaves no trace, and one that commits masks the next fix', async () => {
  const one = await person('hider');
  const hide = () => editPlaces(platform, one.user.id, ['cafe'], (place) => ({ ...place, mode: 'private' }));
  await one.stay(0, 1);
  const commit = vi.spyOn(SqliteAdapter.prototype, 'commit').mockRejectedValueOnce(new UnavailableError('Down.'));
  await expect(hide()).rejects.toThrow('Down.');
  await one.stay(0, 1);
  commit.mockClear();
  await hide();
  expect(commit).toHaveBeenCalledTimes(1);
  await one.stay(0, 1);
  expect((await keptFixes(one)).map((fix) => fix.private === true)).toEqual([false, false, true]);
});

test('two processors that take turns at one user give one check-in, and keep every fix', async () => {
  const one = await person('racer');
  const rival = startProcessor(platform);
  for (let n = 0; n < 10; n++) {
    const fix = one.nextFix(0);
    await Promise.all([one.handle([fix]), rival.handle([[one.user.id, fix]])]);
  }
  expect(await keptFixes(one)).toHaveLength(10);
  expect(await one.checkIns()).toEqual(['cafe']);
});

test('a commit whose answer is lost is tried again, and doubles nothing', async () => {
  const one = await person('unsure');
  const { commit } = SqliteAdapter.prototype;
  vi.spyOn(SqliteAdapter.prototype, 'commit').mockImplementationOnce(async function (transactions) {
    await commit.call(this, transactions);
    throw new UnavailableError('No answer.');
  });
  await one.handle(Array.from({ length: 30 }, () => one.nextFix(0)));
  expect(await one.checkIns()).toEqual(['cafe']);
  expect((await getTrack(platform.store, one.user.id)).lastNumber).toBe(1);
  expect(await keptFixes(one)).toHaveLength(30);
});

test('a deleted visit counts for all of its time in the transaction that lengthens it', async () => {
  const { user } = await person('deleter');
  await platform.store.put(deletedVisits, user.id, 'gone', { id: 'gone', from: 10, to: 20 });
  await platform.store.transaction(async (transaction) => {
    await transaction.update(deletedVisits, user.id, 'gone', (deleted) => ({ ...deleted, to: 90 }));
    const during = (from, to) => deletedDuring(transaction, user.id, { from, to });
    for (const from of [0, 50]) expect(await during(from, 60)).toEqual([{ id: 'gone', from: 10, to: 90 }]);
    expect(await during(91, 99)).toEqual([]);
  });
});

test('a long backlog keeps no other user waiting, and its user’s later fixes stay behind it', async () => {
  const [slow, other] = [await person('slow'), await person('other')];
  const first = slow.handle(Array.from({ length: 4500 }, () => slow.nextFix(0, 400)));
  const second = slow.handle(Array.from({ length: 12 }, () => slow.nextFix(3000)));
  await slow.processor.handle(Array.from({ length: 7 }, () => [other.user.id, other.nextFix(0)]));
  expect(await other.checkIns()).toEqual(['cafe']);
  expect(await slow.checkIns()).not.toContain('office');
  await Promise.all([first, second]);
  expect(await slow.checkIns()).toEqual(['cafe', 'office']);
  expect(await keptFixes(slow)).toHaveLength(4512);
});

test('a stop during an outage fails the batch and those behind it, so that none is acked out of order', async () => {
  const one = await person('stopped');
  vi.spyOn(SqliteAdapter.prototype, 'commit').mockRejectedValue(new UnavailableError('Down.'));
  const first = one.handle([one.nextFix(0)]);
  await new Promise(setImmediate);
  const second = one.handle([one.nextFix(0)]);
  one.processor.stop();
  expect(await Promise.allSettled([first, second])).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
  expect(await keptFixes(one)).toEqual([]);
});

test('a message that cannot be read goes to the dead letters, and those beside it are processed', async () => {
  const one = await person('neighbour');
  await one.processor.handleBodies('{', JSON.stringify([[one.user.id, one.nextFix(0)]]));
  expect(await platform.store.list(deadLetters, EVERYONE)).toMatchObject([{ value: { body: '{' } }]);
  expect(await keptFixes(one)).toHaveLength(1);
});
