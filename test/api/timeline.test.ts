import { DAY, HOUR, localDate } from '@sojourn/core/time';
import { expect, test } from 'vitest';
import { iso, useSojourn } from '../support/person.ts';
import { east, outing } from '../support/phone.ts';

const { person } = useSojourn();
/** Half an hour at the origin, a drive, 8 minutes at 3 km, and a drive to 20 minutes at 6 km. */
const ERRANDS = [
  [31, 0],
  [4, 600, 10],
  [9, 3000],
  [4, 3600, 10],
  [21, 6000],
];
/** Over five days ago at any hour, so that a stay with no later fix is no longer under way. */
const NOON = (Math.floor(Date.now() / DAY) - 6) * DAY + 12 * HOUR;
const dateOf = (time) => localDate(time, 'UTC');
const timeline = (user, time = NOON, zone = 'Europe/Paris') =>
  user.get(`timeline?day=${dateOf(time)}&timeZone=${zone}`);
const kinds = ({ items }) => items.map(({ kind }) => kind).join(' ');

test('a day holds visits, stays, the trips between them and the gaps around them', async () => {
  const user = await person({});
  await user.walk(outing(ERRANDS, NOON));
  // The phone has not reported since, so its last stay was never stored.
  const day = await timeline(user);
  expect(kinds(day)).toBe('gap visit trip stay trip stay gap');
  expect(day.items.slice(1).map(({ from }) => from)).toEqual(day.items.slice(0, -1).map(({ to }) => to));
  expect([day.items[0].from, day.items.at(-1).to]).toEqual([day.from, day.to]);
  expect(day.items[2].duration).toBe(300);
  expect(day.items[3].stay).toMatchObject({ duration: 480, timeZone: 'Europe/Paris', country: 'FR', venues: [] });
  expect(day.distance / 6000).toBeCloseTo(1, 1);
  expect(await timeline(user, NOON, 'Pacific/Auckland')).toEqual(day);
  expect(await timeline(user, NOON - 9 * DAY)).toMatchObject({ items: [], earlier: null, later: dateOf(NOON) });
  expect(await timeline(user, NOON + DAY)).toMatchObject({ items: [], earlier: dateOf(NOON), later: null });

  await user.post('places', { name: 'Clinic', ...east(3000, 150), mode: 'private' });
  const hidden = await timeline(user);
  expect(kinds(hidden)).toBe('gap visit trip gap trip stay gap');
  expect(hidden.distance / 4800).toBeCloseTo(1, 1);
  expect((await user.request('GET', `stays/${day.items[3].stay.id}`)).status).toBe(404);
});

test('a check-in with no end makes no trip and no gap', async () => {
  const user = await person({});
  await user.post('checkins', { placeId: user.places[0].id, arrivedAt: iso(NOON) });
  expect(kinds(await timeline(user))).toBe('visit');
});

test('the stay under way is on Now and in the pages of stays, and keeps its id once it is over', async () => {
  const user = await person();
  const fixes = outing([...ERRANDS, [8, 6600, 10]]);
  await user.walk(fixes.slice(0, -8));
  const { stay } = await user.get('now');
  expect(stay).toMatchObject({ arrivedAt: iso(fixes[48].time), leftAt: null });

  const first = await user.get('stays?limit=2');
  const second = await user.get(`stays?limit=2&cursor=${first.next}`);
  const arrivals = (items) => items.map(({ arrivedAt }) => arrivedAt);
  expect(arrivals([...first.items, ...second.items])).toEqual([48, 35, 0].map((index) => iso(fixes[index].time)));
  expect(second.next).toBeNull();
  const between = `from=${iso(fixes[33].time)}&to=${iso(fixes[45].time)}`;
  expect(arrivals(await user.list(`stays?${between}`))).toEqual([iso(fixes[35].time)]);

  await user.walk(fixes.slice(-8));
  expect((await user.get('now')).stay).toBeNull();
  expect(await user.get(`stays/${stay.id}`)).toMatchObject({ id: stay.id, leftAt: iso(fixes[68].time) });
});

test('a deleted stay comes back neither when it ends nor with an import', async () => {
  const user = await person();
  const fixes = outing([...ERRANDS, [8, 6600, 10]]);
  await user.walk(fixes.slice(0, -18));
  const [underWay, kept, stored] = await user.list('stays');
  for (const { id } of [underWay, stored, stored]) await user.delete(`stays/${id}`);
  expect((await user.get('now')).stay).toBeNull();
  await user.walk(fixes.slice(-18));
  await user.importFixes(fixes);
  expect(await user.list('stays')).toEqual([kept]);
});

test('a stay says whether it touches a pause', async () => {
  const user = await person();
  await user.walk(outing(ERRANDS, Date.now() - 70 * 60_000));
  await user.put('pause', { record: true });
  await expect.poll(async () => (await user.list('stays')).map(({ paused }) => paused)).toEqual([true, false, false]);
});

test('a stay that no later fix has finished is exported, and outlasts the history of a kept journal', async () => {
  const user = await person();
  await user.patch('journal/settings', { keep: true });
  const fixes = outing([[20, 0]], NOON);
  await user.walk(fixes);
  const times = { from: iso(fixes[0].time), to: expect.any(String) };
  expect((await user.get('me/export')).stays).toMatchObject([times]);
  const before = await user.list('stays');
  await user.put('history/settings', { days: 1 });
  expect(await user.list('stays')).toEqual(before);
});
