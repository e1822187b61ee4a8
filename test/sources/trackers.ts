import { once } from 'node:events';
import { createServer } from 'node:http';
import { basic } from './apps.ts';

export const TOKEN = 'a-long-lived-token';
const LOGIN = { username: 'user@example.org', password: 'a password' };

const iso = (time) => new Date(time).toISOString();
const between = (fixes, from, to) =>
  fixes.filter(({ time }) => time >= from && time <= to).sort((a, b) => a.time - b.time);

function traccar({ pathname, searchParams: query }, { fixes }) {
  if (pathname === '/api/devices')
    return [200, [{ id: 7, name: 'Van', uniqueId: '8612', lastUpdate: '2026-03-04T09:00:00.000+00:00' }]];
  if (query.get('deviceId') === '404')
    return [400, 'java.lang.SecurityException: Device access denied\n\tat org.traccar'];
  const rows = between(fixes, Date.parse(query.get('from')), Date.parse(query.get('to')));
  const row = ({ time, lat, lon }) => ({
    fixTime: iso(time),
    valid: true,
    latitude: lat,
    longitude: lon,
    accuracy: 9,
    speed: 0,
  });
  return [200, rows.map(row)];
}

function recorder({ pathname, searchParams: query }, { fixes }) {
  if (pathname === '/api/0/last')
    return [200, [{ _type: 'location', username: 'user', device: 'phone', tst: 1_772_614_800 }]];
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

function homeAssistant({ pathname, searchParams: query }, { fixes }) {
  if (pathname === '/api/states') {
    const zone = { friendly_name: 'Home', latitude: 49.1, longitude: 2.9, radius: 120 };
    return [
      200,
      [
        {
          entity_id: 'person.me',
          attributes: { friendly_name: 'Me' },
          last_updated: '2026-03-04T09:00:00.123456+00:00',
        },
        { entity_id: 'zone.home', attributes: zone },
        { entity_id: 'light.hall', attributes: {} },
      ],
    ];
  }
  if (!query.get('filter_entity_id')) return [400, { message: 'filter_entity_id is missing' }];
  const from = Date.parse(pathname.split('/').at(-1));
  const before = between(fixes, 0, from)
    .slice(-1)
    .map((fix) => ({ ...fix, time: from }));
  const changes =
    query.get('significant_changes_only') === '0' ? between(fixes, from + 1, Date.parse(query.get('end_time'))) : [];
  const rows = [...before, ...changes].map(({ time, lat, lon }) => ({
    state: 'not_home',
    attributes: { latitude: lat, longitude: lon, gps_accuracy: 9 },
    last_updated: iso(time).replace('Z', '000+00:00'),
  }));
  return [200, rows.length > 0 ? [rows] : []];
}

const KINDS = { traccar, 'owntracks-recorder': recorder, 'home-assistant': homeAssistant };

/** A stand-in for one kind of server, which holds `fixes`. `intercept` may give `[status, body, headers]`, or 'hang'. */
export async function startTracker(kind) {
  const tracker = { fixes: [], requests: [], intercept: (_url) => undefined };
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://tracker.invalid');
    tracker.requests.push({ at: Date.now(), url });
    const isKnown = [`Bearer ${TOKEN}`, basic(LOGIN.username, LOGIN.password)].includes(request.headers.authorization);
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
