import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gpsLogger } from './gpslogger.ts';
import { osmAnd } from './osmand.ts';
import { overland } from './overland.ts';
import { ownTracks } from './owntracks.ts';
import { script } from './script.ts';
import { traccarClient } from './traccar-client.ts';

const TIME = Date.UTC(2025, 5, 15, 15, 6, 40);
const RECEIVED = TIME + 5000;
const HERE = { lat: 48.2, lon: 16.37 };

function read(protocol, sent) {
  const upload = typeof sent === 'string' ? { query: sent, body: '' } : { query: '', body: JSON.stringify(sent) };
  const { readings, refusals } = protocol.read({ ...upload, received: RECEIVED, encryptionKey: undefined });
  return [...readings, ...refusals];
}

test.each([
  [
    { tst: TIME / 1000 + 0.25, vel: 4.5, acc: 7.5 },
    { time: TIME + 250, speed: 1.25, accuracy: 7.5 },
  ],
  [{ vel: -1, acc: 0, lat: '48.2', tst: String(TIME / 1000) }, {}],
  [{ lat: 0 }, { lat: 0 }],
  [
    { t: 'p', created_at: TIME / 1000 + 900 },
    { hint: 'ping', written: TIME + 900_000 },
  ],
  [{ t: 'v' }, { hint: 'stopped' }],
  [{ t: 'v', vel: 36 }, { speed: 10 }],
  [{ _type: 'transition', event: 'enter' }, { hint: 'entered' }],
  [{ _type: 'transition', event: 'leave' }, { hint: 'exited' }],
])('OwnTracks %j', (fields, reading) => {
  const message = { _type: 'location', tst: TIME / 1000, ...HERE, ...fields };
  expect(read(ownTracks, message)).toEqual([{ time: TIME, ...HERE, ...reading }]);
});

test.each([
  [{ _type: 'transition', event: 'enter', tst: 1 }, 'no-position'],
  [{ _type: 'location', lat: 91, lon: 0, tst: 1 }, 'no-position'],
  [{ _type: 'location', ...HERE, tst: 1e300 }, 'no-time'],
  [{ _type: 'encrypted', data: 'AAAA' }, 'wrong-key'],
  [[], 'unreadable'],
])('OwnTracks refuses %j', (message, refusal) => expect(read(ownTracks, message)).toEqual([refusal]));

test("Overland's visits count from their own times, and its logs and trips not at all", () => {
  const feature = (properties) => ({ geometry: { coordinates: [HERE.lon, HERE.lat] }, properties });
  const timestamp = '2025-06-15T20:00:00Z';
  const locations = [
    { action: 'visit', timestamp, arrival_date: '2025-06-15T08:06:40-0700', departure_date: '2025-06-15T16:06:40Z' },
    { action: 'visit', timestamp, arrival_date: null, departure_date: null },
    { action: 'did_enter_background', timestamp },
    { type: 'trip', timestamp },
  ].map(feature);
  expect(read(overland, { locations })).toEqual([
    { ...HERE, time: TIME, hint: 'stopped' },
    { ...HERE, time: TIME + 3_600_000, hint: 'resumed' },
    'no-time',
    'not-a-fix',
    'not-a-fix',
  ]);
});

test.each(['1750000000', '1750000000000', '2025-06-15T15:06:40Z', '2025-06-15T17:06:40+02:00', '2025-06-15+15:06:40'])(
  'a query can give its time as %s',
  (time) => expect(read(traccarClient, `location=48.2,16.37&timestamp=${time}`)).toEqual([{ ...HERE, time: TIME }]),
);

test('the same keys mean what each app means by them', () => {
  const query = 'lat=48.2&lon=16.37&hdop=4';
  const now = { ...HERE, time: RECEIVED };
  expect(read(traccarClient, `${query}&speed=36`)).toEqual([{ ...now, speed: expect.closeTo(18.52) }]);
  expect(read(traccarClient, `${query}&valid=false`)).toEqual(['no-position']);
  expect(read(osmAnd, `${query}&speed=36`)).toEqual([{ ...now, speed: 36, accuracy: 4 }]);
  expect(read(gpsLogger, `${query}&spd=0.0&acc=`)).toEqual([now]);
});

test("a script's time must have a zone", () => {
  expect(read(script, { fixes: [{ ...HERE, time: '2025-06-15T15:06:40' }] })).toEqual(['no-time']);
});

test('no body makes a protocol throw, or an app keep it', () => {
  const keys = fc.constantFrom('_type', 'location', 'locations', 'fixes', 'waypoints', 'tst', 'lat', 'lon', 'toString');
  const values = [fc.constantFrom('location', 'waypoint', 'waypoints', 'encrypted', null), fc.double(), fc.string()];
  const property = fc.property(fc.object({ key: keys, values, maxDepth: 3 }), fc.string(), (json, query) => {
    for (const protocol of [ownTracks, overland, traccarClient, osmAnd, gpsLogger]) {
      const contents = protocol.read({ body: JSON.stringify(json), query, received: RECEIVED, encryptionKey: 'key' });
      expect(protocol.reply(contents).status).toBe(200);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a region whose time cannot be turned into a number is acknowledged', () => {
  const message = { _type: 'waypoint', rad: 50, tst: { toString: 1, valueOf: 1 } };
  expect(read(ownTracks, message)).toEqual(['not-a-fix']);
});

test('the largest batch is read, and a body of countless tiny values is not', () => {
  expect(read(script, { fixes: Array(25_000).fill({ ...HERE, time: TIME, accuracy: 5, speed: 0 }) })).toHaveLength(
    25_000,
  );
  const padding = Array(1_000_000).fill([]);
  expect(read(script, { fixes: [], padding })).toEqual(['unreadable']);
  expect(read(overland, { locations: [], padding })).toEqual(['unreadable']);
});
