import { describe, expect, test } from 'vitest';
import { read, refusal } from '../../../test/files.ts';

const NOON = '2024-06-15T12:00:00Z';
const ONE = '2024-06-15T13:00:00Z';
const here = { lat: 48.25, lon: -16.5 };
const fix = { ...here, time: Date.parse(NOON) };
const later = { ...here, time: Date.parse(ONE) };
const stay = [
  { ...fix, hint: 'stopped' },
  { ...later, hint: 'resumed' },
];
const lonLat = [-16.5, 48.25];
const feature = (properties, type = 'Point', coordinates = lonLat) => ({
  type: 'Feature',
  geometry: { type, coordinates },
  properties,
});
const kml = (inside) => `<kml><Placemark>${inside}</Placemark></kml>`;
const kmlPoint = `<TimeStamp><when>${NOON}</when></TimeStamp><Point><coordinates>-16.5,48.25</coordinates></Point>`;
const gives = async (_, content, fixes) => expect((await read(content)).fixes).toEqual(fixes);

describe('a start and an end', () => {
  const duration = { startTimestamp: NOON, endTimestamp: ONE };
  const location = { latitudeE7: 482500000, longitudeE7: -165000000 };
  test.each([
    ['in CSV', `Name,Lat,Lon,Start Time,End Time\nGym,48.25,-16.5,${NOON},${ONE}`, stay],
    [
      'with dates apart',
      'lat,lon,start date,start time,end date,end time,tz\n48.25,-16.5,15/06/2024,12:00,15/06/2024,13:00,UTC',
      stay,
    ],
    ['of a journey', `type,lat,lon,start,end\nActivity,48.25,-16.5,${NOON},${ONE}`, [fix]],
    ['of the trip that a fix is on', `time,lat,lon,start,end\n${ONE},48.25,-16.5,${NOON},${ONE}`, [later]],
    ['that was declined', [{ start: NOON, end: ONE, status: 'declined', ...here }], []],
    [
      'in Timeline Edits',
      {
        timelineEdits: [
          {
            inferredSemanticSegment: {
              startTime: NOON,
              endTime: ONE,
              segment: { visit: { topCandidate: { placeLocation: { latE7: 482500000, lngE7: -165000000 } } } },
            },
          },
        ],
      },
      stay,
    ],
    ['as a check-in and a check-out', `place,lat,lon,check_in,check_out\nGym,48.25,-16.5,${NOON},${ONE}`, stay],
    ['of a place with a radius', `name,lat,lon,radius,start,end\nFair,48.25,-16.5,50,${NOON},${ONE}`, []],
    ['as opening hours', 'name,lat,lon,from,to\nGym,48.25,-16.5,09:00,17:00', []],
    ['beside a nested place', [{ started_at: NOON, ended_at: ONE, place: { name: 'Gym', ...here } }], stay],
    ['from Overland', feature({ action: 'visit', timestamp: ONE, arrival_date: NOON, departure_date: ONE }), stay],
    [
      'of a child visit',
      [{ placeVisit: { location, duration, childVisits: [{ location, duration }] } }],
      [...stay, ...stay],
    ],
  ])('%s', gives);

  test('give each place once, where places are wanted', async () => {
    const file = `name,lat,lon,start,end\n${`Gym,48.25,-16.5,${NOON},${ONE}\n`.repeat(2)}`;
    expect((await read(file, { kind: 'places' })).places).toEqual([{ name: 'Gym', ...here }]);
  });
});

describe('the date of a record', () => {
  test.each([undefined, 'fixes'])('is no fix when reading %s', async (kind) => {
    for (const file of [
      [{ name: 'Gym', ...here, created_at: NOON }],
      [{ name: 'Gym', ...here, accuracy: 1, created_at: NOON }],
      [{ ...here, createdAt: NOON }],
      feature({ title: 'Gym', saved_on: NOON }),
      `name,lat,lon,Last modified\nGym,48.25,-16.5,${NOON}`,
      kml(`<name>Gym</name><styleUrl>#placemark-red</styleUrl>${kmlPoint}`),
    ]) {
      expect((await read(file, { kind })).fixes).toEqual([]);
    }
  });

  test.each([
    ['gives way to a time', [{ ...here, created_at: ONE, timestamp: NOON }], [fix]],
    [
      'is the time of a measurement that has no other',
      [{ ...here, created_at: NOON, acc: 5 }],
      [{ ...fix, accuracy: 5 }],
    ],
  ])('%s', gives);
});

describe('values', () => {
  const pair = [
    { ...fix, accuracy: 5, speed: 1 },
    { ...later, accuracy: 900, speed: 2 },
  ];
  const lists = { times: [NOON, ONE], accuracies: [5, 900], speed: [1, 2] };
  const array = (name, values) =>
    `<gx:SimpleArrayData name="${name}">${values.map((value) => `<gx:value>${value}</gx:value>`).join('')}</gx:SimpleArrayData>`;
  const track = `${[NOON, ONE].map((time) => `<when>${time}</when><gx:coord>-16.5 48.25</gx:coord>`).join('')}${array('bearing', [7, 7])}${array('accuracy', [5, 900])}${array('speed', [1, 2])}`;
  const coarse = [{ ...fix, accuracy: 900, speed: 10 }];
  test.each([
    ['in lists beside points', feature(lists, 'MultiPoint', [lonLat, lonLat]), pair],
    [
      'in coordinateProperties',
      feature({ time: NOON, coordinateProperties: lists }, 'LineString', [lonLat, lonLat]),
      pair,
    ],
    ['in lists of another length', feature({ ...lists, accuracies: [5] }, 'LineString', [lonLat, lonLat]), []],
    ['in lists beside lists of coordinates', { ...lists, lat: [48.25, 48.25], lon: [-16.5, -16.5] }, pair],
    ['in a KML track’s arrays', kml(`<gx:Track>${track}</gx:Track>`), pair],
    [
      'in a KML description',
      kml(`<description><![CDATA[<b>Accuracy:</b> 900 m<br>Speed: 36 km/h]]></description>${kmlPoint}`),
      coarse,
    ],
    [
      'in a GPX comment',
      `<gpx><trkpt lat="48.25" lon="-16.5"><time>${NOON}</time><cmt>vertical accuracy=3 accuracy=900 speed=10</cmt></trkpt></gpx>`,
      coarse,
    ],
    ['in a cell of text', `time,lat,lon,attributes\n${NOON},48.25,-16.5,battery=80 accuracy=900.0 speed=10`, coarse],
    [
      'in a cell of JSON',
      `entity,last_updated,attributes\nperson.a,${NOON},"{""latitude"":48.25,""longitude"":-16.5,""gps_accuracy"":900,""speed"":10}"`,
      coarse,
    ],
    ['in nested objects', [{ location: { timestamp: NOON, coords: { ...here, accuracy: 900, speed: 10 } } }], coarse],
    [
      'after an unquoted address',
      `time,lat,lon,address,accuracy,speed,note\n${NOON},48.25,-16.5,1 High St, Town, 1010,900,10,`,
      coarse,
    ],
    [
      'after a name, in a row that ends in a separator',
      `time,lat,lon,name,accuracy,speed\n${NOON},48.25,-16.5,A,900,10,`,
      coarse,
    ],
  ])('%s', gives);
});

describe('a column whose content is plain', () => {
  test.each([
    ['a time', `id,Zeitpunkt,lat,lon\n1718452801,${NOON},48.25,-16.5`, [fix]],
    ['a Unix time', [{ id: 1718452801, fix_stamp: fix.time / 1000, ...here }], [fix]],
    ['a time beside elapsed seconds', `time,timestamp,lat,lon\n0,${NOON},48.25,-16.5`, [fix]],
    ['a count of days', 'Log time (UTC),lat,lon\n45458.5,48.25,-16.5', [fix]],
    ['well-known text', `Logged,geom\n${NOON},SRID=4326;POINT(-16.5 48.25)`, [fix]],
    ['a pair', [{ time: NOON, where: '48.2500, -16.5000' }], [fix]],
    ['a pair, longitude first', `time,lonlat\n${NOON},"-16.5,48.25"`, [fix]],
  ])('%s', gives);

  test('a location that is a name', async () => {
    expect((await read('Location,Lat,Lon\nOld Mill,48.25,-16.5')).places).toEqual([{ name: 'Old Mill', ...here }]);
  });
});

describe('the hour that comes twice', () => {
  const clocks = async (header, rows) => {
    const lines = rows.map((row) => `${row.replace(/\d\d:\d\d/g, '2024-10-27 $&')},1,1`);
    const { fixes } = await read(`${header},lat,lon\n${lines.join('\n')}`, { timeZone: 'Europe/Berlin' });
    return fixes.map(({ time }) => new Date(time).toISOString().slice(11, 16)).join(' ');
  };

  test.each([
    [
      'newest first',
      'time',
      ['03:10', '02:40', '02:10', '02:40', '02:10', '01:40'],
      '02:10 01:40 01:10 00:40 00:10 23:40',
    ],
    ['newest first, from within it', 'time', ['02:40', '02:10', '02:40', '02:10'], '01:40 01:10 00:40 00:10'],
    [
      'with a later time in each row',
      'time,received',
      ['01:50,02:05', '02:10,02:30', '02:20,02:40'],
      '23:50 00:10 00:20',
    ],
    [
      'in visits, newest first',
      'start,end',
      ['03:10,03:30', '02:10,02:30', '02:20,02:50'],
      '02:10 02:30 01:10 01:30 00:20 00:50',
    ],
  ])('%s', async (_, header, rows, expected) => {
    expect(await clocks(header, rows)).toBe(expected);
  });

  const times = ['02:40', '02:10', '02:40', '02:10'].map((clock) => `2024-10-27 ${clock}`);
  const records = times.map((time) => ({ time, ...here }));
  test.each([
    ['a JSON list', { data: records }],
    ['JSON Lines', records.map((record) => JSON.stringify(record)).join('\n')],
    ['GeoJSON points', { type: 'FeatureCollection', features: times.map((time) => feature({ time })) }],
    ['a GeoJSON line', feature({ times }, 'LineString', Array(4).fill(lonLat))],
  ])('newest first, from within it, in %s', async (_, content) => {
    const { fixes } = await read(content, { timeZone: 'Europe/Berlin' });
    expect(fixes.map(({ time }) => new Date(time).toISOString().slice(11, 16)).join(' ')).toBe(
      '01:40 01:10 00:40 00:10',
    );
  });
});

describe('Timeline Edits', () => {
  const at = (hour) => new Date(fix.time + hour * 3_600_000).toISOString();
  const visit = (lat, from, to, hierarchyLevel) => ({
    startTime: at(from),
    endTime: at(to),
    segment: { visit: { hierarchyLevel, topCandidate: { placeLocation: { latE7: lat * 1e7, lngE7: 1e7 } } } },
  });
  const guess = (...args) => ({ inferredSemanticSegment: visit(...args) });
  const correction = (...args) => ({ userEditedSemanticSegment: visit(...args) });
  const journey = { userEditedSemanticSegment: { startTime: at(0), endTime: at(1), segment: { activity: {} } } };

  test.each([
    ['a correction after the guess', [guess(1, 0, 1), correction(2, 0, 1)], [2]],
    ['a correction before it, with other times', [correction(2, 0.2, 1.1), guess(1, 0, 1), guess(3, 1, 2)], [2, 3]],
    ['a second correction', [correction(1, 0, 1), correction(2, 0, 1)], [2]],
    ['a visit corrected to a journey', [guess(1, 0, 1), journey], []],
    ['a corrected visit inside another', [guess(1, 0, 3), guess(2, 1, 2, 1), correction(3, 1, 2, 1)], [1, 3]],
  ])('%s', async (_, timelineEdits, latitudes) => {
    const { fixes } = await read({ timelineEdits });
    expect(fixes.filter(({ hint }) => hint === 'stopped').map(({ lat }) => lat)).toEqual(latitudes);
  });
});

test('a record of millions of values is refused before it is parsed, and a huge polygon is skipped', async () => {
  expect(await refusal(`{"a":[${'0,'.repeat(6_100_000)}0]}`)).toContain('6,000,000 values');
  const ring = Array.from({ length: 100_001 }, (_, at) => [at / 1e6, 1 + (at % 2)]);
  const { places, skipped } = await read(feature({}, 'Polygon', [ring]));
  expect(places).toEqual([]);
  expect(skipped[0].reason).toContain('100,000 corners');
});
