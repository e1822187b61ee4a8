import { findDroppedVisits, visitSearches } from '@sojourn/checkins';
import { DAY, HOUR, isoTime, MINUTE } from '@sojourn/core/time';
import { countVisitsSoFar, deletedVisits, measureVisits, visits } from '@sojourn/journal';
import { nearMisses, storedTrack, upkeepDueAt } from '@sojourn/tracking';
import { describe, expect, test } from 'vitest';
import { START, useWorld } from '../elsewhere/world.ts';
import { east } from '../support/phone.ts';

const person = useWorld();
const NEVER = [{ days: ['sun'], from: '03:00', to: '03:01' }];
const at = (minutes) => isoTime(START + minutes * MINUTE);
const hours = (seconds) => Math.round(seconds / 900) / 4;

async function atSite(fields = {}) {
  const user = await person();
  const site = await user.call('POST', 'places', { name: 'Site', ...east(0), radius: 100, ...fields });
  const all = async () => (await user.list('visits')).reverse();
  const drain = async (job) => void ((await job()) && (await drain(job)));
  return {
    ...user,
    site,
    all,
    /** Of each visit: the hours spent, those estimated, and its count of gaps. */
    times: async () => (await all()).map(({ spent, estimated, gaps }) => [hours(spent), hours(estimated), gaps.length]),
    kinds: async () => (await all()).map(({ number, unannounced }) => number ?? unannounced),
    async mend() {
      await drain(() => findDroppedVisits(user.platform, user.now()));
      await drain(() => measureVisits(user.platform));
    },
  };
}

/** A check-in of 20 minutes, a coffee, and 45 minutes back. */
async function returned() {
  const user = await atSite();
  await user.stay(0, 20);
  await user.leave();
  await user.stay(0, 46);
  return user;
}

/** Two hours on either side of a silence. */
async function silentFor(ms) {
  const user = await atSite();
  await user.stay(0, 121);
  await user.wait(ms / MINUTE);
  await user.stay(0, 120);
  await user.leave();
  return user;
}

describe('an unannounced visit', () => {
  test('keeps its time and near miss, and is neither sent nor counted in a message, even when corrected', async () => {
    const user = await returned();
    await user.leave();
    const [first, second] = await user.all();
    await user.call('PATCH', `checkins/${second.id}`, { note: 'Back', arrivedAt: at(27) });
    expect(await user.kinds()).toEqual([1, 'cooldown']);
    expect(hours(second.spent)).toBe(0.75);
    expect(await user.planned()).toEqual(['arrival', 'departure']);
    expect(await user.list('near-misses')).toMatchObject([{ reason: 'cooldown' }]);
    await user.stay(0, 10);
    expect(await user.kinds()).toEqual([1, 'cooldown', 2]);
    const { store } = user.platform;
    const latest = await store.get(visits, user.id, (await user.all())[2].id);
    expect([first.number, await countVisitsSoFar(store, user.id, latest)]).toEqual([1, 2]);
  });

  test('comes from late fixes', async () => {
    const user = await atSite();
    await user.stay(0, 20);
    await user.leave();
    await user.wait(60);
    await user.stay(9000, 3);
    await user.feed(Array.from({ length: 20 }, (_, n) => user.fix(START + (40 + n) * MINUTE, 0, 0)));
    await user.wait(1);
    expect(await user.kinds()).toEqual([1, 'cooldown']);
  });

  test.each([
    ['at the place', ({ site }) => ({ placeId: site.id }), 'Site'],
    ['at a venue there', ({ cafe }) => ({ venue: { id: cafe.id }, ...east(0) }), 'Corner Café'],
  ])('becomes a check-in by hand %s, which ends on leaving', async (_, body, name) => {
    const user = await returned();
    await user.call('POST', 'checkins', body(user));
    expect(await user.status('POST', 'checkins', body(user))).toBe(409);
    await user.leave();
    expect((await user.visits()).slice(1)).toEqual([[2, name, 28, 73]]);
    expect(await user.planned()).toEqual(['arrival', 'arrival', 'departure', 'departure']);
  });

  test.each([
    ['at the place', ({ site }) => ({ placeId: site.id })],
    ['at a venue there', ({ cafe }) => ({ venue: { id: cafe.id }, ...east(0) })],
  ])('lends a check-in by hand %s no arrival from a pause, or from before a gap', async (_, body) => {
    const paused = await atSite({ hours: NEVER });
    await paused.call('PUT', 'pause', { record: true });
    await paused.stay(0, 30);
    await paused.call('DELETE', 'pause');
    await paused.stay(0, 30);
    expect(await paused.call('POST', 'checkins', body(paused))).toMatchObject({ number: 1, arrivedAt: at(60) });
    expect(await paused.status('POST', 'checkins', body(paused))).toBe(409);
    await paused.stay(0, 10);
    await paused.leave();
    await paused.wait(60);
    expect(await paused.planned()).toEqual(['arrival', 'departure']);
    expect((await paused.visits())[1][2]).toBe(60);

    const silent = await returned();
    await silent.wait(10 * 1440);
    expect(await silent.call('POST', 'checkins', body(silent))).toMatchObject({ arrivedAt: isoTime(silent.now()) });
  });

  test('that is still open leaves a check-in by hand the end that it was given', async () => {
    const user = await returned();
    const times = { arrivedAt: at(40), leftAt: at(60) };
    expect(await user.call('POST', 'checkins', { placeId: user.site.id, ...times })).toMatchObject(times);
  });

  test('outside the hours asks nothing, and is kept as stays are', async () => {
    const user = await atSite({ hours: NEVER, mode: 'ask' });
    await user.stay(0, 20);
    await user.leave();
    expect(await user.all()).toMatchObject([{ unannounced: 'hours', expiresAt: expect.any(String) }]);
    expect([await user.list('questions'), await user.planned()]).toEqual([[], []]);
    await user.call('PATCH', 'journal/settings', { keep: true });
    expect(await user.all()).toMatchObject([{ expiresAt: null }]);
    await user.call('PATCH', 'journal/settings', { keep: false });
    await user.platform.database.removeExpired(visits, START + 4000 * DAY);
    expect(await user.all()).toEqual([]);
  });
});

describe('a silence', () => {
  test('of a long weekend is time spent, and estimated', async () => {
    expect(await (await silentFor(110 * HOUR)).times()).toEqual([[114, 110, 0]]);
  });

  test('of two weeks is a gap, which the user can fill and unfill', async () => {
    const user = await silentFor(15 * DAY);
    const [{ id, gaps, duration }] = await user.all();
    expect([await user.times(), hours(duration)]).toEqual([[[4, 0, 1]], 364]);
    expect((await user.list('timeline?day=2026-03-10')).map(({ kind }) => kind)).toEqual(['visit', 'gap']);
    await user.call('PATCH', `checkins/${id}/gaps`, { from: gaps[0].from, filled: true });
    expect(await user.times()).toEqual([[364, 360, 1]]);
    await user.call('PATCH', `checkins/${id}/gaps`, { from: gaps[0].from, filled: false });
    expect(await user.times()).toEqual([[4, 0, 1]]);
    expect(await user.status('PATCH', `checkins/${id}/gaps`, { from: at(5), filled: true })).toBe(409);
    expect(await user.planned()).toEqual(['arrival', 'departure']);
  });

  test('that the user fills keeps an imported visit from being undone', async () => {
    const user = await silentFor(15 * DAY);
    const [{ id, gaps }] = await user.all();
    await user.platform.store.update(visits, user.id, id, (visit) => ({ ...visit, importId: 'file' }));
    await user.call('PATCH', `checkins/${id}/gaps`, { from: gaps[0].from, filled: true });
    expect(await user.platform.store.count(visits, user.id, { importId: 'file' })).toBe(0);
  });

  test('that is still going on counts for days, and then not at all, until a backlog fills it', async () => {
    const user = await atSite();
    await user.stay(0, 121);
    expect((await storedTrack(user.platform.store, user.id)).timer).toBeUndefined();
    await user.wait(599);
    expect(await user.times()).toEqual([[12, 10, 0]]);
    await user.wait(20 * 1440);
    expect(await user.times()).toEqual([[2, 0, 1]]);
    expect((await user.call('GET', 'now')).visit.inGap).toBe(true);
    await user.feed([user.fix(START + 150 * MINUTE, 0, 0)]);
    expect(upkeepDueAt(await storedTrack(user.platform.store, user.id))).toBeLessThan(user.now() + MINUTE);
    await user.wait(1);
    expect(await user.times()).toEqual([[2.5, 0, 1]]);
  });

  test.each([
    ['there shorten it', 0, [14, 7, 0]],
    ['elsewhere make a gap of the rest', 5000, [7, 3, 1]],
  ])('meets late fixes: those %s', async (_, metres, times) => {
    const user = await silentFor(10 * HOUR);
    await user.feed(Array.from({ length: 19 }, (_, n) => user.fix(START + (300 + 10 * n) * MINUTE, metres, 0)));
    await user.wait(1);
    expect((await user.times())[0]).toEqual(times);
  });

  test('off the record is a gap, however short', async () => {
    const user = await atSite();
    await user.stay(0, 120);
    await user.call('PUT', 'pause', { record: false });
    await user.wait(30);
    expect(await user.times()).toEqual([[2, 0, 1]]);
    await user.call('DELETE', 'pause');
    await user.stay(0, 61);
    await user.leave();
    await user.call('POST', 'history/erase', { from: at(30), to: at(60) });
    expect(await user.times()).toEqual([[2.5, 0, 2]]);
  });

  test('at a venue is estimated', async () => {
    const user = await atSite(east(50_000));
    await user.stay(0, 31);
    await user.confirm({ id: user.cafe.id });
    await user.wait(599);
    expect(await user.times()).toEqual([[10.5, 10, 0]]);
    await user.stay(0, 31);
    await user.leave();
    await user.mend();
    expect(await user.times()).toEqual([[11, 10, 0]]);
  });
});

describe('mending', () => {
  /** Leaves the user's visits as 0.1.0 stored them. */
  async function asReleased({ id, platform: { store } }) {
    for (const visit of await store.all(visits, id)) {
      const old = visit.unannounced ? null : { ...visit, silences: undefined, silencesKnown: undefined };
      await store.update(visits, id, visit.id, () => old);
    }
    await store.put(visitSearches, id, id, { from: 0, dueAt: 0 });
  }

  test('finds gaps and dropped returns, once, and sends nothing', async () => {
    // Within the history that is kept by default.
    const user = await silentFor(10 * DAY);
    for (const minutes of [20, 46]) {
      await user.stay(0, minutes);
      await user.leave();
    }
    const [times, planned] = [await user.times(), await user.planned()];
    await asReleased(user);
    await user.platform.store.removeWhere(nearMisses, user.id);
    expect(await user.times()).toEqual([[244, 0, 0], times[1]]);
    await user.mend();
    expect([await user.kinds(), await user.times(), await user.planned()]).toEqual([
      [1, 2, 'cooldown'],
      times,
      planned,
    ]);

    await user.call('DELETE', `checkins/${(await user.all())[2].id}`);
    await asReleased(user);
    await user.mend();
    expect(await user.kinds()).toEqual([1, 2]);
    expect(await user.platform.store.all(visitSearches, user.id)).toEqual([]);
  });

  test('does not bring back a deleted check-in once its place is wider and its cooldown longer', async () => {
    const user = await atSite({ cooldown: 0 });
    await user.stay(0, 20);
    await user.leave();
    await user.stay(150, 3);
    await user.stay(0, 40);
    await user.leave();
    const { id } = (await user.all())[1];
    await user.call('DELETE', `checkins/${id}`);
    await user.platform.store.put(deletedVisits, user.id, id, { id });
    await user.call('PATCH', `places/${user.site.id}`, { radius: 200, cooldown: 7200 });
    await asReleased(user);
    await user.mend();
    expect(await user.kinds()).toEqual([1]);
  });

  test('leaves a return that is still going on for the phone to end', async () => {
    const user = await returned();
    await asReleased(user);
    await user.mend();
    await user.stay(0, 10);
    await user.leave();
    expect((await user.visits())[1]).toEqual([null, 'Site', 28, 83]);
  });
});
