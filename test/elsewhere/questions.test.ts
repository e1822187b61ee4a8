import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { settleStayTasks, stayTasks } from '@sojourn/checkins';
import { MINUTE } from '@sojourn/core/time';
import { deletedVisits, SURE, visits } from '@sojourn/journal';
import { UnavailableError } from '@sojourn/runtime/errors';
import { sortableTime } from '@sojourn/store';
import { retained, stays } from '@sojourn/tracking';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { describeBackends } from '../support/backends.ts';
import { sojourn } from '../support/command.ts';
import { east } from '../support/phone.ts';
import { START, useWorld } from './world.ts';

const answer = (user, { id }, body) => user.call('POST', `questions/${id}/answer`, body);

describeBackends('racing for one stay', (backend) => {
  const person = useWorld(backend.create);

  test('two workers ask once, and answers and taps together give one check-in', async () => {
    const user = await person('ask');
    await user.report(0, 8);
    await Promise.all([1, 2].map(() => settleStayTasks(user.platform, user.now())));
    const [[question, ...others], [stay]] = [await user.list('questions'), await user.list('stays')];
    expect(others).toEqual([]);
    const tap = () => user.call('POST', `stays/${stay.id}/checkin`, { venue: { id: user.cafe.id } });
    const results = await Promise.all([tap(), answer(user, question, { yes: true }), tap()]);
    expect(results.map(({ id, number }) => [id, number])).toEqual(Array(3).fill([question.id, 1]));
    await user.leave();
    expect(await user.visits()).toEqual([[1, 'Corner Café', 0, 7]]);
    expect(await user.planned()).toEqual(['arrival', 'departure']);
    expect(await user.list('stays')).toEqual([]);
  });
});

describe('asking about a stay', () => {
  const person = useWorld();

  test('neither asks nor shows where the stay continues one beside a private place', async () => {
    const user = await person('ask');
    const hidden = { ...east(-40), from: START - 60 * MINUTE, to: START + MINUTE, ...retained(START, 14) };
    await user.platform.store.put(stays, user.id, sortableTime(hidden.from), hidden);
    await user.call('POST', 'places', { name: 'Clinic', mode: 'private', radius: 30, ...east(-160) });
    await user.stay(0, 8);
    const [now, exported] = [await user.call('GET', 'now'), await user.call('GET', 'me/export')];
    expect([now.stay, exported.stays]).toEqual([null, undefined]);
    expect([await user.list('stays'), await user.list('questions')]).toEqual([[], []]);
  });

  async function asked() {
    const user = await person('ask');
    await user.stay(0, 8);
    const [question] = await user.list('questions');
    return { user, question };
  }

  test('offers the next best venue, which a yes can choose, with a note', async () => {
    const { user, question } = await asked();
    expect(question).toMatchObject({ number: null, status: 'asking', place: { name: 'Corner Café', kind: 'venue' } });
    expect(question.venues.map(({ name }) => name)).toEqual(['Corner Café', 'Bakery']);
    await user.leave();
    const visit = await answer(user, question, { yes: true, venue: { id: question.venues[1].id }, note: ' Rye ' });
    expect(visit).toMatchObject({ number: 1, note: 'Rye', late: true, automatic: false, venues: [] });
    expect(await user.visits()).toEqual([[1, 'Bakery', 0, 7]]);
    expect(await user.list('stays')).toEqual([]);
    await expect(answer(user, question, { yes: true, venue: { id: user.cafe.id } })).rejects.toThrow(/^409.*Bakery/);
  });

  test.each([
    ['on its stay', (user) => user.confirm({ id: user.cafe.id })],
    ['on "Check in here"', (user) => user.call('POST', 'checkins', { venue: { id: user.cafe.id }, ...east(0) })],
  ])('a tap %s during a pause sends nothing', async (_, tap) => {
    const { user, question } = await asked();
    await user.call('PUT', 'pause', { record: true });
    expect(await tap(user)).toMatchObject({ id: question.id, number: 1, logOnly: true });
    expect(await user.planned()).toEqual([]);
  });

  test.each([
    ['a no', ({ user, question }) => answer(user, question, { yes: false })],
    ['deleting it', ({ user, question }) => user.call('DELETE', `checkins/${question.id}`)],
    ['its expiry', ({ user }) => user.leave().then(() => user.wait(6 * 60))],
  ])('%s leaves the stay, and of the question only its id', async (_, close) => {
    const { user, question } = await asked();
    await close({ user, question });
    await user.leave();
    expect(await user.platform.store.all(visits, user.id)).toEqual([]);
    expect(await user.platform.store.all(deletedVisits, user.id)).toEqual([{ id: question.id }]);
    await expect(answer(user, question, { yes: true })).rejects.toThrow(/^409/);
    expect(await user.confirm({ id: user.cafe.id })).toMatchObject({ number: 1 });
  });

  test.each([
    [
      'a private place beside it',
      (user) => user.call('POST', 'places', { name: 'Clinic', mode: 'private', ...east(150) }),
    ],
    ['a place over it', (user) => user.call('POST', 'places', { name: 'Mine', ...east(0) })],
    ['deleting the stay', async (user) => user.call('DELETE', `stays/${(await user.list('stays'))[0].id}`)],
    ['naming the stay', (user) => user.call('POST', `venues/${user.cafe.id}/stays`)],
  ])('%s closes the question', async (_, change) => {
    const { user, question } = await asked();
    await user.leave();
    await change(user);
    expect(await user.list('questions')).toEqual([]);
    await expect(answer(user, question, { yes: true })).rejects.toThrow(/^409/);
  });

  test.each([
    ['the user only records', 'record', (user) => user.stay(0, 8)],
    ['no venue is near', 'ask', (user) => user.stay(5000, 8)],
    ['a pause runs', 'ask', (user) => user.call('PUT', 'pause', { record: true }).then(() => user.stay(0, 8))],
    [
      'it is long over',
      'ask',
      (user) =>
        user
          .report(0, 8)
          .then(() => user.report(1000, 30, 10))
          .then(user.maintain),
    ],
  ])('nothing is asked where %s', async (_, mode, live) => {
    const user = await person(mode);
    await live(user);
    expect(await user.list('stays')).toHaveLength(1);
    expect(await user.visits()).toEqual([]);
    expect(await user.platform.store.all(stayTasks, user.id)).toEqual([]);
  });

  test('a phone that falls silent on arrival is asked about too', async () => {
    const user = await person('ask');
    await user.stay(0, 3);
    expect(await user.list('questions')).toEqual([]);
    await user.wait(8);
    expect(await user.list('questions')).toHaveLength(1);
  });

  test('a backlog asks only about the stay that it ends in', async () => {
    const user = await person('ask');
    await user.wait(120);
    const legs = [
      ...Array(20).fill([0, 0]),
      ...Array.from({ length: 70 }, (_, i) => [600 + 600 * Math.min(i, 69 - i), 10]),
      ...Array(30).fill([10, 0]),
    ];
    await user.feed(legs.map((leg, minute) => user.fix(START + minute * MINUTE, ...leg)));
    await user.wait(1);
    expect(await user.visits()).toEqual([[null, 'Corner Café', 90, null]]);
  });

  test('a worker that fails loses nothing', async () => {
    const user = await person('ask');
    await user.report(0, 8);
    const failing = vi.spyOn(user.platform.store, 'transaction').mockRejectedValue(new UnavailableError('Down.'));
    await expect(settleStayTasks(user.platform, user.now())).rejects.toThrow('Down.');
    failing.mockRestore();
    await user.wait(1);
    expect(await user.list('questions')).toHaveLength(1);
  });

  test.each([true, false])('coming back within the hour brings no second question (yes: %s)', async (yes) => {
    const { user, question } = await asked();
    await answer(user, question, { yes });
    await user.leave();
    await user.stay(0, 8);
    expect((await user.call('GET', 'now')).stay).not.toBeNull();
    expect(await user.list('questions')).toEqual([]);
  });

  test('three questions without a yes end the asking at that spot, until a check-in there', async () => {
    const user = await person('ask');
    const counts = [];
    for (let day = 0; day < 5; day++) {
      await user.stay(0, 8);
      counts.push((await user.list('questions')).length);
      if (day === 3) await user.confirm({ id: user.cafe.id });
      await user.leave();
      await user.wait(24 * 60 - 16);
    }
    expect(counts).toEqual([1, 1, 1, 0, 1]);
  });

  test('when sure, it still asks at a venue that is new to the user', async () => {
    const user = await person('sure');
    const folder = mkdtempSync(join(tmpdir(), 'sojourn-test-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const { lat, lon } = east(50_000);
    writeFileSync(join(folder, 'venues.csv'), `name,lat,lon,category\nVillage shop,${lat},${lon},Shop\n`);
    const loading = await sojourn(['venues', 'import', join(folder, 'venues.csv')], user.platform.config.env);
    expect(loading.code).toBe(0);
    await user.report(50_000, 20);
    await user.report(51_000, 8, 10).then(user.maintain);
    const [visit] = await user.list('visits');
    expect(visit).toMatchObject({ status: 'asking', number: null, place: { name: 'Village shop' } });
    expect(visit.venues[0].probability).toBeGreaterThan(SURE);
  });

  test('when sure, it asks while in doubt, and then checks in by itself, to which a yes can follow', async () => {
    const user = await person('sure');
    let visit = null;
    for (let week = 0; week < 12 && !visit?.automatic; week++) {
      await user.leave();
      await user.wait(7 * 24 * 60 - 16);
      await user.stay(0, 8);
      [visit] = await user.list('visits');
      if (week === 0) expect(visit.status).toBe('asking');
      if (visit.status === 'asking') await answer(user, visit, { yes: true });
    }
    expect(visit).toMatchObject({ automatic: true, place: { id: user.cafe.id }, leftAt: null, late: false });
    expect(visit.deliveries).toHaveLength(1);
    expect(await user.platform.store.get(visits, user.id, visit.id)).not.toHaveProperty('confirmedAt');
    expect(await answer(user, visit, { yes: true })).toMatchObject({ automatic: false, number: visit.number });
    expect(await user.planned()).not.toContain('correction');
    await answer(user, visit, { yes: true, note: 'Rye' });
    expect(await user.planned()).toContain('correction');
  });
});
