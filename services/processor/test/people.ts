import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createUser } from '@sojourn/accounts';
import { addPlaces } from '@sojourn/checkins';
import { offsetPosition } from '@sojourn/core/geo';
import { MINUTE } from '@sojourn/core/time';
import { visits } from '@sojourn/journal';
import { openPlatform } from '@sojourn/operations';
import { buildPlace } from '@sojourn/places/build-place';
import { packFix, readKeptFixes } from '@sojourn/tracking';
import { afterAll, afterEach, beforeAll, vi } from 'vitest';
import { startProcessor } from './support.ts';

const east = (metres) => offsetPosition({ lat: 49.1, lon: 2.9 }, metres, 0);
export const folder = mkdtempSync(join(tmpdir(), 'sojourn-processor-'));
export const settings = { SOJOURN_SECRET: 's'.repeat(32), SOJOURN_LOG_LEVEL: 'silent' };
export let platform = null;

beforeAll(async () => {
  platform = await openPlatform({ ...settings, SOJOURN_DATA_DIR: folder });
});
afterEach(() => vi.restoreAllMocks());
afterAll(async () => {
  await platform.close();
  rmSync(folder, { recursive: true });
});

/** A user with a cafe at 0 m east and an office at 3,000 m, and a processor of their own. */
export async function person(name, home = platform) {
  const { store } = home;
  const user = await createUser(home, { email: `${name}@example.org` });
  const add = (id, metres) => addPlaces(home, user, [buildPlace(id, { name: id, ...east(metres) })]);
  await add('cafe', 0);
  await add('office', 3000);
  const processor = startProcessor(home);
  await processor.handle([]);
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
    processor,
    nextFix,
    async stay(metres, minutes) {
      for (let n = 0; n < minutes; n++) await handle([nextFix(metres)]);
    },
    checkIns: async () =>
      (await store.all(visits, user.id)).sort((a, b) => a.number - b.number).map(({ place }) => place.name),
  };
}

export const keptFixes = ({ user }) => readKeptFixes(platform, user, { from: 0, to: Date.now() });
