import { expect, test } from 'vitest';
import { useSojourn } from '../support/person.ts';
import { east } from '../support/phone.ts';

const { person } = useSojourn();
const square = [
  [0, 0],
  [200, 0],
  [200, 200],
  [0, 200],
]
  .map(([x, y]) => east(x, y))
  .map(({ lat, lon }) => [lon, lat]);

test('a place takes the defaults and the zone that it lies in', async () => {
  const { places } = await person({});
  expect(places[0]).toMatchObject({ radius: 75, dwell: 300, cooldown: 3600, mode: 'auto', timeZone: 'Europe/Paris' });
});

test('places are found by position, whatever their size', async () => {
  const user = await person(
    { name: 'Cafe' },
    { name: 'Park', ...east(1000), radius: 500 },
    { name: 'County', ...east(40_000), radius: 39_500 },
  );
  await user.post('places', { name: 'Square', polygon: [square] });
  const around = async (position, more = '') =>
    (await user.list(`places?${new URLSearchParams(position)}${more}`)).map(({ name }) => name);
  expect(await around(east(20, 20))).toEqual(['Cafe', 'Square']);
  expect(await around(east(600))).toEqual(['County', 'Park']);
  expect(await around(east(-300))).toEqual([]);
  expect(await around(east(-300), '&within=250')).toEqual(['Cafe']);
  expect(await user.request('GET', 'places?lat=49')).toMatchObject({ status: 400 });
});

test('a change keeps what it does not name, and null clears', async () => {
  const user = await person({ dwell: 60, message: 'Here', hours: [{ days: ['mon'], from: '22:00', to: '02:00' }] });
  const path = `places/${user.places[0].id}`;
  await user.patch(path, { lat: 40.7, lon: -74, hours: null });
  const place = await user.get(path);
  expect(place).toMatchObject({ dwell: 60, message: 'Here', timeZone: 'America/New_York' });
  expect(place.hours).toBeUndefined();
  await user.delete(path);
  expect((await user.request('GET', path)).status).toBe(404);
});

test('a broken message is refused wherever a place is saved', async () => {
  const user = await person({});
  const [{ id }] = user.places;
  const message = 'At {{ palce }}';
  const place = { name: 'Yard', ...east(500), message };
  const replies = await Promise.all([
    user.request('POST', 'places', place),
    user.request('PATCH', `places/${id}`, { message }),
    user.request('POST', 'places/add-many', { items: [place] }),
    user.request('POST', 'places/change-many', { ids: [id], change: { message } }),
  ]);
  expect(replies.map(({ body }) => body.field)).toEqual(['message', 'message', 'items.0.message', 'change.message']);
  expect(await user.list('places')).toEqual(user.places);
});

test('a circle can become a polygon and back', async () => {
  const user = await person({});
  const path = `places/${user.places[0].id}`;
  const polygon = await user.patch(path, { polygon: [square] });
  expect(polygon.radius).toBeUndefined();
  expect(polygon.lat).toBeCloseTo(east(100, 100).lat, 5);
  expect((await user.patch(path, { name: 'Yard' })).polygon).toEqual([square]);
  expect((await user.patch(path, { radius: 40 })).polygon).toBeUndefined();
});

test('a wrong request names its field', async () => {
  const user = await person();
  const good = { name: 'Cafe', ...east(0) };
  const cases = [
    [{ ...good, name: ' ' }, 'name'],
    [{ ...good, lat: 91 }, 'lat'],
    [{ ...good, lat: 0, lon: 0 }, 'lat'],
    [{ ...good, lon: undefined }, 'lon'],
    [{ ...good, radius: '75' }, 'radius'],
    [{ ...good, dwell: -1 }, 'dwell'],
    [{ ...good, dwel: 60 }, 'dwel'],
    [{ ...good, message: '{{ place' }, 'message'],
    [{ ...good, timeZone: 'Mars/Olympus' }, 'timeZone'],
    [{ ...good, hours: [{ days: ['mon'], from: '25:00', to: '02:00' }] }, 'hours.0.from'],
    [{ name: 'Line', polygon: [[square[0], square[1], square[0]]] }, 'polygon'],
  ];
  for (const [body, field] of cases) {
    expect(await user.request('POST', 'places', body), field).toMatchObject({ status: 400, body: { field } });
  }
  expect(await user.list('places')).toEqual([]);
});

test('many places are added once, and changed or deleted all or none', async () => {
  const user = await person();
  const items = Array.from({ length: 1000 }, (_, i) => ({ name: `Place ${i}`, ...east(i * 300) }));
  const ids = (await user.post('places/add-many', { items })).items.map(({ id }) => id);
  expect(await user.post('places/add-many', { items })).toEqual({ items: [], alreadyThere: 1000 });

  await user.post('places/change-many', { ids, change: { mode: 'log' } });
  expect((await user.request('POST', 'places/delete-many', { ids: [...ids, 'missing'] })).status).toBe(404);
  expect((await user.list('places')).map(({ mode }) => mode)).toEqual(Array(1000).fill('log'));
  await user.post('places/delete-many', { ids });
  expect(await user.list('places')).toEqual([]);
});
