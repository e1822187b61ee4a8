import { HOUR, MINUTE } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, keptFixes, outing } from '../support/phone.ts';
import { until } from '../support/wait.ts';

const { person } = useSojourn();
const STAY = [[10, 0]];
const STAY_AND_LEAVE = [
  [20, 0],
  [10, 1000, 10],
];

test('a departure closes the check-in, and reaches the webhook as its own event', async () => {
  const user = await person({});
  await user.walk(outing(STAY_AND_LEAVE));
  const departure = await until('the departure', () => user.delivered('checkin.ended')[0]);
  const [checkin] = await user.list('checkins');
  expect(checkin).toMatchObject({ id: departure.id, number: 1, leftAt: departure.leftAt, leftUncertain: false });
  expect(checkin.duration).toBeGreaterThanOrEqual(19 * 60);
});

test('a place in a zone that is newer than Node checks in', async () => {
  const coyhaique = { lat: -45.57, lon: -72.07 };
  const user = await person(coyhaique);
  await user.walk(outing(STAY).map((fix) => ({ ...fix, ...coyhaique })));
  expect(await until('the delivery', () => user.delivered()[0])).toMatchObject({ number: 1 });
});

test('a place that asks takes a number only on a yes, however often that is given', async () => {
  const user = await person({ mode: 'ask' });
  await user.walk(outing(STAY));
  const [question] = await user.awaitList('questions', 1);
  await user.patch(`checkins/${question.id}`, { note: 'Written first' });
  expect(await user.list('checkins')).toEqual([]);
  const answers = await Promise.all(
    Array.from({ length: 6 }, () => user.post(`questions/${question.id}/answer`, { yes: true })),
  );
  expect(answers.map(({ number }) => number)).toEqual(Array(6).fill(1));
  expect(answers[0].note).toBe('Written first');
  await until('the delivery', () => user.delivered().length === 1);
  expect((await user.get('now')).lastNumber).toBe(1);
  expect((await user.request('POST', `questions/${question.id}/answer`, { yes: false })).status).toBe(409);
});

test('a stay at a venue brings a question, whose yes reaches the webhook with its note', async () => {
  const user = await person();
  const [webhook] = await user.list('destinations');
  await user.patch(`destinations/${webhook.id}`, { sendsVenues: true });
  await user.patch('journal/settings', { elsewhere: 'ask' });
  await user.walk(outing(STAY_AND_LEAVE, Date.now() - 24 * HOUR));
  const [stay] = await user.awaitList('stays', 1);
  await user.post(`stays/${stay.id}/checkin`, { venue: { name: 'Kiosk' } });
  await user.walk(outing(STAY));
  const [question] = await user.awaitList('questions', 1);
  await user.post(`questions/${question.id}/answer`, { yes: true, note: 'Again' });
  const second = await until('the delivery', () => user.delivered().find(({ number }) => number === 2));
  expect(second).toMatchObject({ note: 'Again', place: { name: 'Kiosk', kind: 'venue' } });
});

test('a no stands', async () => {
  const user = await person({ mode: 'ask' });
  await user.walk(outing(STAY));
  const [question] = await user.awaitList('questions', 1);
  await user.post(`questions/${question.id}/answer`, { yes: false });
  expect((await user.request('POST', `questions/${question.id}/answer`, { yes: true })).status).toBe(409);
  expect(await user.list('visits')).toMatchObject([{ status: 'declined', number: null, deliveries: [] }]);
});

test('a place in log mode is recorded and not delivered', async () => {
  const user = await person({ mode: 'log' });
  await user.walk(outing(STAY));
  expect(await user.awaitList('checkins', 1)).toMatchObject([{ number: 1, logOnly: true, deliveries: [] }]);
});

test('a private place wins over the cafe below, and leaves nothing', async () => {
  const user = await person({ radius: 30 }, { name: 'Flat', radius: 60, mode: 'private' });
  await user.walk(outing([[30, 0]]));
  expect([await user.list('visits'), await user.list('near-misses'), await keptFixes(user)]).toEqual([[], [], []]);
  expect(await user.get('now')).toMatchObject({ visit: null, dwell: null, devices: [{ position: null }] });
});

test.each([
  [true, [{ logOnly: true, deliveries: [] }], 1],
  [false, [], 0],
])('a fix from a pause (recording: %s) is not delivered when it arrives after it', async (record, checkins, kept) => {
  const user = await person({ dwell: 0 }, { name: 'Gym', dwell: 0, ...east(200) });
  const { since } = await user.put('pause', { record });
  await until('the pause to have a length', () => Date.now() > Date.parse(since) + 20);
  await user.delete('pause');
  await user.phone.report({ ...east(0), time: Date.parse(since) + 10 });
  await user.walk([{ ...east(9000), time: Date.now() + MINUTE }]);
  expect(await user.awaitList('checkins', checkins.length)).toMatchObject(checkins);
  expect(await keptFixes(user)).toHaveLength(kept + 1);
});

test('a check-in by hand is not doubled by a second press, or by the phone', async () => {
  const user = await person({});
  const body = { placeId: user.places[0].id, arrivedAt: iso(Date.now() - 8 * MINUTE) };
  const replies = await Promise.all([1, 2, 3].map(() => user.request('POST', 'checkins', body)));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  await user.walk(outing(STAY));
  expect(await user.list('checkins')).toMatchObject([{ number: 1, origin: 'manual' }]);
});

test('a check-in by hand ends when the phone leaves', async () => {
  const user = await person({});
  const day = outing([
    [20, 0],
    [10, 2000],
  ]);
  const { id } = await user.post('checkins', { placeId: user.places[0].id, arrivedAt: iso(day[2].time) });
  await user.walk(day);
  const [departure] = await until('the departure', () => {
    const delivered = user.delivered('checkin.ended');
    return delivered.length > 0 && delivered;
  });
  expect(departure).toMatchObject({ id, leftAt: iso(day[19].time) });
});

test('corrections and deletions survive the day being sent again, and no number is used twice', async () => {
  const user = await person({ cooldown: 0 }, { name: 'Next door', ...east(250) });
  const day = outing([
    [30, 0],
    [90, 2000],
    [30, 0],
    [10, 2000],
  ]);
  await user.walk(day);
  const [second, first] = await user.awaitList('checkins', 2);
  await until('both deliveries', () => user.delivered().length === 2);
  await user.patch(`checkins/${first.id}`, { placeId: user.places[1].id });
  await user.delete(`checkins/${second.id}`);

  await user.phone.reportAll([...day, ...day]);
  // Out of order, and so found only by the rerun that the repeats also wait for.
  await user.phone.reportAll(outing([[10, 250]], day[0].time - 2 * HOUR));
  const checkins = await until(
    'the rerun',
    async () => {
      const found = await user.list('checkins');
      return found.length > 1 && found;
    },
    90_000,
  );
  expect(checkins).toMatchObject([
    { number: 3, late: true },
    { number: 1, corrected: true, place: { name: 'Next door' } },
  ]);
  await until('the late delivery', () => user.delivered().length === 3);
});

test('check-ins come in pages, and can be searched', async () => {
  const user = await person({ name: 'Café' }, { name: 'Gym', ...east(900) });
  for (let day = 1; day <= 7; day++) {
    await user.post('checkins', { placeId: user.places[day % 2].id, arrivedAt: iso(Date.now() - day * 24 * HOUR) });
  }
  const first = await user.get('checkins?limit=4');
  const second = await user.get(`checkins?limit=4&cursor=${first.next}`);
  expect([...first.items, ...second.items].map(({ number }) => number)).toEqual([7, 6, 5, 4, 3, 2, 1]);
  expect(second.next).toBeNull();
  expect((await user.list('visits?search=CAFE')).map(({ number }) => number)).toEqual([2, 4, 6]);
  expect((await user.request('GET', 'checkins?cursor=nonsense')).body.field).toBe('cursor');
});

test('a renamed place is found under its old name and its new one', async () => {
  const user = await person({ name: 'Café' }, { name: 'Gym', ...east(900) });
  for (const place of user.places)
    await user.post('checkins', { placeId: place.id, arrivedAt: iso(Date.now() - HOUR) });
  await user.patch(`places/${user.places[0].id}`, { name: 'Bäckerei' });
  for (const path of ['visits?search=cafe', 'visits?search=BACK', 'checkins?search=back']) {
    expect(await user.list(path), path).toMatchObject([{ number: 1, place: { name: 'Café' } }]);
  }
  expect(await user.list(`visits?search=back&placeId=${user.places[1].id}`)).toEqual([]);
});

test("a day holds the visits that touch its date in their own places' zones", async () => {
  const user = await person({ timeZone: 'Pacific/Kiritimati' }, { ...east(900), timeZone: 'Pacific/Pago_Pago' });
  const [ahead, behind] = user.places.map(({ id }) => id);
  await user.post('checkins', { placeId: ahead, arrivedAt: '2026-03-04T00:00:00+14:00' });
  await user.post('checkins', { placeId: behind, arrivedAt: '2026-03-04T23:59:00-11:00' });
  await user.post('checkins', {
    placeId: ahead,
    arrivedAt: '2026-03-05T23:00:00+14:00',
    leftAt: '2026-03-06T01:00:00+14:00',
  });
  const on = async (day) => (await user.list(`checkins?day=2026-03-0${day}`)).map(({ number }) => number);
  expect(await Promise.all([3, 4, 5, 6, 7].map(on))).toEqual([[], [2, 1], [3], [3], []]);
  const { features } = JSON.parse(await user.get('visits/export?format=geojson&day=2026-03-04'));
  expect(features.map(({ properties }) => properties.number)).toEqual([1, 2]);
});

test("erasing a place's visits leaves the place, and other places' visits", async () => {
  const user = await person({}, { name: 'Gym', ...east(900) });
  for (let day = 1; day <= 3; day++) {
    await user.post('checkins', { placeId: user.places[day % 2].id, arrivedAt: iso(Date.now() - day * 24 * HOUR) });
  }
  const ids = [user.places[1].id];
  expect(await user.post('places/count-visits', { ids })).toEqual({ visits: 2 });
  expect(await user.post('places/erase-visits', { ids })).toEqual({ visitsDeleted: 2 });
  expect(await user.list('visits')).toMatchObject([{ number: 2 }]);
  expect(await user.post('places/erase-visits', { ids })).toEqual({ visitsDeleted: 0 });
});

test('a trial goes through the processor, and leaves numbers and the present alone', async () => {
  const corner = [
    [0, 0],
    [400, 0],
    [400, 60],
    [60, 60],
    [60, 400],
    [0, 400],
  ].map(([x, y]) => east(x, y));
  const user = await person({ polygon: [corner.map(({ lat, lon }) => [lon, lat])], dwell: 1800, mode: 'ask' });
  const { visitId } = await user.post('trials', { placeId: user.places[0].id });
  expect(await user.awaitList('visits', 1)).toMatchObject([{ id: visitId, origin: 'trial', number: null }]);
  await until(
    'the trial delivery',
    async () => (await user.get(`checkins/${visitId}`)).deliveries[0]?.state === 'sent',
  );
  expect(user.delivered()).toEqual([]);
  expect(await user.get('now')).toMatchObject({ visit: null, devices: [], lastNumber: 0 });
});
