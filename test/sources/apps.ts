import { setTimeout as sleep } from 'node:timers/promises';

// Stand-ins for the phone apps. Each configures itself from the API's set-up, and keeps or drops a message as the
// real one does. Only the pauses between tries are shorter.

const JSON_TYPE = { 'content-type': 'application/json' };
const KNOTS = 3600 / 1852;
const seconds = (time) => Math.round(time / 1000);
const iso = (time) => new Date(time).toISOString();
const setupOf = (device, app) => device.setups.find((setup) => setup.app === app);
const fieldOf = (device, app, label) => setupOf(device, app).fields.find((field) => field.label === label).value;
const post = (url, body, headers) => [url, { method: 'POST', headers: { ...JSON_TYPE, ...headers }, body }];
const isSuccess = ({ status }) => status >= 200 && status < 300;

export const basic = (username, password) => `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

export function ownTracksConfiguration(device) {
  const inline = new URL(setupOf(device, 'owntracks').link).searchParams.get('inline');
  return JSON.parse(Buffer.from(inline, 'base64').toString());
}

export function ownTracksLocation({ time = Date.now(), lat, lon, speed = 0 }) {
  return { _type: 'location', tid: 'ph', tst: seconds(time), lat, lon, acc: 10, vel: Math.round(speed * 3.6) };
}

/** Gives the status, the headers and the parsed reply. */
export async function postOwnTracks(url, { username, password }, message) {
  const body = typeof message === 'string' ? message : JSON.stringify(message);
  const reply = await fetch(...post(`${url}/ingest/owntracks`, body, { authorization: basic(username, password) }));
  return { status: reply.status, headers: reply.headers, body: await reply.json() };
}

function ownTracksRequests(device, fixes) {
  const { url, username, password } = ownTracksConfiguration(device);
  const others = ['{"_type":"dump"}', '{"_type":"status"}', '{"_type":"invented"}', '', '{"_type":"loca'];
  const bodies = [...others, ...fixes.map((fix) => JSON.stringify(ownTracksLocation(fix)))];
  return bodies.map((body) => post(url, body, { authorization: basic(username, password) }));
}

function overlandRequests(device, fixes) {
  const settings = new URL(setupOf(device, 'overland').link).searchParams;
  const features = fixes.map(({ time, lat, lon, speed }) => ({
    type: 'Feature',
    geometry: { type: 'Point', coordinates: [lon, lat] },
    properties: { timestamp: iso(time), horizontal_accuracy: 10, speed },
  }));
  const logEntry = { type: 'Feature', properties: { action: 'paused_location_updates' } };
  return Array.from({ length: Math.ceil(fixes.length / 10) }, (_, batch) => {
    const locations = [logEntry, ...features.slice(batch * 10, batch * 10 + 10)];
    const body = JSON.stringify({ locations, current: features.at(-1) });
    return post(settings.get('url'), body, { authorization: `Bearer ${settings.get('token')}` });
  });
}

function traccarRequests(encode) {
  return (device, fixes) => {
    const [url, settings] = setupOf(device, 'traccar-client').qr.split('?');
    const id = new URLSearchParams(settings).get('id');
    return fixes.map((fix) => encode(url, id, fix));
  };
}

const traccarPairs = (id, { time, lat, lon, speed }) =>
  new URLSearchParams({ id, lat, lon, timestamp: seconds(time), accuracy: 10, speed: speed * KNOTS });

function traccarJson(url, id, { time, lat, lon, speed }) {
  const coords = { latitude: lat, longitude: lon, accuracy: 10, speed, heading: -1 };
  return post(url, JSON.stringify({ device_id: id, location: { timestamp: iso(time), coords, is_moving: speed > 0 } }));
}

function templateRequests(app, label, valuesOf) {
  return (device, fixes) =>
    fixes.map((fix) => [fieldOf(device, app, label).replace(/\{\d\}|%[A-Z]+/g, (name) => valuesOf(fix)[name])]);
}

export const APPS = {
  'OwnTracks on iOS': { requests: ownTracksRequests, drops: ({ status }) => status < 500 },
  'OwnTracks on Android': {
    requests: ownTracksRequests,
    drops: (reply) => isSuccess(reply) && Array.isArray(JSON.parse(reply.text)),
  },
  Overland: { requests: overlandRequests, drops: ({ text }) => JSON.parse(text).result === 'ok' },
  'Traccar Client 8': {
    requests: traccarRequests((url, id, fix) => [`${url}?${traccarPairs(id, fix)}`, { method: 'POST' }]),
    drops: isSuccess,
  },
  'Traccar Client 9': { requests: traccarRequests(traccarJson), drops: isSuccess },
  'Traccar Client 10': {
    requests: (device, fixes) => {
      const form = traccarRequests((url, id, fix) => [url, { method: 'POST', body: traccarPairs(id, fix) }]);
      const requests = form(device, fixes);
      const heartbeat = [requests[0][0], { method: 'POST', body: new URLSearchParams({ id: device.id, batt: '80' }) }];
      return [heartbeat, ...requests];
    },
    drops: isSuccess,
  },
  OsmAnd: {
    requests: templateRequests('osmand', 'Web address', ({ time, lat, lon, speed }) => ({
      '{0}': lat,
      '{1}': lon,
      '{2}': time,
      '{3}': 10,
      '{5}': speed,
    })),
    drops: isSuccess,
  },
  GPSLogger: {
    requests: templateRequests('gpslogger', 'URL', ({ time, lat, lon, speed }) => ({
      '%LAT': lat,
      '%LON': lon,
      '%TIMESTAMP': seconds(time),
      '%ACC': '10.0',
      '%SPD': speed.toFixed(1),
    })),
    drops: isSuccess,
    // It gives up after three more tries, so it outlasts only a short outage.
    pausesMs: [3000, 6000, 30_000],
  },
};

/** Sends a queue from its head. `progress` counts the messages that have left it, and the tries that failed. */
export async function drainQueue({ drops, pausesMs }, requests, progress) {
  for (const request of requests) {
    for (let tries = 0; ; tries++) {
      const done = await fetch(...request)
        .then(async (reply) => drops({ status: reply.status, text: await reply.text() }))
        .catch(() => false);
      if (done || tries === pausesMs?.length) break;
      progress.failures++;
      await sleep(pausesMs?.[tries] ?? 100);
    }
    progress.sent++;
    await progress.afterEach?.(progress.sent / requests.length);
  }
}
