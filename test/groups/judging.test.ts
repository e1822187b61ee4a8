import { getUser } from '@sojourn/accounts';
import { applyInputs } from '@sojourn/checkins';
import { DAY, MINUTE } from '@sojourn/core/time';
import { checkInsDuring, groupEvents } from '@sojourn/groups';
import { replayLog } from '@sojourn/operations';
import { loadRules } from '@sojourn/places';
import { inTransaction } from '@sojourn/platform';
import { CollectorUptime, storedTrack, trackForUpdate, tracks } from '@sojourn/tracking';
import { describe, expect, it } from 'vitest';
import { east } from '../support/phone.ts';
import { START, useGroupWorld } from './world.ts';

const world = useGroupWorld();
const minuteOf = (time) => (time === null ? null : Math.round((new Date(time) - START) / MINUTE));
const iso = (minute) => new Date(START + minute * MINUTE).toISOString();

async function family(options) {
  const made = await world.family(options);
  const { child, groupId, group, school } = made;
  const { store } = world.platform;
  const fixesAt = (metres, from, to) =>
    Array.from({ length: to - from + 1 }, (_, n) => child.fix(START + (from + n) * MINUTE, metres));
  return {
    ...made,
    fixesAt,
    share: (places = [school.id]) => child.call('PUT', `${group}/sharing`, { places }),
    addPlace: (fields) => child.call('POST', 'places', { name: 'Mine', ...east(0), radius: 60, ...fields }),
    track: () => storedTrack(store, child.id),
    async wait(minutes) {
      world.now += minutes * MINUTE;
      await child.feed([{ kind: 'wake', at: world.now }]);
    },
    /** Each event as its type and the minute that it tells of, in order of that. */
    told: async () =>
      (await store.all(groupEvents, groupId))
        .map(({ news: { type, checkIn } }) => [type, minuteOf(checkIn.leftAt ?? checkIn.arrivedAt)])
        .sort((a, b) => a[1] - b[1])
        .map((event) => event.join(' ')),
    listed: () => store.transaction((one) => checkInsDuring(one, groupId, child.id, { from: 0, to: START + 9 * DAY })),
    own: async () =>
      (await child.list('visits')).map(({ place, arrivedAt, leftAt }) => [
        place.name,
        minuteOf(arrivedAt),
        minuteOf(leftAt),
      ]),
  };
}

const DAY_AT_SCHOOL = ['arrival 0', 'departure 19'];

describe('what a group is told', () => {
  it('is an arrival and a departure, and the member’s replay matches', async () => {
    const { child, told, own } = await family();
    for (let minute = 0; minute < 20; minute++) await child.report(0, 1);
    await child.driveOff();
    expect([await told(), await own()]).toEqual([DAY_AT_SCHOOL, [['School', 0, 19]]]);
    const kinds = new Set();
    for await (const { kind } of replayLog(world.platform, { userId: child.id })) kinds.add(kind);
    expect([...kinds]).toEqual(['step']);
  });

  it.each([
    ['an own place there', ({ addPlace }) => addPlace({ dwell: 3600 })],
    ['keeping no history', ({ child }) => child.call('PUT', 'history/settings', { days: 0 })],
    ['asking first', ({ child, school }) => child.call('PATCH', `places/${school.id}`, { mode: 'ask' })],
    ['a check-in by hand', ({ child, school }) => child.call('POST', 'checkins', { placeId: school.id })],
  ])('is not changed by %s', async (_, prepare) => {
    const one = await family();
    await prepare(one);
    expect(await one.told()).toEqual([]);
    await one.child.report(0, 20);
    await one.child.driveOff();
    expect(await one.told()).toEqual(DAY_AT_SCHOOL);
  });

  it('comes by a timer of its own, which makes the track due', async () => {
    const { child, addPlace, track, wait, told, listed } = await family();
    await addPlace({ ...east(100) });
    await child.report(-30, 1);
    const { timer, groups } = await track();
    const [{ timer: shared }] = Object.values(groups);
    const due = await world.platform.store.due(tracks, { upTo: shared.wakeAt, limit: 100 });
    expect([timer, due.some(({ owner }) => owner === child.id), await told()]).toEqual([undefined, true, []]);
    await wait(20);
    expect(await listed()).toMatchObject([{ arrivedAt: START, weak: true, late: false }]);
  });

  it('takes no silence for a stay while no collector is up', async () => {
    const { child, wait, told } = await family();
    await child.report(0, 1);
    world.now += 20 * MINUTE;
    await inTransaction(world.platform, async (transaction) => {
      const user = await getUser(transaction.store, child.id);
      const [rules, track] = [await loadRules(transaction.store, user), await trackForUpdate(transaction, user.id)];
      const inputs = [[user.id, { kind: 'wake', at: world.now }]];
      await applyInputs({ transaction, user, rules, track, now: world.now }, inputs, {
        uptime: new CollectorUptime(MINUTE),
        writerId: 'test',
      });
    });
    expect(await told()).toEqual([]);
    await wait(0);
    expect(await told()).toEqual(['arrival 0']);
  });

  it('holds a late arrival once, with its real time, however often it is sent', async () => {
    const { child, fixesAt, wait, told, listed } = await family();
    world.now += 3 * DAY;
    await child.report(5000, 3);
    for (let round = 0; round < 2; round++) {
      await child.feed([...fixesAt(0, 0, 19), ...fixesAt(5000, 23, 40)]);
      await wait(1);
      expect(await told()).toEqual(DAY_AT_SCHOOL);
      await child.report(0, 10);
      await child.driveOff();
      await child.call('POST', 'history/erase', { from: iso(1440), to: new Date(world.now).toISOString() });
    }
    expect(await listed()).toMatchObject([{ late: true }]);
  });

  it('holds nothing from before the agreement, or from a past pause, in a late upload', async () => {
    const { child, share, fixesAt, wait, told } = await family({ sharing: false });
    world.now = START + 30 * MINUTE;
    await share();
    world.now = START + 100 * MINUTE;
    await child.call('PUT', 'pause', { until: iso(200), record: true });
    world.now = START + 300 * MINUTE;
    await child.report(5000, 3);
    await child.feed([
      ...fixesAt(0, 0, 50),
      ...fixesAt(5000, 54, 110),
      ...fixesAt(0, 120, 150),
      ...fixesAt(5000, 160, 220),
    ]);
    await wait(1);
    expect(await told()).toEqual(['arrival 30', 'departure 50']);
  });

  it('follows the device that the member carries', async () => {
    const { child, share, told } = await family({ sharing: false });
    await child.report(5000, 3);
    await share();
    await child.feed([child.fix(world.now, 0).with(2, 'tablet')]);
    await child.report(5000, 30);
    expect(await told()).toEqual([]);
  });

  it('has no departure once the agreement is withdrawn, and its state goes', async () => {
    const { child, share, wait, track, told, own } = await family();
    await child.report(0, 10);
    await share([]);
    await wait(0);
    expect((await track()).groups).toBeUndefined();
    await child.report(0, 10);
    await child.driveOff();
    expect([await told(), await own()]).toEqual([['arrival 0'], [['School', 0, 19]]]);
  });
});

describe('the member’s own visit', () => {
  it.each([
    [
      'a lapse and a new agreement',
      'School',
      () => {},
      async ({ parent, child, group, school, share }) => {
        await parent.call('PATCH', `${group}/places/${school.id}`, { radius: 90 });
        await child.report(0, 5);
        await share();
      },
    ],
    ['an agreement', 'Mine', (one) => one.share([]).then(() => one.addPlace()), ({ share }) => share()],
    ['an own place being added', 'School', () => {}, ({ addPlace }) => addPlace()],
    [
      'an own place being deleted',
      'Mine',
      ({ addPlace }) => addPlace(),
      ({ child }, mine) => child.call('DELETE', `places/${mine.id}`),
    ],
  ])('stays one through %s', async (_, name, prepare, change) => {
    const one = await family();
    const prepared = await prepare(one);
    await one.child.report(0, 90);
    await change(one, prepared);
    await one.wait(0);
    await one.child.report(0, 120 - minuteOf(world.now));
    await one.child.driveOff();
    expect(await one.own()).toEqual([[name, 0, 119]]);
  });

  it('stays one where two groups share the ground, and both are told', async () => {
    const { child, told, own } = await family();
    const other = await world.family({ sharing: false, place: { name: 'Academy' } });
    await world.join(other.parent, other.group, child);
    await child.call('PUT', `${other.group}/sharing`, { places: [other.school.id] });
    await child.report(0, 20);
    expect([await told(), (await own()).length]).toEqual([['arrival 0'], 1]);
    expect(await world.platform.store.count(groupEvents, other.groupId)).toBe(1);
  });
});

describe('taking back', () => {
  const remove = ({ child }, { id }) => child.call('DELETE', `checkins/${id}`);
  const move = async ({ child, addPlace }, { id }) =>
    child.call('PATCH', `checkins/${id}`, { placeId: (await addPlace(east(400))).id });

  it.each([
    ['deleting the check-in', false, remove],
    ['deleting the check-in at an own place there', true, remove],
    ['correcting its place', false, move],
    ['erasing its time', false, ({ child }) => child.call('POST', 'history/erase', { from: iso(0), to: iso(15) })],
  ])('by %s takes it from the group for good', async (_, hasOwnPlace, undo) => {
    const one = await family();
    const { child } = one;
    if (hasOwnPlace) await one.addPlace();
    await child.report(0, 20);
    expect(await one.listed()).toHaveLength(1);
    await undo(one, (await child.list('checkins'))[0]);
    await child.driveOff();
    world.now += 3 * DAY;
    await child.feed(one.fixesAt(0, 0, 19));
    await one.wait(1);
    expect(await one.listed()).toEqual([]);
  });

  it('a short stop inside the shared place leaves the day there', async () => {
    const { child, addPlace, listed } = await family({ place: { radius: 400 } });
    await addPlace(east(300));
    for (const [metres, minutes] of [
      [0, 40],
      [300, 10],
      [0, 40],
    ])
      await child.report(metres, minutes);
    await remove({ child }, (await child.list('checkins'))[0]);
    expect(await listed()).toHaveLength(1);
  });

  it.each([
    ['an erasure', ({ child }) => child.call('POST', 'history/erase', { from: iso(-3000), to: iso(0) })],
    ['a shorter history', ({ child }) => child.call('PUT', 'history/settings', { days: 1 })],
    ['a new private place', (one) => one.addPlace({ ...east(5000), mode: 'private' }).then(() => one.wait(0))],
  ])('a position by %s takes it from the group’s state', async (_, hide) => {
    // History expires by a clock that does not follow a jump ahead.
    world.now = START - 2 * DAY;
    const one = await family();
    const holdsPosition = async () => JSON.stringify((await one.track()).groups).includes('"lat"');
    await one.child.report(5000, 20);
    world.now = START;
    expect(await holdsPosition()).toBe(true);
    await hide(one);
    expect(await holdsPosition()).toBe(false);
  });
});
