import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { path, read, refusal, zip } from '../../test/files.ts';
import { LIMITS } from './limits.ts';

const NOON = '2024-06-15T12:00:00Z';
const ONE = '2024-06-15T13:00:00Z';
const noon = Date.parse(NOON);
const one = Date.parse(ONE);
const here = { lat: 48.25, lon: -16.5 };
const hereE7 = { latitudeE7: 482500000, longitudeE7: -165000000 };
const stay = [
  { ...here, time: noon, hint: 'stopped' },
  { ...here, time: one, hint: 'resumed' },
];
const feature = (properties, coordinates = [-16.5, 48.25], type = 'Point') => ({
  type: 'Feature',
  geometry: { type, coordinates },
  properties,
});
const collection = (...features) => ({ type: 'FeatureCollection', features });
const kml = (inside) => `<kml><Document><Placemark>${inside}</Placemark></Document></kml>`;
const gpx = `<gpx><trk><trkseg><trkpt lat="48.25" lon="-16.5"><time>${NOON}</time></trkpt></trkseg></trk></gpx>`;
const point = '<Point><coordinates>-16.5, 48.25, 3</coordinates></Point>';

describe('history', () => {
  const fix = { ...here, time: noon };
  const ends = [fix, { ...here, time: one }];
  test.each([
    [
      'Records',
      {
        locations: [
          { ...hereE7, timestamp: NOON, accuracy: 9, velocity: 2, deviceTag: -7, activity: [{ timestamp: ONE }] },
        ],
      },
      [{ ...fix, accuracy: 9, speed: 2, device: '-7' }],
    ],
    [
      'Records with an unsigned longitude',
      { locations: [{ ...hereE7, longitudeE7: 2 ** 32 - 165000000, timestampMs: `${noon}` }] },
      [fix],
    ],
    [
      'Timeline Edits',
      {
        timelineEdits: [
          {
            rawSignal: {
              signal: {
                position: { point: { latE7: 482500000, lngE7: -165000000 }, accuracyMm: 9000, timestamp: NOON },
              },
            },
          },
        ],
      },
      [{ ...fix, accuracy: 9 }],
    ],
    [
      'a Semantic visit',
      {
        timelineObjects: [
          { placeVisit: { location: hereE7, duration: { startTimestamp: NOON, endTimestampMs: `${one}` } } },
        ],
      },
      stay,
    ],
    [
      'a Semantic journey',
      {
        timelineObjects: [
          {
            activitySegment: {
              startLocation: hereE7,
              endLocation: {},
              duration: { startTimestamp: NOON, endTimestamp: ONE },
              simplifiedRawPath: { points: [{ latE7: 482500000, lngE7: -165000000, timestamp: ONE }] },
            },
          },
        ],
      },
      ends,
    ],
    [
      'an Android visit',
      {
        semanticSegments: [
          {
            startTime: '2024-06-15T14:00:00.000+02:00',
            endTime: ONE,
            visit: { topCandidate: { placeLocation: { latLng: '48.25°, -16.5°' } } },
          },
        ],
      },
      stay,
    ],
    [
      'Android raw signals',
      { rawSignals: [{ wifiScan: {} }, { position: { LatLng: '48.25, -16.5', accuracyMeters: 4, timestamp: NOON } }] },
      [{ ...fix, accuracy: 4 }],
    ],
    [
      'an iOS journey',
      [{ startTime: NOON, endTime: ONE, activity: { start: 'geo:48.25,-16.5', end: 'geo:48.25,-16.5' } }],
      ends,
    ],
    [
      'an iOS path',
      [{ startTime: NOON, timelinePath: [{ point: 'geo:48.25,-16.5', durationMinutesOffsetFromStartTime: '60' }] }],
      [ends[1]],
    ],
    [
      'a Recorder file',
      `${ONE}\t*  \t{"_type":"location","lat":48.25,"lon":-16.5,"tst":${noon / 1000},"vel":36,"acc":-1,"t":"p"}\r\n${ONE}\tlwt\t{"_type":"lwt"}\n${ONE}\t*\t{"_ty`,
      [{ ...fix, speed: 10, hint: 'ping' }],
    ],
    [
      'GeoJSON points',
      collection(feature({ timestamp: noon / 1000, speed_kmh: 36 }, ['-16.5', '48.25'])),
      [{ ...fix, speed: 10 }],
    ],
    [
      'a GeoJSON line',
      feature(
        { coordTimes: [NOON, ONE] },
        [
          [-16.5, 48.25],
          [-16.5, 48.25],
        ],
        'LineString',
      ),
      ends,
    ],
    [
      "Traccar's knots",
      [{ fixTime: NOON, latitude: 48.25, longitude: -16.5, speed: 3600 }],
      [{ ...fix, speed: expect.closeTo(1852) }],
    ],
    ['JSON Lines', ends.map((each) => JSON.stringify(each)).join('\n'), ends],
    ['GPX after blank lines', `\n\n<?xml version="1.0"?>${gpx}`, [fix]],
    [
      'GPX extensions, and a time with no zone',
      gpx.replace('Z</time>', '</time><hdop>2</hdop><extensions><a:b><a:speed>3</a:speed></a:b></extensions>'),
      [{ ...fix, speed: 3 }],
    ],
    ['a KML span', kml(`${point}<TimeSpan><begin>${NOON}</begin><end>${ONE}</end></TimeSpan>`), stay],
    [
      'a KML journey',
      kml(
        `<LineString><coordinates>-16.5,48.25 1,1 -16.5,48.25</coordinates></LineString><TimeSpan><begin>${NOON}</begin><end>${ONE}</end></TimeSpan>`,
      ),
      ends,
    ],
    [
      'a KML track with a gap',
      kml(
        `<gx:Track><when>${NOON}</when><when/><when>${ONE}</when>${['-16.5 48.25 0', '1 1 0', '-16.5 48.25 0', '2 2'].map((each) => `<gx:coord>${each}</gx:coord>`).join('')}</gx:Track>`,
      ),
      ends,
    ],
    [
      'KML data',
      kml(
        `<TimeStamp><when>${NOON}</when></TimeStamp>${point}<ExtendedData><Data name="accuracy"><value>7</value></Data></ExtendedData>`,
      ),
      [{ ...fix, accuracy: 7 }],
    ],
    ['gzip', gzipSync(gpx), [fix]],
    [
      'a zip with other files in it',
      zip({ 'a.png': 'x', 'Settings.json': '{"items":[1]}', '__MACOSX/._a.gpx': '\xff', 'in/a.gpx': gpx }),
      [fix],
    ],
  ])('%s', async (_, content, fixes) => {
    expect((await read(content)).fixes).toEqual(fixes);
  });
});

describe('places', () => {
  const gym = { name: 'Gym', ...here };
  const hours = [{ days: ['mon'], from: '09:00', to: '17:00' }];
  const venue = { id: 'v', name: 'Gym' };
  const checkin = { createdAt: 1, timeZoneOffset: 0, lat: 48.25, lng: -16.5 };
  test.each([
    [
      'GeoJSON settings',
      collection(
        feature({
          name: 'Gym',
          radius: '80',
          dwell: 0,
          cooldown: 60,
          mode: 'Private',
          timeZone: 'europe/vienna',
          hours,
          time: NOON,
        }),
      ),
      { ...gym, radius: 80, dwell: 0, cooldown: 60, mode: 'private', timeZone: 'Europe/Vienna', hours },
    ],
    [
      'CSV with units',
      'Name;Lat;Lon;Radius (km);Dwell\nGym;48,25;-16,5;1,500;5 min',
      { ...gym, radius: 1500, dwell: 300 },
    ],
    ['CSV with thousands', 'name,lat,lon,radius\nGym,48.25,-16.5,"1,500"', { ...gym, radius: 1500 }],
    ['CSV with a date saved', 'name,lat,lon,date\nGym,48.25,-16.5,01/02/2024', gym],
    ['CSV with spaces before quotes', 'lat, lon, name\n48.25, -16.5, "Gym,\u00a0east"', { ...gym, name: 'Gym, east' }],
    [
      'a saved list',
      'Title,Note,URL\n,,\nGym,,"https://maps.example/search/48.25,+-16.5"\nNo pin,,"https://maps.example/place/x/@1.5,2.5,9z"',
      gym,
    ],
    [
      'a saved place at 0,0 with a pin in its link',
      collection(
        feature(
          { date: NOON, google_maps_url: 'http://maps.example/?q=48.25,-16.5', location: { name: 'Gym' } },
          [0, 0],
        ),
      ),
      gym,
    ],
    [
      'an older saved place',
      collection(feature({ 'Google Maps URL': 'x', Location: { 'Business Name': 'Gym' } })),
      gym,
    ],
    [
      'a GPX waypoint',
      `<gpx><wpt lat="48.25" lon="-16.5"><time>${NOON}</time><link><name>x</name></link><name><![CDATA[Gym]]></name></wpt></gpx>`,
      gym,
    ],
    [
      "a KML point whose only time is its camera's",
      kml(`<name>Gym</name><LookAt><gx:TimeStamp><when>${NOON}</when></gx:TimeStamp></LookAt>${point}`),
      gym,
    ],
    [
      'OwnTracks regions',
      {
        _type: 'configuration',
        password: 'x',
        waypoints: [
          { _type: 'waypoint', desc: 'Gym', ...here, rad: 50, tst: 1 },
          { _type: 'waypoint', desc: 'Beacon' },
        ],
      },
      { ...gym, radius: 50 },
    ],
    [
      'a Swarm export',
      { items: [{ ...checkin, venue, lat: 0, lng: 0 }, { ...checkin, venue }, { ...checkin, venue, lat: 1 }, checkin] },
      gym,
    ],
    [
      'a Swarm API reply',
      { response: { checkins: { items: [{ venue: { ...venue, location: { lat: 48.25, lng: -16.5 } } }] } } },
      gym,
    ],
    [
      "Timeline's frequent places",
      {
        semanticSegments: [],
        userLocationProfile: { frequentPlaces: [{ placeLocation: '48.25°, -16.5°', label: 'GYM' }] },
      },
      gym,
    ],
  ])('%s', async (_, content, place) => {
    expect(await read(content)).toMatchObject({ fixes: [] });
    expect((await read()).places).toEqual([place]);
  });

  test('a polygon is closed, keeps its hole and is placed at its centre', async () => {
    const ring = (tag, text) => `<${tag}><LinearRing><coordinates>${text}</coordinates></LinearRing></${tag}>`;
    const rings = ring('innerBoundaryIs', '2,2 2,2.5 2.5,2') + ring('outerBoundaryIs', '1,1 3,1 3,3 1,3');
    const { places } = await read(kml(`<MultiGeometry>${point}<Polygon>${rings}</Polygon></MultiGeometry>`));
    expect(places).toMatchObject([{ lat: expect.closeTo(2), lon: expect.closeTo(2) }]);
    expect(places[0].polygon.map((each) => each.join(' '))).toEqual(['1,1 3,1 3,3 1,3 1,1', '2,2 2,2.5 2.5,2 2,2']);
  });

  test('a row of totals is no place, but a place called Total is', async () => {
    const { places } = await read('name,lat,lon\nTotal,10,1\nB,20,2\nTotal,30,3');
    expect(places.map(({ lat }) => lat)).toEqual([10, 20]);
  });

  test.each([
    ['radius', -5],
    ['dwell', 'soon'],
    ['mode', 'none'],
    ['timeZone', 'Mars/Base'],
    ['hours', '9-5'],
  ])('a bad %s never falls back to the default', async (field, value) => {
    const file = collection(feature({ name: 'A' }), feature({ name: 'Gym', [field]: value }));
    expect(await refusal(file, { kind: 'places' })).toContain(`file: feature 2: the ${field} of "Gym" must be`);
    expect(await read(file)).toMatchObject({ places: [{ name: 'A' }], skipped: [{ count: 1, first: 'feature 2' }] });
  });
});

describe('CSV', () => {
  test.each([
    [
      'a title, blank rows and a repeated header',
      `\ufeffMy location, by time\r\n\r\nTime,LAT,Lon\r\n,,\r\nTime,LAT,Lon\r\n${NOON},48.25,-16.5\r\n`,
    ],
    ['tabs and old Mac line ends', `time\tlat\tlon\r${noon}\t48.25\t−16.5\r`],
    ['hemispheres and minutes', `time,latitude,longitude\n${NOON},"48°15'00""N",W 16 30`],
    ['accounting minus', `time;lat;lon\n${NOON};48,25;(16,5)`],
    ['one column for both coordinates', `when,coordinates\n${NOON},"48.25, -16.5"`],
    ['a date apart from its time', 'Date,Time (UTC),lat,lon\n15.06.2024,12:00,48.25,-16.5'],
    ["a spreadsheet's day count", 'date,time,tz,lat,lon\n45458,12:00:00,UTC,48.25,-16.5'],
    ["a spreadsheet's part of a day", 'date,time,tz,lat,lon\n45458,0.5,UTC,48.25,-16.5'],
    ['a zone in a column', 'time,time zone,lat,lon\n2024-06-15 08:00,America/New_York,48.25,-16.5'],
    ['empty cells as unknown', `time,lat,lon,accuracy,speed,device,received\n${NOON},48.25,-16.5,, ,,`],
  ])('reads %s', async (_, content) => {
    expect(await read(content)).toEqual({ fixes: [{ ...here, time: noon }], places: [], skipped: [] });
  });

  test('counts skips by reason, with the first line of each', async () => {
    const rows = [`${NOON},1,1,"two\nlines"`, `${NOON},0,0`, `${NOON},91,1`, ',1,1', `${NOON},,`, `${NOON},48,25,16,5`];
    const { fixes, skipped } = await read(`time,lat,lon,note\n${rows.join('\n')}`);
    expect(fixes).toHaveLength(1);
    expect(skipped).toEqual([
      { reason: 'no coordinates', count: 2, first: 'line 4' },
      { reason: 'the coordinates are out of range', count: 1, first: 'line 5' },
      { reason: 'no time', count: 1, first: 'line 6' },
      { reason: expect.stringContaining('more cells than the header'), count: 1, first: 'line 8' },
    ]);
  });

  test('a later date settles the order of earlier ones', async () => {
    const file = 'time,lat,lon\n06/07/2024 12:00Z,1,1';
    expect(await refusal(file)).toMatch(/^file: line 2: .*--date-order dmy or --date-order mdy/);
    expect((await read(`${file}\n06/15/2024 12:00Z,1,1`)).fixes[0].time).toBe(Date.UTC(2024, 5, 7, 12));
    expect((await read(file, { dateOrder: 'dmy' })).fixes[0].time).toBe(Date.UTC(2024, 6, 6, 12));
  });

  test('loses no row at the edges of chunks', async () => {
    const rows = Array.from({ length: 20_000 }, (_, n) => `${noon + n},1,1,"é ""${n}"", b"\r\n`);
    const { fixes } = await read(`time,lat,lon,device\r\n${rows.join('')}`);
    expect(fixes.map(({ device }) => device)).toEqual(rows.map((_, n) => `é "${n}", b`));
  });

  test('reads another encoding only when told', async () => {
    const file = Buffer.from('name,lat,lon\nCafé,1,1', 'latin1');
    expect(await refusal(file)).toContain('--encoding');
    expect((await read(file, { encoding: 'windows-1252' })).places[0].name).toBe('Café');
  });
});

describe('refusals', () => {
  const long = 'x'.repeat(LIMITS.valueCharacters + 200_000);
  test.each([
    ['an empty file', () => '', 'empty'],
    ['prose', () => 'Dear diary', 'not a location file'],
    ['other JSON', () => ({ a: 1 }), 'holds no locations'],
    ['other XML', () => '<html/>', 'not GPX, KML or TCX'],
    ['cut JSON', () => '{"locations":[\n{"a":', 'line 2: the JSON stops'],
    ['broken JSON', () => '{"locations":[\n{},\n{"a":1 "b":2},\n{}]}', 'line 3: this is not valid JSON'],
    ['cut XML', () => gpx.slice(0, -9), 'cut short'],
    ['broken XML', () => '<gpx>\n<a></b></gpx>', 'line 2: this is not well-formed'],
    ['an open quote', () => `time,lat,lon\n"${NOON},1,1\n${NOON},1,1`, 'line 2: a quoted value'],
    ['a cut zip', () => zip({ 'doc.kml': gpx }).subarray(0, 60), 'cut short'],
    ['cut gzip', () => gzipSync(gpx).subarray(0, 40), 'cut short'],
    ['a broken file in a zip', () => zip({ 'doc.kml': '<kml>' }), 'file: doc.kml, line 1'],
    ['entities', () => '<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', 'entities'],
    ['deep JSON', () => '['.repeat(1e5), 'nested deeper'],
    ['deep XML', () => '<gpx>'.repeat(1e5), 'nested deeper'],
    ['a long JSON value', () => `["${long}"]`, 'limit of 32 MiB'],
    ['a long XML value', () => `<gpx>${long}</gpx>`, 'limit of 32 MiB'],
    ['a long CSV value', () => `time,lat,lon\n"${long}"`, 'limit of 32 MiB'],
    ['a zip that packs too well', () => zip({ 'doc.kml': long }), '250 times'],
    ['gzip that packs too well', () => gzipSync(`time,lat,lon\n${`${' '.repeat(999)}\n`.repeat(40_000)}`), '250 times'],
    ['too many places', () => `name,lat,lon\n${'a,1,1\n'.repeat(LIMITS.places + 1)}`, 'limit of 100,000'],
  ])('%s', async (_, content, message) => {
    expect(await refusal(content())).toContain(message);
  });

  test('a file past the size limit, and one that is missing', async () => {
    writeFileSync(path, '');
    truncateSync(path, LIMITS.fileBytes + 1);
    expect(await refusal()).toContain('limit of 16 GiB');
    rmSync(path);
    expect(await refusal()).toBe('file: cannot be read (no such file or directory).');
  });
});
