import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createUser, getUser } from '@sojourn/accounts';
import { addPlaces, checkInByHand, correctVisit, deleteVisit, editPlaces } from '@sojourn/checkins';
import { distanceMetres, offsetPosition } from '@sojourn/core/geo';
import { HOUR, MINUTE } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { openPlatform, replayLog } from '@sojourn/operations';
import { buildPlace } from '@sojourn/places/build-place';
import { deleteAccount, eraseRange, pauseUser, resumeUser, setHistoryDays } from '@sojourn/privacy';
import { UnavailableError } from '@sojourn/runtime/errors';
import { EVERYONE } from '@sojourn/store';
import { packFix, tracks } from '@sojourn/tracking';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { readableLog } from '../../../test/support/log.ts';
import { startProcessor } from '../test/support.ts';

const east = (metres) => offsetPosition({ lat: 49.1, lon: 2.9 }, metres, 0);
const SPOTS = { auto: 0, ask: 2000, log: 4000, private: 6000, nowhere: 8000, paused: 50_000 };
const folder = mkdtempSync(join(tmpdir(), 'sojourn-replay-'));
let platform;

beforeAll(async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  platform = await openPlatform({ SOJOURN_DATA_DIR: folder, SOJOURN_PARTITIONS: '2', SOJOURN_LOG_LEVEL: 'silent' });
});
afterAll(async () => {
  vi.useRealTimers();
  await platform.close();
  rmSync(folder, { recursive: true });
});

async function collect(iterable) {
  const all = [];
  for await (const item of iterable) all.push(item);
  return all;
}

/** A user with a place of each mode, and a processor that runs on the test's clock. */
async function person() {
  const { store, queue } = platform;
  const user = await createUser(platform, {
    email: `user${await store.count(tracks, EVERYONE)}-${Date.now()}@example.org`,
  });
  const places = ['auto', 'ask', 'log', 'private'].map((mode) => buildPlace(mode, { mode, ...east(SPOTS[mode]) }));
  await addPlaces(platform, user, places);
  let processor = startProcessor(platform);
  const handle = (...inputs) => processor.handle(inputs.map((input) => [user.id, input]));
  const fixesAt = (spot, minutes, fields) =>
    Array.from({ length: minutes }, (_, n) => ({
      ...east(SPOTS[spot] + (n % 3)),
      accuracy: 10,
      device: 'phone',
      time: Date.now() + (n + 1) * MINUTE,
      ...fields,
    }));
  const received = (fixes) => fixes.map((fix) => packFix({ ...fix, received: Date.now() }));
  const pass = (ms) => vi.setSystemTime(Date.now() + ms);
  const self = {
    user,
    places,
    handle,
    fixesAt,
    received,
    pass,
    async stay(spot, minutes, fields) {
      const fixes = fixesAt(spot, minutes, fields);
      pass(minutes * MINUTE);
      await handle(...fixes.map((fix) => packFix({ ...fix, received: fix.time })));
    },
    flush: () => processor.flush(),
    async sweep() {
      await handle({ kind: 'wake', at: Date.now() });
    },
    /** The track is saved, the log is not, and the batch comes again: to the same process, or to the next. */
    async crash(fixes, restart) {
      const append = vi.spyOn(queue.log, 'append').mockRejectedValueOnce(new UnavailableError('Down.'));
      if (restart) processor.stop();
      await handle(...received(fixes)).catch(() => {});
      append.mockRestore();
      if (restart) processor = startProcessor(platform);
      await handle(...received(fixes));
    },
    async erase(range) {
      await eraseRange(platform, user, range, { undo: false });
    },
    visits: () => store.all(visits, user.id),
    replay: (window) => collect(replayLog(platform, { userId: user.id, ...window })),
    logged: () => readableLog(platform, user.id),
  };
  return self;
}

const ofKind = (events, wanted) => events.filter(({ kind }) => kind === wanted);
const arrivals = (events) =>
  ofKind(
    events.flatMap(({ decisions = [] }) => decisions),
    'arrival',
  );

function positionsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  if (typeof value.lat === 'number') return [value];
  if (typeof value[2] === 'string' && typeof value[4] === 'number') return [{ lat: value[3], lon: value[4] }];
  return Object.values(value).flatMap(positionsIn);
}

/** Everything that can happen in a day. */
function happenings(one, pick) {
  const { user, places, handle, fixesAt, received, pass, stay } = one;
  const spot = () => pick(['auto', 'auto', 'ask', 'log', 'private', 'nowhere']);
  const heldBack = (minutes) => {
    const fixes = fixesAt(spot(), minutes);
    pass(minutes * MINUTE);
    return fixes;
  };
  const someVisit = async () => pick((await one.visits()).filter(({ status }) => status === 'checked-in'));
  return [
    () => stay(spot(), pick([2, 9, 25])),
    () => stay(spot(), 12, { device: pick(['phone', 'tablet']), accuracy: pick([10, 150]) }),
    async () => {
      pass(pick([7 * MINUTE, HOUR]));
      await one.sweep();
    },
    async () => {
      const late = heldBack(15);
      await stay('nowhere', 8);
      pass(1000);
      await handle(...received(late));
      pass(MINUTE);
      await one.sweep();
    },
    () => one.crash(heldBack(9), pick([true, false])),
    async () => {
      const [fix] = heldBack(1);
      const odd = [
        {},
        { hint: 'stopped' },
        { hint: 'ping' },
        { time: 5 },
        { lat: 0, lon: 0 },
        { time: fix.time - 30 * HOUR },
      ];
      await handle(...received([...odd, { time: fix.time + 12 * MINUTE }].map((fields) => ({ ...fix, ...fields }))));
    },
    async () =>
      checkInByHand(platform, await getUser(platform.store, user.id), pick(places.slice(0, 3)), {}).catch(() => {}),
    () => someVisit().then((visit) => visit && deleteVisit(platform, user, visit.id, { undo: false })),
    () => someVisit().then((visit) => visit && correctVisit(platform, user, visit.id, { place: places[1] })),
    async () => {
      const record = pick([true, false]);
      pass(1000);
      await pauseUser(platform, user.id, { to: null, record });
      await stay(record ? spot() : 'paused', 10);
      pass(1000);
      await resumeUser(platform, user.id);
    },
    () => one.erase({ from: Date.now() - 20 * MINUTE, to: Date.now() - pick([0, 10 * MINUTE]) }),
  ];
}

it.each([1, 2, 3, 25])(
  'replays an eventful day with no difference, and logs nothing private (seed %i)',
  async (seed) => {
    let random = seed * 7919;
    const pick = (items) => {
      random = (random * 48_271) % 2_147_483_647;
      return items[random % items.length];
    };
    const one = await person();
    const all = happenings(one, pick);
    // An erasure leaves nothing before it to replay, so those come early.
    for (let n = 0; n < 30; n++) await pick(all)();
    const startedAt = Date.now();
    for (let n = 0; n < 90; n++) await pick([all[0], all[0], ...all.slice(0, -1)])();
    const events = await one.replay();
    expect(arrivals(events).length).toBeGreaterThan(3);
    expect(ofKind(events, 'difference')).toEqual([]);
    for (const share of [0.3, 0.55, 0.8]) {
      const from = Math.round(startedAt + share * (Date.now() - startedAt));
      const part = await one.replay({ from, to: from + 3 * HOUR });
      expect(ofKind(part, 'step').length).toBeGreaterThan(0);
      expect(ofKind(part, 'difference')).toEqual([]);
    }
    const positions = positionsIn(await one.logged());
    expect(positions.length).toBeGreaterThan(100);
    expect(
      positions.filter((at) => ['private', 'paused'].some((spot) => distanceMetres(at, east(SPOTS[spot])) < 100)),
    ).toEqual([]);
  },
);

it('opens in mid-visit by time or sequence, long after the first checkpoint has gone', async () => {
  const one = await person();
  for (let hour = 0; hour < 80; hour += 2) {
    await one.stay('auto', 3);
    await one.flush();
    one.pass(2 * HOUR);
  }
  const from = Date.now();
  await one.stay('auto', 3);
  await one.flush();
  await one.stay('nowhere', 10);
  await platform.queue.log.trim(Date.now());
  const events = await one.replay({ from });
  expect(events.map(({ kind }) => kind)).toEqual(Array(13).fill('step'));
  expect(events.flatMap(({ decisions }) => decisions)).toMatchObject([{ kind: 'departure', placeId: 'auto' }]);
  expect(await one.replay({ fromSequence: events[0].sequence })).toEqual(events);
  expect(await one.replay({ from, toSequence: events[0].sequence })).toEqual(events.slice(0, 3));
  expect(ofKind(await one.replay({ from: Date.now() - 66 * HOUR }), 'gap')).toEqual([]);
});

it.each([
  { hours: 0, hasRecord: true },
  { hours: 7, hasRecord: true },
  { hours: 0, hasRecord: false },
  { hours: 7, hasRecord: false },
])('replays once the journaled fixes that an edit took: %o', async ({ hours, hasRecord }) => {
  const one = await person();
  await one.stay('nowhere', 2);
  if (hasRecord) await one.flush();
  await one.stay('nowhere', 4);
  await editPlaces(platform, one.user.id, ['log'], (place) => ({ ...place, dwell: 600 }));
  one.pass(hours * HOUR);
  await one.flush();
  await one.stay('auto', 10);
  const events = await one.replay();
  expect(events.map(({ kind, fix }) => [kind, fix !== undefined])).toEqual(Array(16).fill(['step', true]));
  expect(arrivals(events)).toMatchObject([{ visit: { late: false } }]);
});

it('keeps nothing for the log when an edit takes the journaled fixes of a user who keeps little', async () => {
  const one = await person();
  await setHistoryDays(platform, one.user, 1);
  await one.stay('nowhere', 3);
  await editPlaces(platform, one.user.id, ['log'], (place) => ({ ...place, dwell: 600 }));
  const { tail, logMark } = await platform.store.get(tracks, one.user.id, one.user.id);
  expect([tail.length > 0, logMark]).toEqual([true, undefined]);
});

it.each(['first', 'second'])('tells of a user’s %s record, which a crash kept out of the log', async (which) => {
  const one = await person();
  await one.stay('nowhere', 3);
  if (which === 'second') await one.flush();
  const lost = one.fixesAt('auto', 9);
  one.pass(9 * MINUTE);
  await one.crash(lost, true);
  await one.stay('nowhere', 9);
  expect((await one.replay()).filter(({ kind }) => kind !== 'step')).toMatchObject([{ kind: 'gap' }]);
});

it('runs the timer that a changed place sets, where the live run had none due', async () => {
  const one = await person();
  await editPlaces(platform, one.user.id, ['auto'], (place) => ({ ...place, dwell: 7200 }));
  await one.stay('auto', 3);
  await one.flush();
  one.pass(HOUR);
  await editPlaces(platform, one.user.id, ['auto'], (place) => ({ ...place, dwell: 600 }));
  const differences = ofKind(await one.replay(), 'difference');
  expect(differences).toMatchObject([{ placeId: 'auto', replayed: { action: 'check-in' } }]);
  expect(differences[0].recorded).toBeUndefined();
});

it('shows nothing erased, made private since, or of a user who is deleted or keeps little', async () => {
  const one = await person();
  await one.stay('auto', 10);
  await one.erase({ from: Date.now() - HOUR, to: Date.now() + 1 });
  await one.stay('log', 10);
  await editPlaces(platform, one.user.id, ['log'], (place) => ({ ...place, mode: 'private' }));
  const steps = ofKind(await one.replay(), 'step');
  expect(steps.map(({ fix, decisions }) => [fix.private, decisions])).toEqual(Array(10).fill([true, []]));

  await setHistoryDays(platform, one.user, 1);
  await one.stay('auto', 10);
  expect(await one.logged()).toEqual([]);
  await deleteAccount(platform, one.user);
  expect(await one.replay()).toEqual([]);
});
