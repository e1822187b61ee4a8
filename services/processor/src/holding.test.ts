import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ONLY, users } from '@sojourn/accounts/users/tables';
import { createUser } from '@sojourn/accounts/users/users';
import { addPlaces, editPlaces } from '@sojourn/checkins/place-edits';
import { offsetPosition } from '@sojourn/core/geo/geometry';
import { HOUR, MINUTE } from '@sojourn/core/time/time';
import { visits } from '@sojourn/journal/tables';
import { backUp } from '@sojourn/operations/backup/backup';
import { restore } from '@sojourn/operations/backup/restore';
import { openPlatform, withPlatform } from '@sojourn/operations/open';
import { deadLetters } from '@sojourn/operations/tables';
import { buildPlace } from '@sojourn/places/build-place';
import { deleteAccount } from '@sojourn/privacy/account-deletion';
import { exportAccount } from '@sojourn/privacy/account-export';
import { eraseRange } from '@sojourn/privacy/off-record';
import { setHistoryDays } from '@sojourn/privacy/retention';
import { readConfig } from '@sojourn/runtime/config';
import { UnavailableError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { SYSTEM } from '@sojourn/store/table';
import { heldRows } from '@sojourn/tracking/held';
import { readKeptFixes } from '@sojourn/tracking/history/fixes';
import { packFix } from '@sojourn/tracking/history/packed-fix';
import { fixChunks } from '@sojourn/tracking/history/tables';
import { heldFixes, tracks } from '@sojourn/tracking/tables';
import fc from 'fast-check';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startProcessor } from '../test/support.ts';

const east = (metres) => offsetPosition({ lat: 49.1, lon: 2.9 }, metres, 0);
const SPOTS = { cafe: 0, office: 2000, home: 4000, nowhere: 6000 };
const PLACES = ['cafe', 'office', 'home'].map((name) =>
  buildPlace(name, { name, cooldown: 0, mode: name === 'home' ? 'private' : 'auto', ...east(SPOTS[name]) }),
);
const START = Date.now() - 20 * HOUR;
const root = mkdtempSync(join(tmpdir(), 'sojourn-holding-'));
const fresh = (partitions) => ({
  SOJOURN_DATA_DIR: join(root, newId()),
  SOJOURN_SECRET: 's'.repeat(32),
  SOJOURN_PARTITIONS: String(partitions),
  SOJOURN_LOG_LEVEL: 'silent',
});
let platform;

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  platform = await openPlatform(fresh(2));
});
afterEach(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  await platform.close();
});
afterAll(() => rmSync(root, { recursive: true }));

const startHolding = (options) => startProcessor(platform, { turnsASecond: 0, ...options });
const journal = async () => (await platform.store.all(heldFixes, SYSTEM)).flat();

async function sweepRound({ handle }) {
  vi.advanceTimersByTime(11 * MINUTE);
  await handle([]);
}

async function person() {
  const user = await createUser(platform.store, { email: `${newId()}@example.org` });
  await addPlaces(platform, user, PLACES);
  let minute = 0;
  const next = (spot) => {
    const time = START + ++minute * MINUTE;
    const position = east(SPOTS[spot] + (minute % 4) * 3);
    return [user.id, packFix({ ...position, accuracy: 10, device: 'phone', time, received: time + 200 })];
  };
  return {
    user,
    next,
    add: (fields) => addPlaces(platform, user, [buildPlace('new', { name: 'new', ...fields })]),
    edit: (id, edit) => editPlaces(platform, user.id, [id], edit),
    wake: ({ handle }) => handle([[user.id, { kind: 'wake', at: START + (minute + 0.5) * MINUTE }]]),
    async stay({ handle }, spot, minutes) {
      for (let n = 0; n < minutes; n++) await handle([next(spot)]);
    },
    history: ({ store } = platform) => readKeptFixes(store, user, { from: 0, to: Date.now() }),
    state: async () => (await platform.store.get(tracks, user.id, ONLY)).state,
    visits: async () =>
      (await platform.store.all(visits, user.id))
        .map(({ number, place, arrivedAt, leftAt }) => ({ number, name: place.name, arrivedAt, leftAt }))
        .sort((a, b) => a.number - b.number),
  };
}

test('a resting user’s fixes cost no write of the track, and reach history with the sweep', async () => {
  const [processor, one] = [await startHolding(), await person()];
  await one.stay(processor, 'cafe', 6);
  expect(await one.visits()).toMatchObject([{ name: 'cafe' }]);
  const writes = vi.spyOn(platform.store, 'stage');
  await one.stay(processor, 'cafe', 5);
  expect(writes.mock.calls.filter(([table]) => table === tracks)).toEqual([]);
  expect(await journal()).toHaveLength(5);
  expect(processor.holding.isOverdue).toBe(false);
  vi.advanceTimersByTime(2000);
  expect(processor.holding.isOverdue).toBe(true);
  await sweepRound(processor);
  expect(await one.history()).toHaveLength(11);
  expect(await journal()).toEqual([]);
});

test('nothing is held under a light load, for one who keeps little history, or under a doubtful lease', async () => {
  const [among, brief, doubted] = [await person(), await person(), await person()];
  await setHistoryDays(platform, brief.user, 1);
  await among.stay(await startHolding({ turnsASecond: 1500 }), 'cafe', 10);
  await brief.stay(await startHolding(), 'cafe', 10);
  await doubted.stay(await startHolding({ isSoleOwner: () => false }), 'cafe', 10);
  for (const one of [among, brief, doubted]) expect(await one.history()).toHaveLength(10);
  expect(await journal()).toEqual([]);
});

test('a fix in a private place is stored without its position, also after a sweep', async () => {
  const [processor, one] = [await startHolding(), await person()];
  await one.stay(processor, 'home', 3);
  await sweepRound(processor);
  await one.stay(processor, 'home', 2);
  expect(await journal()).toEqual(Array(2).fill([one.user.id, [expect.any(Number), 200, 'phone']]));
});

test.each([
  ['added', (one, here) => one.add(here)],
  ['moved', (one, here) => one.edit('office', (place) => ({ ...place, ...here }))],
])('a place that is %s behind a backlog counts no fix that was held before', async (_, change) => {
  const [processor, one] = [await startHolding(), await person()];
  await one.stay(processor, 'nowhere', 15);
  expect((await journal()).length).toBeGreaterThan(8);
  await change(one, east(SPOTS.nowhere));
  await sweepRound(processor);
  expect(await one.history()).toHaveLength(15);
  expect(await one.visits()).toEqual([]);
  await one.stay(processor, 'nowhere', 7);
  expect(await one.visits()).toMatchObject([{ arrivedAt: START + 16 * MINUTE }]);
});

test('a wake-up that the queue refuses stays due in the track until one has come', async () => {
  const [processor, one] = [await startHolding(), await person()];
  const due = () => platform.store.due(tracks, { upTo: Date.now(), lanes: [0, 1], limit: 1 });
  await one.stay(processor, 'nowhere', 11);
  expect(await due()).toEqual([]);
  vi.spyOn(platform.queue, 'publish').mockRejectedValueOnce(new UnavailableError('Full.'));
  await one.add(east(SPOTS.nowhere));
  await sweepRound(processor);
  expect(await due()).toHaveLength(1);
  await one.wake(processor);
  expect(await due()).toEqual([]);
});

const moveOffice = (metres) => (one) => one.edit('office', (place) => ({ ...place, ...east(SPOTS.office + metres) }));

test.each([
  ['moved and moved back', [moveOffice(400), moveOffice(0)]],
  [
    'hidden for a moment',
    [(one) => one.add({ mode: 'private', ...east(SPOTS.office) }), (one) => one.edit('new', () => null)],
  ],
  ['made private', [(one) => one.edit('office', (place) => ({ ...place, mode: 'private' }))]],
  ['deleted', [(one) => one.edit('office', () => null)]],
])('a visit to a place that is %s comes out as without holding', async (_, changes) => {
  async function visitsWith(processor) {
    const one = await person();
    await one.stay(processor, 'office', 20);
    for (const change of changes) await change(one).then(() => one.wake(processor));
    await one.stay(processor, 'office', 10);
    return one.visits();
  }
  const plain = await visitsWith(await startProcessor(platform));
  expect(plain).toHaveLength(1);
  expect(await visitsWith(await startHolding())).toEqual(plain);
  expect((await journal()).length).toBeGreaterThan(10);
});

test('an export behind a backlog fails, rather than lack the held fixes', async () => {
  const [processor, one] = [await startHolding(), await person()];
  await one.stay(processor, 'cafe', 8);
  vi.useFakeTimers({ toFake: ['Date'] });
  vi.spyOn(platform.queue, 'backlog').mockImplementation(async () => {
    vi.advanceTimersByTime(MINUTE);
    return { messages: 1, oldestPublishedAt: START };
  });
  await expect(exportAccount(platform, one.user)).rejects.toThrow(UnavailableError);
});

test('a backup brings held fixes to other partitions, but none of a deleted account or an erased time', async () => {
  const [processor, people] = [await startHolding(), []];
  while (people.length < 4) people.push(await person());
  const [stays, leaves, erases, forgets] = people;
  for (const one of people) await one.stay(processor, 'cafe', 10);
  await eraseRange(platform, erases.user, { from: START, to: START + HOUR }, { undo: false });
  await deleteAccount(platform, leaves.user);
  await setHistoryDays(platform, forgets.user, 0);
  const [path, env] = [join(root, 'backup.gz'), fresh(7)];
  await backUp(platform, path);
  await restore(readConfig(env), path);
  await withPlatform(env, async (restored) => {
    expect((await restored.store.all(heldFixes, SYSTEM)).flat().map(([id]) => id)).toEqual(
      Array(4).fill(stays.user.id),
    );
    await sweepRound(await startProcessor(restored));
    expect(await stays.history(restored)).toHaveLength(10);
    expect(await restored.store.count(heldFixes)).toBe(0);
  });
  await sweepRound(processor);
  expect(await journal()).toEqual([]);
  expect(await platform.store.get(tracks, leaves.user.id, ONLY)).toBeUndefined();
});

test.each([
  ['among others', startHolding],
  ['where nothing else is held', () => startProcessor(platform)],
])('a row that lands after a takeover, %s, is found and goes', async (_, start) => {
  const [former, one] = [await start(), await person()];
  await one.stay(former, 'cafe', 8);
  const successor = await start();
  await platform.store.write(heldFixes, heldRows([one.next('cafe')], 2));
  for (let round = 0; round < 2; round++) await sweepRound(successor);
  expect(await one.history()).toHaveLength(9);
  expect(await journal()).toEqual([]);
});

test('a swept user whose row cannot be read is set aside alone', async () => {
  const [processor, broken, sound] = [await startHolding(), await person(), await person()];
  for (const one of [broken, sound]) await one.stay(processor, 'cafe', 8);
  const write = platform.store.stage(users, { owner: broken.user.id, id: ONLY, expect: 'any', value: {} });
  await platform.store.writeStaged(users, [{ ...write, body: '{' }]);
  await sweepRound(processor);
  expect(await sound.history()).toHaveLength(8);
  expect(await platform.store.count(deadLetters)).toBe(1);
  expect(await journal()).toEqual([]);
});

function failOnce(method, table) {
  const { store } = platform;
  const real = store[method].bind(store);
  const spy = vi.spyOn(store, method).mockImplementation((given, rows) => {
    if (given !== table || rows.length === 0) return real(given, rows);
    spy.mockRestore();
    return Promise.reject(new UnavailableError('Down.'));
  });
  return spy;
}

test('through sweeps, failed writes and takeovers, every visit comes with the same fix as without holding', async () => {
  const mishap = fc.constantFrom(
    ...Array(8).fill('none'),
    'takeover',
    'unacked',
    'journal',
    'chunks',
    'track',
    'track-and-crash',
  );
  const stop = fc.record({
    spot: fc.constantFrom(...Object.keys(SPOTS)),
    minutes: fc.array(mishap, { minLength: 14, maxLength: 24 }),
  });
  let heldSeen = 0;
  const agrees = async (stops) => {
    const [plain, control, one] = [await startProcessor(platform), await person(), await person()];
    let processor = await startHolding();
    for (const [spot, what] of stops.flatMap(({ spot, minutes }) => minutes.map((what) => [spot, what]))) {
      await plain.handle([control.next(spot)]);
      vi.advanceTimersByTime(MINUTE);
      const inputs = [one.next(spot)];
      if (what !== 'none' && what !== 'takeover') {
        if (what === 'journal') failOnce('write', heldFixes);
        else if (what === 'chunks') failOnce('write', fixChunks);
        else if (what !== 'unacked') failOnce('writeStaged', tracks);
        await processor.handle(inputs).catch(() => {});
        vi.restoreAllMocks();
      }
      if (['takeover', 'unacked', 'track-and-crash'].includes(what)) processor = await startHolding();
      await processor.handle(inputs);
      expect(await one.visits()).toEqual(await control.visits());
      heldSeen += (await control.history()).length - (await one.history()).length;
    }
    await sweepRound(processor);
    expect(await one.history()).toEqual(await control.history());
    expect(await one.state()).toEqual(await control.state());
    expect(await journal()).toEqual([]);
  };
  await fc.assert(fc.asyncProperty(fc.array(stop, { minLength: 3, maxLength: 4 }), agrees), { seed: 1, numRuns: 8 });
  expect(heldSeen).toBeGreaterThan(100);
});
