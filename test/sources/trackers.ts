import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { basic } from './apps.ts';

export const TOKEN = 'a-long-lived-token';
const LOGIN = { username: 'user@example.org', password: 'a password' };

const iso = (time) => new Date(time).toISOString();
const between = (fixes, from, to) =>
  fixes.filter(({ time }) => time >= from && time <= to).sort((a, b) => a.time - b.time);

/** Made as Traccar makes one: the length of a signature, the signature, and the JSON that it signs. */
export function traccarToken(expiresAt) {
  const data = Buffer.from(JSON.stringify({ i: 4711, u: 1, e: iso(expiresAt).replace('Z', '+00:00') }));
  const signature = sign('sha256', data, generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey);
  return Buffer.concat([Buffer.of(signature.length), signature, data]).toString('base64url');
}

function traccar({ pathname, searchParams: query }, { fixes, hasDevice }) {
  if (pathname === '/api/devices')
    return [
      200,
      hasDevice ? [{ id: 7, name: 'Van', uniqueId: '8612', lastUpdate: '2026-03-04T09:00:00.000+00:00' }] : [],
    ];
  if (!hasDevice) return [400, 'java.lang.SecurityException: Device access denied\n\tat org.traccar'];
  const rows = between(fixes, Date.parse(query.get('from')), Date.parse(query.get('to')));
  const row = ({ time, lat, lon, accuracy = 9 }) => ({
    fixTime: iso(time),
    valid: true,
    latitude: lat,
    longitude: lon,
    accuracy,
    speed: 0,
  });
  return [200, rows.map(row)];
}

function recorder({ pathname, searchParams: query }, { fixes, hasDevice }) {
  if (pathname === '/api/0/last')
    return [200, hasDevice ? [{ _type: 'location', username: 'user', device: 'phone', tst: 1_772_614_800 }] : []];
  const [from, to] = ['from', 'to'].map((name) => Date.parse(`${query.get(name)}Z`));
  if (!query.get('user') || !query.get('device') || Number.isNaN(from + to))
    return [416, 'impossible date/time ranges'];
  const data = between(fixes, from, to).map(({ time, lat, lon }) => ({
    _type: 'location',
    tst: time / 1000,
    lat,
    lon,
    acc: 9,
  }));
  return [200, { count: data.length, data, status: 200 }];
}

/** A fix with a `state` is a row with no coordinates, unless it has those too. `zones` becomes `in_zones`. */
function stateRow({ time, lat, lon, state = 'not_home', zones }) {
  const position = lat && { latitude: lat, longitude: lon, gps_accuracy: 9 };
  return { state, attributes: { ...position, in_zones: zones }, last_updated: iso(time).replace('Z', '000+00:00') };
}

function homeAssistant({ pathname, searchParams: query }, { fixes, hasDevice, zones }) {
  if (pathname === '/api/states') {
    const person = {
      entity_id: 'person.me',
      attributes: { friendly_name: 'Me' },
      last_updated: '2026-03-04T09:00:00.123456+00:00',
    };
    const zoneStates = Object.entries(zones).map(([id, { name, lat, lon, radius }]) => ({
      entity_id: id,
      attributes: { friendly_name: name, latitude: lat, longitude: lon, radius },
    }));
    return [200, [...(hasDevice ? [person] : []), ...zoneStates, { entity_id: 'light.hall', attributes: {} }]];
  }
  if (!query.get('filter_entity_id')) return [400, { message: 'filter_entity_id is missing' }];
  const from = Date.parse(pathname.split('/').at(-1));
  const before = between(fixes, 0, from)
    .slice(-1)
    .map((fix) => ({ ...fix, time: from }));
  const changes =
    query.get('significant_changes_only') === '0' ? between(fixes, from + 1, Date.parse(query.get('end_time'))) : [];
  const rows = [...before, ...changes].map(stateRow);
  return [200, rows.length > 0 ? [rows] : []];
}

const KINDS = { traccar, 'owntracks-recorder': recorder, 'home-assistant': homeAssistant };

/**
 * A stand-in for one kind of server, which holds `fixes`. Without `hasDevice`, only Traccar refuses to give a history.
 * `intercept` may give `[status, body, headers]`, or 'hang'.
 */
export async function startTracker(kind) {
  const tracker = {
    fixes: [],
    hasDevice: true,
    zones: { 'zone.home': { name: 'Home', lat: 49.1, lon: 2.9, radius: 120 } },
    token: TOKEN,
    requests: [],
    intercept: (_url) => undefined,
  };
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://tracker.invalid');
    tracker.requests.push({ at: Date.now(), url });
    const isKnown = [`Bearer ${tracker.token}`, basic(LOGIN.username, LOGIN.password)].includes(
      request.headers.authorization,
    );
    const reply = tracker.intercept(url) ?? (isKnown ? KINDS[kind](url, tracker) : [401, 'Unauthorized']);
    if (reply === 'hang') return;
    const [status, body, headers] = reply;
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(tracker, {
    url,
    connection: { kind, url, ...(kind === 'owntracks-recorder' ? LOGIN : { token: TOKEN }) },
    close() {
      server.closeAllConnections();
      return new Promise((done) => server.close(done));
    },
  });
}
