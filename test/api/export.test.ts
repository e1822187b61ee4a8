import ICAL from 'ical.js';
import papa from 'papaparse';
import { beforeAll, expect, test } from 'vitest';
import { useSojourn } from '../support/person.ts';

const { person } = useSojourn();
const NAMES = ['=1+1', '@SUM(A1)\n"x", y', '<img src=x onerror=alert(1)>'];
let user;

beforeAll(async () => {
  user = await person(...NAMES.map((name, i) => ({ name, lat: -33.9, lon: -70.6 + i })));
  for (const [i, { id }] of user.places.entries()) {
    await user.post('checkins', {
      placeId: id,
      arrivedAt: `2025-03-0${i + 1}T09:00:00Z`,
      leftAt: `2025-03-0${i + 1}T10:00:00Z`,
    });
  }
});

test('in CSV a name is never a formula, and a negative coordinate is still a number', async () => {
  const { data } = papa.parse(await user.get('visits/export?format=csv'), { header: true, skipEmptyLines: true });
  expect(data.map(({ name }) => name)).toEqual([`'${NAMES[0]}`, `'${NAMES[1]}`, NAMES[2]]);
  expect(data[0]).toMatchObject({ number: '1', lat: '-33.9', arrivedAt: '2025-03-01T09:00:00.000Z', duration: '3600' });
});

test('GeoJSON keeps to the filter', async () => {
  const { features } = JSON.parse(await user.get('visits/export?format=geojson&from=2025-03-03T09:30:00Z'));
  expect(features).toMatchObject([{ geometry: { coordinates: [-68.6, -33.9] }, properties: { name: NAMES[2] } }]);
});

test('iCalendar has an event for each', async () => {
  const events = new ICAL.Component(ICAL.parse(await user.get('visits/export?format=ics'))).getAllSubcomponents(
    'vevent',
  );
  expect(events.map((event) => event.getFirstPropertyValue('summary'))).toEqual(
    NAMES.map((name) => name.replace('\n', ' ')),
  );
});
