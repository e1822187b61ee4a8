import { DAY, HOUR, isoTime, MINUTE, SECOND } from '@sojourn/core/time';
import { deliveries, markRestored, publishGroupEvents } from '@sojourn/delivery';
import { expectations, groupEvents } from '@sojourn/groups';
import { settleExpectations } from '@sojourn/households';
import { EVERYONE } from '@sojourn/store';
import { CollectorUptime } from '@sojourn/tracking';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { east } from '../support/phone.ts';
import { START, useGroupWorld } from './world.ts';

const world = useGroupWorld();
const NINE = START + HOUR;
const WORKDAYS = { by: '09:00', days: ['mon', 'tue', 'wed', 'thu', 'fri'] };
const AWAY = 20_000;

afterEach(() => world.platform.store.removeWhere(expectations, EVERYONE));

const setClock = (minutesPastNine) => {
  world.now = NINE + minutesPastNine * MINUTE;
};

/** One round of maintenance, with a collector that has been up since `upSince`. */
function sweep(upSince = 0) {
  const uptime = new CollectorUptime(MINUTE, [{ upSince, seenAt: world.now }]);
  return settleExpectations(world.platform, Object.assign(uptime, { refresh: async () => {} }));
}

function sweepAt(minutesPastNine, upSince) {
  setClock(minutesPastNine);
  return sweep(upSince);
}

async function expecting(options) {
  const family = await world.family(options);
  const { parent, child, group, groupId, school } = family;
  const draft = { userId: child.id, placeId: school.id, ...WORKDAYS };
  const { id } = await parent.call('POST', `${group}/expectations`, draft);
  const alarms = async () =>
    (await world.platform.store.all(groupEvents, groupId))
      .filter(({ news }) => news.type === 'missed')
      .map(({ news, reportedAt }) => ({ ...news, reportedAt }))
      .sort((a, b) => a.by - b.by);
  const missed = async () => (await alarms()).map(({ by }) => by);
  return { ...family, draft, id, path: `${group}/expectations/${id}`, alarms, missed };
}

describe('the alarm', () => {
  test('comes once, however many copies of maintenance run, and again the next day', async () => {
    const { missed } = await expecting();
    await sweepAt(-0.1);
    expect(await missed()).toEqual([]);
    setClock(0.5);
    await Promise.all([sweep(), sweep(), sweep()]);
    await sweepAt(60);
    expect(await missed()).toEqual([NINE]);
    await sweepAt(24 * 60 + 0.5);
    expect(await missed()).toEqual([NINE, NINE + DAY]);
  });

  // A stay is its minutes past nine and its length. They drive off after it, unless the phone falls silent.
  test.each([
    ['in time', [-30, 10], 'silent', 0],
    ['in time, and gone again', [-50, 10], 'gone', 0],
    ['early, and gone again', [-180, 10], 'gone', 1],
    ['there since the night before', [-11 * 60, 10], 'silent', 0],
    ['there overnight, and gone in the morning', [-11 * 60, 10 * 60], 'gone', 1],
    ['last seen there yesterday afternoon', [-18 * 60, 10], 'silent', 1],
  ])('for someone %s', async (_, [from, minutes], then, count) => {
    setClock(-20 * 60);
    const { child, missed } = await expecting();
    setClock(from);
    await child.report(0, minutes);
    if (then === 'gone') await child.driveOff();
    await sweepAt(0.5);
    expect(await missed()).toHaveLength(count);
  });

  test.each([
    ['stays', (child) => child.report(0, 6), []],
    ['was only passing', (child) => child.report(1000, 2, 10), [NINE]],
  ])('waits for a counting dwell, of someone who %s', async (_, goOn, owed) => {
    const { child, missed } = await expecting();
    setClock(-1);
    await child.report(0, 2);
    await sweep();
    expect(await missed()).toEqual([]);
    await goOn(child);
    await sweep();
    expect(await missed()).toEqual(owed);
  });

  test('does not wait for ever for a phone that died while driving through', async () => {
    const { child, missed } = await expecting();
    setClock(-1);
    await child.report(-900, 2, 15);
    await sweep();
    expect(await missed()).toEqual([]);
    await sweepAt(26);
    expect(await missed()).toEqual([NINE]);
  });

  test('does not give away a visit outside the place’s hours', async () => {
    const { child, missed } = await expecting({ place: { hours: [{ days: ['wed'], from: '12:00', to: '14:00' }] } });
    await child.report(0, 61);
    await sweep();
    expect(await missed()).toEqual([NINE]);
  });

  test('does not give away a visit that a private place keeps from the group', async () => {
    const { parent, child, group, groupId, missed } = await expecting({ place: { radius: 200 } });
    await child.call('POST', 'places', { name: 'Private', ...east(0), radius: 60, mode: 'private' });
    await child.report(170, 61);
    await publishGroupEvents(world.platform, groupId);
    await sweep();
    expect([await parent.list(`${group}/checkins`), await missed()]).toEqual([[], [NINE]]);
  });

  test('passes over the deadlines that a restored backup knows nothing of', async () => {
    const { missed } = await expecting();
    await markRestored(world.platform.store, NINE + DAY + HOUR);
    onTestFinished(() => markRestored(world.platform.store, 0));
    for (const minutes of [25 * 60, 25 * 60 + 1, 48 * 60 + 0.5]) await sweepAt(minutes);
    expect(await missed()).toEqual([NINE + 2 * DAY]);
  });

  test('runs only while the place is shared, and not for a deadline from before that', async () => {
    const { child, group, school, missed } = await expecting({ sharing: false });
    expect(await child.list('expectations')).toMatchObject([{ running: false }]);
    await sweepAt(0.5);
    setClock(24 * 60 + 0.1);
    await child.call('PUT', `${group}/sharing`, { places: [school.id] });
    await sweepAt(24 * 60 + 0.5);
    await sweepAt(48 * 60 + 0.5);
    expect(await missed()).toEqual([NINE + 2 * DAY]);
  });

  test.each([
    ['a pause', (child) => child.call('PUT', 'pause', {})],
    ['a pause that records', (child) => child.call('PUT', 'pause', { record: true })],
    ['a private place', (child) => child.call('POST', 'places', { name: 'Mine', ...east(0), mode: 'private' })],
  ])('is the same for %s as for a silent phone', async (_, hide) => {
    const families = [await expecting(), await expecting(), await expecting()];
    const [silent, ...hidden] = families;
    for (const { child, group, school } of families) {
      await child.call('PUT', `${group}/sharing`, { places: [school.id], sharesSilence: true });
    }
    for (const { child } of hidden) await hide(child);
    // One has been there a while, and one has just come, with a fix out of order.
    await hidden[0].child.report(0, 59);
    await hidden[1].child.report(0, 1);
    await hidden[1].child.feed([hidden[1].child.fix(NINE - 3 * MINUTE, 0)]);
    await sweepAt(0.2);
    const seen = async ({ alarms }) =>
      (await alarms()).map(({ isPhoneSilent, reportedAt }) => [isPhoneSilent, reportedAt]);
    expect(await seen(silent)).toEqual([[true, world.now]]);
    for (const family of hidden) expect(await seen(family)).toEqual(await seen(silent));
  });

  test('tells of silence only by agreement, and not of a phone that was heard lately', async () => {
    const [unwilling, heard, homeAgain] = [await expecting(), await expecting(), await expecting()];
    for (const { child, group, school } of [heard, homeAgain]) {
      await child.call('PUT', `${group}/sharing`, { places: [school.id], sharesSilence: true });
      setClock(-20);
      await child.report(AWAY, 2);
    }
    await homeAgain.child.call('POST', 'places', { name: 'Home', ...east(AWAY + 1000), mode: 'private' });
    await homeAgain.child.report(AWAY + 1000, 15);
    await sweepAt(0.5);
    for (const { alarms } of [unwilling, heard, homeAgain])
      expect(await alarms()).toMatchObject([{ isPhoneSilent: false }]);
  });
});

describe('Sojourn’s own delay', () => {
  test('gives phones time after downtime, and then tells the real deadline of whoever has not come', async () => {
    const [punctual, absent] = [await expecting(), await expecting()];
    const upSince = NINE + 3 * HOUR;
    await sweepAt(180.5, upSince);
    expect(await absent.missed()).toEqual([]);
    await punctual.child.feed(Array.from({ length: 10 }, (_, i) => punctual.child.fix(NINE - (20 - i) * MINUTE, 0)));
    await sweepAt(181.1, upSince);
    expect([await punctual.missed(), await absent.missed()]).toEqual([[], [NINE]]);
  });

  test('waits for fixes that were queued by then, and for no later ones', async () => {
    const { missed } = await expecting();
    const backlog = vi.spyOn(world.platform.queue, 'backlog');
    onTestFinished(() => backlog.mockRestore());
    backlog.mockResolvedValue({ messages: 9, oldestPublishedAt: NINE - SECOND });
    await sweepAt(10);
    expect(await missed()).toEqual([]);
    backlog.mockResolvedValue({ messages: 9, oldestPublishedAt: NINE + MINUTE });
    await sweep();
    expect(await missed()).toEqual([NINE]);
  });

  test('waits for the rerun of late fixes', async () => {
    const { child, missed } = await expecting();
    await child.report(AWAY, 1);
    setClock(0);
    await child.feed([child.fix(NINE, AWAY)]);
    await child.feed(Array.from({ length: 10 }, (_, i) => child.fix(NINE - (35 - i) * MINUTE, 0)));
    await sweepAt(0.25);
    setClock(1);
    await child.feed([{ kind: 'wake', at: world.now }]);
    await sweep();
    expect(await missed()).toEqual([]);
    expect(await world.platform.store.all(expectations, child.id)).toMatchObject([{ deadline: NINE + DAY }]);
  });
});

describe('members', () => {
  test('the person expected is told, and whoever set it follows them', async () => {
    const { parent, child, group, school } = await expecting();
    expect((await child.list('notices')).map(({ text }) => text)).toContainEqual(
      expect.stringContaining('Parent expects you at School by 09:00 on Mon, Tue, Wed, Thu, Fri.'),
    );
    expect(await child.list('expectations')).toMatchObject([
      { placeName: 'School', group: { name: 'Family' }, nextAt: isoTime(NINE), running: true, mayManage: false },
    ]);
    expect((await parent.call('GET', `${group}/following`)).follows).toMatchObject([{ placeId: school.id }]);
    expect(JSON.parse((await child.request('GET', 'me/export')).body).expectations).toMatchObject([WORKDAYS]);
  });

  test('the person expected can skip today and add days off, and nothing more', async () => {
    const { parent, child, group, id, path, missed } = await expecting();
    const change = { skipToday: true, daysOff: [{ from: '2026-03-05' }] };
    expect(await child.call('PATCH', `expectations/${id}`, change)).toMatchObject({ nextAt: isoTime(NINE + 2 * DAY) });
    const sibling = await world.join(parent, group, await world.person('Sibling'));
    expect([
      await child.status('PATCH', path, { by: '11:00' }),
      await child.status('DELETE', `expectations/${id}`),
      await sibling.status('PATCH', path, { skipToday: false }),
      await sibling.status('DELETE', path),
    ]).toEqual([403, 403, 403, 403]);
    for (const day of [0, 1, 2]) await sweepAt(day * 24 * 60 + 0.5);
    expect(await missed()).toEqual([NINE + 2 * DAY]);
  });

  test('an edit neither loses an alarm that is due nor repeats one', async () => {
    const { parent, path, missed } = await expecting();
    setClock(0.1);
    await parent.call('PATCH', path, { daysOff: [{ from: '2026-04-01' }] });
    await sweepAt(0.5);
    for (const skipToday of [true, false]) await parent.call('PATCH', path, { skipToday });
    await sweepAt(2);
    expect(await missed()).toEqual([NINE]);
  });

  test.each([
    ['member', ({ group, child }) => `${group}/members/${child.id}`],
    ['place', ({ group, school }) => `${group}/places/${school.id}`],
    ['group', ({ group }) => group],
  ])('it goes with its %s', async (_, pathOf) => {
    const family = await expecting();
    await family.parent.call('DELETE', pathOf(family));
    expect(await family.child.list('expectations')).toEqual([]);
  });

  test('twins, strangers, bad times and a twenty-first are refused', async () => {
    const { parent, group, draft } = await expecting();
    const add = (change) => parent.status('POST', `${group}/expectations`, { ...draft, ...change });
    expect([
      await add({ days: ['fri', 'sat'] }),
      await add({ userId: (await world.person('Stranger')).id }),
      await add({ by: '24:00' }),
      await add({ days: [] }),
      await add({ daysOff: [{ from: '2026-02-30' }] }),
      await add({ daysOff: [{ from: '2026-03-05', to: '2026-03-04' }] }),
    ]).toEqual([409, 404, 400, 400, 400, 400]);
    for (let minute = 10; minute < 29; minute++) expect(await add({ by: `10:${minute}` })).toBe(201);
    expect(await add({ by: '11:00' })).toBe(409);
  });
});

describe('one’s own', () => {
  async function expectingSelf() {
    const user = await world.person('Alone');
    const work = await user.call('POST', 'places', { name: 'Work', ...east(0), timeZone: 'UTC' });
    await user.call('POST', 'destinations', { kind: 'webhook', url: 'http://127.0.0.1/unused', sendsNotices: true });
    await user.call('POST', 'expectations', { placeId: work.id, ...WORKDAYS });
    const told = async () =>
      (await world.platform.store.all(deliveries, user.id))
        .flatMap(({ post }) => (post.event === 'notice' ? [post] : []))
        .sort((a, b) => a.createdAt - b.createdAt)
        .map(({ text }) => text);
    return { user, work, told };
  }

  test('tells the miss and then the arrival, once each, on their channels', async () => {
    const { user, told } = await expectingSelf();
    for (const minutes of [0.5, 5]) await sweepAt(minutes);
    setClock(20);
    await user.report(0, 8);
    for (const minutes of [28, 40]) await sweepAt(minutes);
    expect(await told()).toEqual([
      'You were expected at Work by 09:00 on Wednesday 4 March, and no arrival has been reported.',
      'You reached Work at 09:20 (expected by 09:00 on Wednesday 4 March).',
    ]);
  });

  test('says nothing of an arrival in time', async () => {
    const { user, told } = await expectingSelf();
    await user.report(0, 10);
    await sweepAt(0.5);
    expect(await told()).toEqual([]);
  });

  test('follows its place’s zone, rests while that is private, and goes with it', async () => {
    const { user, work, told } = await expectingSelf();
    await user.call('PATCH', `places/${work.id}`, { timeZone: 'Atlantic/Azores' });
    await sweepAt(0.5);
    expect(await user.list('expectations')).toMatchObject([{ nextAt: isoTime(NINE + HOUR) }]);
    await user.call('PATCH', `places/${work.id}`, { mode: 'private' });
    await sweepAt(60.5);
    expect(await told()).toEqual([]);
    await user.call('DELETE', `places/${work.id}`);
    expect(await user.list('expectations')).toEqual([]);
  });
});
