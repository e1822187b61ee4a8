import { expect, test } from 'vitest';
import { read } from '../../test/files.ts';

const feature = (tags) => ({
  type: 'Feature',
  geometry: { type: 'Point', coordinates: [2.9, 49.1] },
  properties: { name: 'Mill', tags },
});

test.each([
  ['with commas', 'name,lat,lon,tags\nMill,49.1,2.9,"client, day job"'],
  ['with semicolons', 'Name;Lat;Lon;TAGS\nMill;49,1;2,9;"client; day job;"'],
  ['as JSON in a cell', `name,lat,lon,tags\nMill,49.1,2.9,"[""client"", ""day job""]"`],
  ['as a list', feature(['client', 'day job'])],
])('a place’s tags are read %s', async (_, content) => {
  expect((await read(content)).places).toMatchObject([{ tags: ['client', 'day job'] }]);
});

test('OpenStreetMap’s tags are not taken for a user’s', async () => {
  expect((await read(feature({ amenity: 'cafe' }))).places).toMatchObject([{ name: 'Mill', tags: [] }]);
});
