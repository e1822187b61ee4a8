import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createUser } from '@sojourn/accounts/users/users';
import { addPlaces, editPlaces } from '@sojourn/checkins/place-edits';
import { offsetPosition } from '@sojourn/core/geo/geometry';
import { MINUTE } from '@sojourn/core/time/time';
import { visits } from '@sojourn/journal/tables';
import { openPlatform } from '@sojourn/operations/open';
import { buildPlace } from '@sojourn/places/build-place';
import { UnavailableError } from '@sojourn/runtime/errors';
import { readKeptFixes } from '@sojourn/tracking/history/fixes';
import { packFix } from '@sojourn/tracking/history/packed-fix';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { startProcessor } from '../test/support.ts';

// As with a million users, there is no room in memory for anyone's places.
vi.mock('lru-cache', () => ({
  LRUCache: class {
    get() {}
    set() {}
    has() {
      return false;
    }
  },
}));

const east = (metres) => offsetPosition({ lat: 49.1, lon: 2.9 }, metres, 0);
const folder = mkdtempSync(join(tmpdir(), 'sojourn-processor-'));
let platform;

beforeAll(async () => {
  platform = await openPlatform({ SOJOURN_DATA_DIR: folder, SOJOURN_LOG_LEVEL: 'silent' });
});
afterEach(() => vi.restoreAllMocks());
afterAll(async () => {
  await platform.close();
  rmSync(folder, { recursive: true });
});

async function person(name) {
  const { store } = platform;
  const user = await createUser(store, { email: `${name}@example.org` });
  const add = (id, metres) => addPlaces(platform, user, [buildPlace(id, { name: id, ...east(metres) })]);
  await add('cafe', 0);
  await add('office', 3000);
  const processor = await startProcessor(platform);
  const handle = (inputs) => processor.handle(inputs.map((input) => [user.id, input]));
  let time = Date.now() - 50 * MINUTE;
  const nextFix = (metres, gapMs = MINUTE) => {
    time += gapMs;
    return packFix({ ...east(metres), accuracy: 10, device: 'phone', time, received: time });
  };
  return {
    user,
    add,
    handle,
    handleBatch: (inputs) => processor.handleBatch(inputs.map((input) => [user.id, input])),
    processor,
    nextFix,
    async stay(metres, minutes) {
      for (let n = 0; n < minutes; n++) await handle([nextFix(metres)]);
    },
    track: () => getTrack(store, user.id),
    checkIns: async () =>
      (await store.all(visits, user.id)).sort((a, b) => a.number - b.number).map(({ place }) => place.name),
  };
}

test('someone who stays put is decided without their places being read, and is checked in as they move on', async () => {
  const one = await person('mover');
  await one.stay(0, 8);
  const reads = vi.spyOn(platform.store, 'all');
  await one.stay(0, 5);
  expect(reads).not.toHaveBeenCalled();
  await one.stay(3000, 10);
  expect(await one.checkIns()).toEqual(['cafe', 'office']);
});

test('a new place applies to the next fix, and a deleted one leaves no copy in the track', async () => {
  const one = await person('editor');
  await one.stay(6000, 5);
  expect((await one.track()).vicinity.places).toEqual([]);
  await one.add('gym', 6000);
  await one.stay(6000, 7);
  expect(await one.checkIns()).toEqual(['gym']);
  await one.stay(6150, 8);
  expect((await one.track()).vicinity.places).toMatchObject([{ name: 'gym' }]);
  await editPlaces(platform, one.user.id, ['gym'], () => null);
  await one.handle([{ kind: 'wake', at: Date.now() }]);
  expect((await one.track()).vicinity.places).toEqual([]);
});

test('a turn that loses its write is taken again, and a backlog of several turns is kept whole', async () => {
  const one = await person('racer');
  vi.spyOn(platform.store, 'writeStaged').mockResolvedValueOnce([false]);
  await one.handle(Array.from({ length: 4500 }, () => one.nextFix(0, 500)));
  expect(await readKeptFixes(platform.store, one.user, { from: 0, to: Date.now() })).toHaveLength(4500);
  expect(await one.checkIns()).toEqual(['cafe']);
});

test('a long backlog keeps no batch waiting, and its user’s later fixes stay behind it', async () => {
  const [slow, other] = [await person('slow'), await person('other')];
  const backlog = Array.from({ length: 2500 }, () => slow.nextFix(0, 500));
  const finishFirst = await slow.handleBatch(backlog);
  const others = Array.from({ length: 7 }, () => [other.user.id, other.nextFix(0)]);
  const later = Array.from({ length: 12 }, () => [slow.user.id, slow.nextFix(3000)]);
  const finishSecond = await slow.processor.handleBatch([...later, ...others]);
  expect([await slow.checkIns(), await other.checkIns()]).toEqual([[], ['cafe']]);

  vi.spyOn(platform.store, 'writeStaged').mockRejectedValueOnce(new UnavailableError('Down.'));
  await expect(finishSecond()).rejects.toThrow(UnavailableError);
  await Promise.all([finishSecond(), finishFirst()]);
  expect(await slow.checkIns()).toEqual(['cafe', 'office']);
  expect(await readKeptFixes(platform.store, slow.user, { from: 0, to: Date.now() })).toHaveLength(2512);
  expect(await slow.handleBatch([slow.nextFix(3000)])).toBeUndefined();
});
