import { DAY, HOUR, MINUTE } from '@sojourn/core/time';
import { describe, expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const shared = useSojourn();
const visitAt = (metres, endAt) =>
  outing(
    [
      [30, metres],
      [10, metres + 1000, 10],
    ],
    endAt,
  );
const daysAgo = (days) => Date.now() - days * DAY;
const keptCount = async (user) =>
  (await user.get(`history/fixes?from=${iso(daysAgo(30))}&to=${iso(daysAgo(-1))}&limit=2`)).total;
const names = async (user) => (await user.list('visits')).map(({ place }) => place.name);

/** As a script would send them: thousands in one request. */
async function upload({ phone }, fixes) {
  const authorization = `Basic ${btoa(`${phone.username}:${phone.password}`)}`;
  const locations = fixes.map(({ time, lat, lon }) => ({
    type: 'Feature',
    geometry: { type: 'Point', coordinates: [lon, lat] },
    properties: { timestamp: iso(time), horizontal_accuracy: 10 },
  }));
  const request = { method: 'POST', headers: { authorization }, body: JSON.stringify({ locations }) };
  expect((await fetch(`${shared.sojourn.url}/ingest/overland`, request)).status).toBe(200);
}

// Each waits out the half minute after which a backlog counts as over, so they wait together.
describe.concurrent('a backlog that follows a current fix', { timeout: 120_000 }, () => {
  const awaitVisits = (user, count) =>
    until(`${count} visits`, async () => (await user.list('visits')).length >= count, 100_000);

  test('is kept, and its visit is checked in as late', async () => {
    const user = await shared.person({});
    await user.walk([{ ...east(9000), time: Date.now() }]);
    await user.phone.reportAll(visitAt(0, daysAgo(3)));
    await awaitVisits(user, 1);
    await until('the departure', () => user.delivered('checkin.ended').length === 1);
    expect(await user.list('checkins')).toMatchObject([{ number: 1, late: true, duration: 29 * 60 }]);
    expect(await keptCount(user)).toBe(41);
  });

  test('yields every visit of twelve days, which take several steps', async () => {
    const user = await shared.person({ name: 'Home' }, { name: 'Work', ...east(5000) });
    await user.walk([{ ...east(9000), time: Date.now() }]);
    const day = [
      [900, 0],
      [7, 500, 10],
      [526, 5000],
      [7, 4500, -10],
    ];
    const fixes = outing(Array(12).fill(day).flat(), Date.now() - 30 * HOUR);
    for (let from = 0; from < fixes.length; from += 2000) await upload(user, fixes.slice(from, from + 2000));
    await awaitVisits(user, 24);
    await until('the last departure', async () => (await user.list('visits'))[0].leftAt);
    const found = (await user.list('checkins')).map(({ number, place, duration }) => [
      number,
      place.name,
      duration / 60,
    ]);
    expect(found.reverse()).toEqual(
      Array.from({ length: 24 }, (_, n) => (n % 2 ? [n + 1, 'Work', 525] : [n + 1, 'Home', 899])),
    );
    expect(await keptCount(user)).toBe(fixes.length + 1);
  });

  test('splits the stay that its silence was taken for', async () => {
    const user = await shared.person();
    const minutes = async () => (await user.list('stays')).map(({ duration }) => duration / 60);
    const fixes = outing([
      [31, 0],
      [4, 600, 10],
      [9, 3000],
      [4, 2400, -10],
      [21, 0],
      [8, 600, 10],
    ]);
    await user.walk([...fixes.slice(0, 25), ...fixes.slice(55)]);
    expect(await minutes()).toEqual([68]);
    await upload(user, fixes.slice(25, 55));
    await until('the rerun', async () => (await minutes()).length > 1, 100_000);
    expect(await minutes()).toEqual([20, 8, 30]);
  });

  test('doubles, undoes and brings back nothing when it is sent again', async () => {
    const places = [{}, { name: 'Bakery', ...east(3000) }, { name: 'Gym', ...east(6000) }];
    const user = await shared.person(...places);
    const days = [9, 7, 5].flatMap((days) => visitAt(0, daysAgo(days)));
    await user.walk([...days, ...visitAt(3000, Date.now() - 20 * MINUTE)]);
    const [, moved, deleted] = await user.awaitList('checkins', 4);
    await user.patch(`checkins/${moved.id}`, { placeId: user.places[1].id });
    await user.delete(`checkins/${deleted.id}`);
    await upload(user, [...days, ...visitAt(6000, daysAgo(3))]);
    await awaitVisits(user, 4);
    await until('the new visit', async () => (await names(user)).includes('Gym'));
    expect(await names(user)).toEqual(['Bakery', 'Gym', 'Bakery', 'Cafe']);
    expect((await user.get('now')).lastNumber).toBe(5);
  });
});
