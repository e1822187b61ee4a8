import { newVisitRecord, visits } from '@sojourn/journal';
import { places } from '@sojourn/places';
import { expect, test } from 'vitest';
import { rowConverter } from './convert.ts';

test('a place, a visit and an unsent visit in a zone that is newer than Node get one that it knows', () => {
  const place = { id: 'p', name: 'Plaza', lat: -45.57, lon: -72.07, radius: 75, timeZone: 'America/Coyhaique' };
  const visit = { ...newVisitRecord('u', { id: 'v', arrivedAt: 1e12 }, place, 1e12), leftAt: 1e12 + 60_000 };
  const track = { state: { devices: [] }, outbox: { entries: [{ kind: 'visit', visit }] } };
  const convert = rowConverter([places, visits], undefined, new Map());
  const rows = Object.entries({ places: place, visits: visit, tracks: track }).flatMap(([table, value]) =>
    convert({ table, owner: 'u', id: 'x', value }),
  );
  const zones = JSON.stringify(rows.map(({ value }) => value)).match(/America\/\w+/g);
  expect(zones).toEqual(Array(3).fill('America/Punta_Arenas'));
});
