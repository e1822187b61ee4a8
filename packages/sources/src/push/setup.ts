import type { AppId } from './apps.ts';

export interface Pairing {
  publicUrl: string;
  deviceId: string;
  username: string;
  password: string;
  token: string;
  encryptionKey: string | undefined;
  sendRegions: boolean;
}

export interface Setup {
  /** Opens the app and configures it. */
  link: string | null;
  /** What a QR code must hold. */
  qr: string | null;
  /** The same settings, to enter by hand. */
  fields: { label: string; value: string }[];
}

/** A fix a minute lets a five-minute dwell be seen, and 50 m is within a place of the usual size. */
const INTERVAL_SECONDS = 60;
const DISTANCE_METRES = 50;
const HEARTBEAT_MINUTES = 15;

function setup(link: string | null, qr: string | null, values: Record<string, string | number | undefined>): Setup {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return { link, qr, fields: given.map(([label, value]) => ({ label, value: String(value) })) };
}

function ownTracks({ publicUrl, deviceId, username, password, encryptionKey, sendRegions }: Pairing): Setup {
  const url = `${publicUrl}/ingest/owntracks`;
  const configuration = {
    _type: 'configuration',
    mode: 3,
    url,
    auth: true,
    username,
    password,
    deviceId: 'phone',
    tid: deviceId.slice(0, 2),
    encryptionKey: encryptionKey ?? '',
    monitoring: 1,
    locatorInterval: INTERVAL_SECONDS,
    locatorDisplacement: DISTANCE_METRES,
    ping: HEARTBEAT_MINUTES,
    ...(sendRegions && { cmd: true, remoteConfiguration: true }),
  };
  // Android reads a bare plus as a space.
  const inline = encodeURIComponent(Buffer.from(JSON.stringify(configuration)).toString('base64'));
  const link = `owntracks:///config?inline=${inline}`;
  return setup(link, link, {
    Mode: 'HTTP',
    URL: url,
    Username: username,
    Password: password,
    'Encryption key': encryptionKey,
    Monitoring: 'Significant changes',
  });
}

function overland({ publicUrl, deviceId, token }: Pairing): Setup {
  const url = `${publicUrl}/ingest/overland`;
  const link = `overland://setup?${new URLSearchParams({ url, token, device_id: deviceId })}`;
  return setup(link, link, { 'Receiver endpoint': url, 'Access token': token });
}

/** The app turns a QR code's query into settings and strips it from the URL, so the token goes in the path. */
function traccarClient({ publicUrl, deviceId, token }: Pairing): Setup {
  const url = `${publicUrl}/ingest/traccar/${token}`;
  const settings = `id=${deviceId}&accuracy=high&interval=${INTERVAL_SECONDS}&distance=${DISTANCE_METRES}&heartbeat=${HEARTBEAT_MINUTES * 60}&buffer=true`;
  return setup(`org.traccar.client://config?url=${encodeURIComponent(url)}&${settings}`, `${url}?${settings}`, {
    'Server URL': url,
    'Location accuracy': 'High',
    'Distance (meters)': DISTANCE_METRES,
    'Interval (seconds)': INTERVAL_SECONDS,
  });
}

function osmAnd({ publicUrl, token }: Pairing): Setup {
  return setup(null, null, {
    'Web address': `${publicUrl}/ingest/osmand/${token}?lat={0}&lon={1}&timestamp={2}&accuracy={3}&speed={5}`,
    'Tracking interval': '1 minute',
    'Time buffer': 'The longest offered',
  });
}

function gpsLogger({ publicUrl, token }: Pairing): Setup {
  return setup(null, null, {
    URL: `${publicUrl}/ingest/gpslogger/${token}?lat=%LAT&lon=%LON&timestamp=%TIMESTAMP&accuracy=%ACC&speed=%SPD`,
    'HTTP method': 'GET',
    'Logging interval (seconds)': INTERVAL_SECONDS,
  });
}

function script({ publicUrl, token }: Pairing): Setup {
  return setup(null, null, {
    URL: `${publicUrl}/ingest/fixes`,
    Header: `Authorization: Bearer ${token}`,
    Body: '{"fixes":[{"time":"2026-03-04T09:00:00Z","lat":48.2,"lon":16.37,"accuracy":10}]}',
  });
}

export const SETUPS: Record<AppId, (pairing: Pairing) => Setup> = {
  owntracks: ownTracks,
  overland,
  'traccar-client': traccarClient,
  osmand: osmAnd,
  gpslogger: gpsLogger,
  script,
};
