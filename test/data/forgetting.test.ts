import { randomUUID } from 'node:crypto';
import { createUser } from '@sojourn/accounts';
import { addPlaces, deleteVisit } from '@sojourn/checkins';
import { DAY, END_OF_TIME, HOUR, MINUTE } from '@sojourn/core/time';
import { addJob, importHistory, readContents, turnStayIntoVisit, venueSummary, visits } from '@sojourn/journal';
import { openPlatform, setCaps } from '@sojourn/operations';
import { buildPlace } from '@sojourn/places/build-place';
import { inTransaction } from '@sojourn/platform';
import {
  changeJournalSettings,
  cleanups,
  countStaysPastHistory,
  deleteAccount,
  eraseRange,
  setHistoryDays,
} from '@sojourn/privacy';
import { UnavailableError } from '@sojourn/runtime/errors';
import { SYSTEM } from '@sojourn/store';
import {
  deadLetter,
  fixChunks,
  packFix,
  publishFixes,
  retained,
  stays,
  trackForUpdate,
  tracks,
} from '@sojourn/tracking';
import { keepVenue, lookUps } from '@sojourn/venues';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { hourOf } from '../../packages/tracking/src/history/fix-runs.ts';
import { start as startMaintenance } from '../../services/maintenance/src/start.ts';
import { startProcessor } from '../../services/processor/test/support.ts';
import { describeBackends } from '../support/backends.ts';
import { until } from '../support/wait.ts';
import { decodeInstallation, readTables, withQueued } from './support/positions.ts';

/** Half past an hour, so that a history period ends in the middle of a chunk. */
const NOW = hourOf(Date.now()) - 30 * MINUTE;

let spots = 0;
/** Invented, and 3 km from the one before. */
const newSpot = () => ({ lat: 61.0123 + 0.03 * spots++, lon: 9.5 });

/** A fix a minute, the last of them a minute before `endAt`. */
function stayAt(spot, minutes, endAt, device = 'phone') {
  return Array.from({ length: minutes }, (_, n) => {
    const time = endAt - (minutes - n) * MINUTE;
    return { ...spot, accuracy: 10, device, time, received: time };
  });
}

describeBackends('forgetting positions', (backend) => {
  let storage;
  let platform;
  let processor;

  beforeAll(async () => {
    storage = await backend.create();
    const opened = await openPlatform({ ...storage.env, SOJOURN_PARTITIONS: '1', SOJOURN_LOG_LEVEL: 'silent' });
    platform = { ...opened, clock: { now: () => NOW } };
    processor = startProcessor(platform);
  });
  afterEach(() => vi.restoreAllMocks());
  afterAll(async () => {
    await platform?.close();
    await storage?.dispose();
  });

  const newUser = () => createUser(platform, { email: `${randomUUID()}@example.org` });
  const inputsOf = (user, fixes) => fixes.map((fix) => [user.id, packFix(fix)]);
  const report = (user, ...legs) => processor.handle(inputsOf(user, legs.flat()));
  const setAside = (user, ...legs) =>
    deadLetter(
      platform,
      'inputs',
      { partition: 0, body: JSON.stringify(inputsOf(user, legs.flat())) },
      new Error('Fault'),
    );

  async function processQueue() {
    await withQueued(platform, async (messages, consumer) => {
      await processor.handleBodies(...messages.map(({ body }) => body));
      await consumer?.ack(messages);
    });
    await until('the queue to empty', async () => (await platform.queue.backlog('inputs')).messages === 0);
  }

  /** Each runs a request that removes data, and returns once the removal should be complete. */
  const ENDINGS = {
    'the request finishes': (request) => request(),
    async 'the request dies after its transaction'(request) {
      const { store } = platform;
      const list = store.list.bind(store);
      const dying = vi
        .spyOn(store, 'list')
        .mockImplementation((table, ...rest) =>
          table === cleanups ? Promise.reject(new UnavailableError('Down.')) : list(table, ...rest),
        );
      await expect(request()).rejects.toThrow('Down.');
      dying.mockRestore();
      const maintenance = await startMaintenance({ ...platform, clock: { now: () => NOW + MINUTE / 2 } });
      await until('maintenance', async () => (await store.count(cleanups, SYSTEM)) === 0).finally(maintenance.stop);
    },
  };

  for (const [ending, carryOut] of Object.entries(ENDINGS)) {
    test(`a deleted account leaves nothing to read, when ${ending}`, async () => {
      const [user, neighbour] = [await newUser(), await newUser()];
      const [cafe, stop, latest, queued, theirs] = Array.from({ length: 5 }, newSpot);
      await addPlaces(platform, user, [buildPlace('cafe', { name: 'Cafe', ...cafe })]);
      await report(
        user,
        stayAt(cafe, 30, NOW - 2 * HOUR),
        stayAt(stop, 30, NOW - HOUR),
        stayAt(latest, 5, NOW - 50 * MINUTE),
      );
      // One message of the log holds both users.
      await processor.handle([
        ...inputsOf(user, stayAt(latest, 3, NOW - 40 * MINUTE)),
        ...inputsOf(neighbour, stayAt(theirs, 3, NOW)),
      ]);
      await setAside(user, stayAt(stop, 1, NOW - HOUR));
      await keepVenue(platform.store, user.id, { key: 'bar', name: 'Bar', ...cafe });
      await platform.store.put(lookUps, user.id, 'square', { venues: [cafe], askedAt: NOW, expiresAt: NOW + DAY });
      await publishFixes(platform, user.id, stayAt(queued, 3, NOW));
      expect([cafe, stop, latest, queued].map(await decodeInstallation(platform))).toEqual([
        ['fix_chunks', 'log', 'places', 'venue_look_ups', 'venues', 'visits'],
        ['dead_letters', 'fix_chunks', 'log', 'stays'],
        ['fix_chunks', 'fix_journal', 'log', 'tracks'],
        ['queue'],
      ]);

      await carryOut(() => deleteAccount(platform, user));
      await processQueue();
      await setAside(user, stayAt(queued, 1, NOW));
      const whereIs = await decodeInstallation(platform);
      expect([cafe, stop, latest, queued].flatMap(whereIs)).toEqual([]);
      expect(JSON.stringify(await readTables(platform))).not.toContain(user.id);
      expect(whereIs(theirs)).toEqual(['log', 'tracks']);
    });

    test(`an erased range leaves nothing to read, when ${ending}`, async () => {
      const user = await newUser();
      const [before, stop, latest, queued, misdated, after] = Array.from({ length: 6 }, newSpot);
      const range = { from: NOW - 130 * MINUTE, to: NOW - 10 * MINUTE };
      await report(
        user,
        stayAt(before, 15, range.from),
        stayAt(stop, 30, range.from + 35 * MINUTE),
        stayAt(latest, 3, NOW - HOUR),
      );
      await report(user, stayAt(latest, 3, NOW - 20 * MINUTE));
      const ahead = [{ ...stayAt(misdated, 1, NOW + DAY)[0], received: NOW - 19 * MINUTE }];
      await report(user, ahead);
      await setAside(user, stayAt(before, 1, range.from), stayAt(stop, 1, NOW - HOUR), ahead);
      await publishFixes(platform, user.id, [...stayAt(queued, 3, range.to), ...stayAt(after, 3, NOW)]);
      expect([stop, latest, queued, misdated].map(await decodeInstallation(platform))).toEqual([
        ['dead_letters', 'fix_chunks', 'log', 'stays'],
        ['fix_chunks', 'fix_journal', 'log', 'tracks'],
        ['queue'],
        expect.arrayContaining(['dead_letters', 'tracks']),
      ]);

      await carryOut(() => eraseRange(platform, user, range, { undo: false }));
      await processQueue();
      await setAside(user, stayAt(queued, 1, range.to));
      const whereIs = await decodeInstallation(platform);
      expect([stop, latest, queued, misdated].flatMap(whereIs)).toEqual([]);
      expect(whereIs(before)).toEqual(expect.arrayContaining(['dead_letters', 'fix_chunks']));
      expect(whereIs(after)).toEqual(['log', 'tracks']);
    });

    const LOWERINGS = {
      period: (user, days) => setHistoryDays(platform, user, days),
      cap: (user, historyDays) => setCaps(platform, user.id, { historyDays }),
    };
    test.each(Object.keys(LOWERINGS))(
      `a lowered history %s leaves nothing older to read, when ${ending}`,
      async (what) => {
        const user = await newUser();
        const [tablet, stop, edge, queued, kept, latest] = Array.from({ length: 6 }, newSpot);
        // Five days are more than the log's retention, so the user's later fixes are logged still.
        const keptFrom = NOW - 5 * DAY;
        await report(user, stayAt(tablet, 3, NOW - 9 * DAY, 'tablet'), stayAt(stop, 30, NOW - 8 * DAY));
        await report(
          user,
          stayAt(edge, 5, keptFrom - 5 * MINUTE),
          stayAt(kept, 5, keptFrom + 15 * MINUTE),
          stayAt(latest, 3, NOW - HOUR),
        );
        await setAside(user, stayAt(stop, 1, NOW - 8 * DAY), stayAt(kept, 1, NOW - DAY));
        await publishFixes(platform, user.id, stayAt(queued, 3, keptFrom - HOUR));
        expect([tablet, stop, edge, queued].map(await decodeInstallation(platform))).toEqual([
          ['fix_chunks', 'log', 'stays', 'tracks'],
          ['dead_letters', 'fix_chunks', 'log', 'stays'],
          ['fix_chunks', 'log'],
          ['queue'],
        ]);

        await carryOut(() => LOWERINGS[what](user, 5));
        await processQueue();
        await report(user, stayAt(latest, 3, NOW));
        const whereIs = await decodeInstallation(platform);
        expect([tablet, stop, edge, queued].map(whereIs)).toEqual([[], [], [], []]);
        expect(whereIs(kept)).toEqual(expect.arrayContaining(['dead_letters', 'fix_chunks']));
        expect(whereIs(latest)).toContain('log');
        for (const chunk of await platform.store.all(fixChunks, user.id))
          expect(chunk).toMatchObject(retained(chunk.keptFrom, 5));
      },
    );
  }

  /** A stay that the user has named, with a note, and a look-up's answer for that spot. */
  async function nameStay(user, spot) {
    const { store } = platform;
    const [stay] = (await store.list(stays, user.id)).filter(({ value }) => Math.abs(value.lat - spot.lat) < 0.001);
    const venue = await keepVenue(store, user.id, { key: String(spot.lat), name: 'Bar', ...spot });
    const visit = await store.transaction((one) => turnStayIntoVisit(one, user.id, stay.id, venueSummary(venue), NOW));
    await store.put(visits, user.id, visit.id, { ...visit, note: 'Quiz night' });
    await store.put(lookUps, user.id, stay.id, { venues: [spot], askedAt: NOW, expiresAt: NOW + DAY });
    return visit;
  }

  const REMOVALS = {
    erasure: (user) => eraseRange(platform, user, { from: NOW - 4 * HOUR, to: NOW - 170 * MINUTE }, { undo: false }),
    deletion: (user, visit) => deleteVisit(platform, user, visit.id, { undo: false }),
  };
  test.each(Object.keys(REMOVALS))('a venue goes with the %s of its last visit, as do look-ups', async (how) => {
    const [user, gone, kept] = [await newUser(), newSpot(), newSpot()];
    await changeJournalSettings(platform, user.id, { keepsJournal: true });
    await setHistoryDays(platform, user, 0);
    await report(user, stayAt(gone, 30, NOW - 3 * HOUR), stayAt(kept, 30, NOW - 2 * HOUR), stayAt(newSpot(), 20, NOW));
    const [visit] = [await nameStay(user, gone), await nameStay(user, kept)];
    expect((await decodeInstallation(platform))(gone)).toEqual(['venue_look_ups', 'venues', 'visits']);
    await REMOVALS[how](user, visit);
    expect([gone, kept].map(await decodeInstallation(platform))).toEqual([[], ['venues', 'visits']]);
  });

  test.each([
    ['they are turned off', (user) => changeJournalSettings(platform, user.id, { looksUpVenues: false })],
    ['history is shortened', (user) => setHistoryDays(platform, user, 1)],
    [
      'a private place is made',
      (user) => addPlaces(platform, user, [buildPlace('flat', { ...newSpot(), mode: 'private' })]),
    ],
  ])('the answers of look-ups go when %s', async (_, change) => {
    const [user, spot] = [await newUser(), newSpot()];
    await changeJournalSettings(platform, user.id, { looksUpVenues: true });
    await platform.store.put(lookUps, user.id, 'square', { venues: [spot], askedAt: NOW, expiresAt: NOW + DAY });
    expect((await decodeInstallation(platform))(spot)).toEqual(['venue_look_ups']);
    await change(user);
    expect((await decodeInstallation(platform))(spot)).toEqual([]);
  });

  test('a journal outlasts the history period, until it is turned off', async () => {
    const [user, old, recent] = [await newUser(), newSpot(), newSpot()];
    await report(user, stayAt(old, 30, NOW - 8 * DAY), stayAt(newSpot(), 3, NOW - 8 * DAY + HOUR));
    await report(user, stayAt(recent, 30, NOW - 2 * HOUR), stayAt(newSpot(), 3, NOW - HOUR));
    const expiries = async () => (await platform.store.all(stays, user.id)).map(({ expiresAt }) => expiresAt);
    expect(Math.max(...(await expiries()))).toBeLessThan(NOW + 14 * DAY);

    await changeJournalSettings(platform, user.id, { keepsJournal: true });
    const keeper = await setHistoryDays(platform, user, 5);
    expect((await decodeInstallation(platform))(old)).toEqual(['stays']);
    expect(new Set(await expiries())).toEqual(new Set([END_OF_TIME]));

    const [before, going] = [(await expiries()).length, await countStaysPastHistory(platform, keeper)];
    await changeJournalSettings(platform, user.id, { keepsJournal: false });
    expect(await expiries()).toHaveLength(before - going);
    expect(Math.max(...(await expiries()))).toBeLessThan(NOW + 5 * DAY);
    expect([old, recent].map(await decodeInstallation(platform))).toEqual([[], expect.arrayContaining(['stays'])]);
  });

  test('keeping a journal brings back no stay that had expired', async () => {
    const [user, spot] = [await newUser(), newSpot()];
    await platform.store.put(stays, user.id, 'old', { ...spot, from: 0, to: 1, ...retained(NOW - 15 * DAY, 14) });
    await changeJournalSettings(platform, user.id, { keepsJournal: true });
    expect((await decodeInstallation(platform))(spot)).toEqual([]);
  });

  test('with no history, only the latest position is left', async () => {
    const [user, stop, latest] = [await newUser(), newSpot(), newSpot()];
    await report(user, stayAt(stop, 30, NOW - HOUR), stayAt(latest, 5, NOW));
    await setAside(user, stayAt(stop, 1, NOW - HOUR));
    await setHistoryDays(platform, user, 0);
    expect([stop, latest].map(await decodeInstallation(platform))).toEqual([[], ['tracks']]);
  });

  test('a queued backlog from before a lowered period moves the user on, and is not kept', async () => {
    const [user, stop, latest] = [await newUser(), newSpot(), newSpot()];
    await publishFixes(platform, user.id, [
      ...stayAt(stop, 30, NOW - 8 * DAY),
      ...stayAt(latest, 3, NOW - 8 * DAY + HOUR),
      ...stayAt(latest, 3, NOW),
    ]);
    await setHistoryDays(platform, user, 5);
    await processQueue();
    const whereIs = await decodeInstallation(platform);
    expect([whereIs(stop), whereIs(latest)]).toEqual([[], expect.arrayContaining(['tracks'])]);
  });

  test('raising the period brings back nothing that a failed request had yet to remove', async () => {
    const [user, stop] = [await newUser(), newSpot()];
    await report(user, stayAt(stop, 30, NOW - 8 * DAY), stayAt(newSpot(), 3, NOW - 8 * DAY + HOUR));
    vi.spyOn(platform.store, 'removeWhere').mockRejectedValueOnce(new UnavailableError('Down.'));
    await expect(setHistoryDays(platform, user, 1)).rejects.toThrow('Down.');
    await setHistoryDays(platform, user, 30);
    expect((await decodeInstallation(platform))(stop)).toEqual([]);
  });

  test('a period is at most the longest on offer, or else for good', async () => {
    const user = await newUser();
    await expect(setHistoryDays(platform, user, 3651)).rejects.toThrow('at most 3650, or 36500');
    expect(await setHistoryDays(platform, user, 36_500)).toMatchObject({ historyDays: 36_500 });
    expect(await setCaps(platform, user.id, { places: 5, historyDays: null })).toMatchObject({ historyDays: 36_500 });
    expect(await setCaps(platform, user.id, { historyDays: 3650 })).toMatchObject({ historyDays: 3650 });
    await expect(setHistoryDays(platform, user, 36_500)).rejects.toThrow(/at most 3650$/);
    await setCaps(platform, user.id, { historyDays: 36_500 });
    expect(await setHistoryDays(platform, user, 3651)).toMatchObject({ historyDays: 3651 });
  });

  test('a slow raise of the period does not undo a cap that overtakes it', async () => {
    const { store } = platform;
    const user = await newUser();
    await store.put(stays, user.id, 'recent', { ...newSpot(), from: NOW - HOUR, to: NOW, ...retained(NOW, 14) });
    const removeWhere = store.removeWhere.bind(store);
    vi.spyOn(store, 'removeWhere').mockImplementationOnce(async (...query) => {
      await setCaps(platform, user.id, { historyDays: 1 });
      return removeWhere(...query);
    });
    await setHistoryDays(platform, user, 3650);
    expect(await store.all(stays, user.id)).toMatchObject([{ expiresAt: NOW + DAY }]);
  });

  test('an import that an erasure overtakes stores nothing of that range', async () => {
    const { store } = platform;
    const [user, erased, kept] = [await newUser(), newSpot(), newSpot()];
    const fixes = [
      ...stayAt(erased, 30, NOW - 3 * HOUR),
      ...stayAt(kept, 30, NOW - 2 * HOUR),
      ...stayAt(newSpot(), 3, NOW - HOUR),
    ];
    const name = 'history.csv';
    const contents = await readContents({ name, read: () => [{ fixes, checkins: [], places: [], skipped: [] }] }, NOW);
    onTestFinished(() => contents.fixes.close());
    const [get, progress] = [store.get.bind(store), await addJob(platform, user.id, name)];
    let erasure;
    // The file has been worked through, and the import has just looked at the erasures for the last time.
    const overtakeNextRead = () =>
      vi.spyOn(store, 'get').mockImplementation(async (table, ...key) => {
        const found = await get(table, ...key);
        if (table !== tracks || erasure) return found;
        erasure = eraseRange(platform, user, { from: NOW - 4 * HOUR, to: NOW - 170 * MINUTE }, { undo: false });
        return erasure.then(() => found);
      });
    await importHistory(platform, user.id, { ...contents, posted: new Set() }, progress, overtakeNextRead);
    expect([erased, kept].map(await decodeInstallation(platform))).toEqual([[], ['fix_chunks', 'stays']]);
    expect(progress.stays).toBe(await store.count(stays, user.id));
  });

  test('a write that was in flight brings back nothing of a deleted account', async () => {
    const [user, spot] = [await newUser(), newSpot()];
    await report(user, stayAt(spot, 3, NOW - MINUTE));
    let deletion;
    const overtaken = inTransaction(platform, async (transaction) => {
      await trackForUpdate(transaction, user.id);
      await transaction.store.put(stays, user.id, 'late', { ...spot, from: NOW, to: NOW, ...retained(NOW, 14) });
      deletion ??= deleteAccount(platform, user);
      await deletion;
    });
    await expect(overtaken).rejects.toThrow('no such account');
    // The processor still has the user in its cache.
    await report(user, stayAt(spot, 1, NOW));
    expect(JSON.stringify(await readTables(platform))).not.toContain(user.id);
    expect((await decodeInstallation(platform))(spot)).toEqual([]);
  });
});
