import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createUser } from '@sojourn/accounts';
import { decide, initialState, makeRules } from '@sojourn/core/detection';
import { offsetPosition } from '@sojourn/core/geo';
import { HOUR, MINUTE } from '@sojourn/core/time';
import { withPlatform } from '@sojourn/operations';
import { newTrack, tracks } from '@sojourn/tracking';
import { expect, onTestFinished, test } from 'vitest';
import { hasMovedSinceStored, isUrgent } from './urgency.ts';

const START = Date.now() - HOUR;

function fixAt(minute, metres) {
  const time = START + minute * MINUTE;
  return { ...offsetPosition({ lat: 49.1, lon: 2.9 }, metres, 0), accuracy: 10, device: 'van', time, received: time };
}

function restingUntil(minute, metres) {
  const fixes = [4, 3, 2, 1, 0].map((before) => fixAt(minute - before, metres));
  const state = fixes.reduce(
    (from, fix) => decide(from, makeRules([], []), { kind: 'fix', fix }).state,
    initialState(),
  );
  return { ...newTrack(0), state };
}

test('someone who is new or has set off goes first, until their stored track has caught up and shows them at rest', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sojourn-urgency-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { SOJOURN_SECRET: 's'.repeat(32), SOJOURN_LOG_LEVEL: 'silent', SOJOURN_DATA_DIR: folder };
  await withPlatform(env, async (platform) => {
    const { store } = platform;
    const { id } = await createUser(platform, { email: 'driver@example.org' });
    const [drift, away] = [fixAt(11, 20), fixAt(12, 400)];
    const goesFirst = (movedAt) => isUrgent(store, id, { id: 'van', movedAt }, START + 20 * MINUTE);
    await store.put(tracks, id, id, newTrack(0));
    expect([await hasMovedSinceStored(store, id, drift), await goesFirst(drift.received)]).toEqual([true, true]);
    await store.put(tracks, id, id, restingUntil(10, 0));
    expect([await hasMovedSinceStored(store, id, drift), await goesFirst(undefined)]).toEqual([false, false]);
    expect([await hasMovedSinceStored(store, id, away), await goesFirst(away.received)]).toEqual([true, true]);
    await store.put(tracks, id, id, restingUntil(19, 400));
    expect(await goesFirst(away.received)).toBe(false);
  });
});
