import type { Reading } from '@sojourn/core/geo';
import { isoTime } from '@sojourn/core/time';
import { type JsonObject, objectOf, textOf } from '../files/values/json.ts';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import type { Refusal } from '../push/protocol.ts';
import { KNOTS, parseJson, readingOf, timeOf } from '../push/values.ts';
import { type TrackedDevice, type Tracker, usable } from './tracker.ts';

function readDevice({ id, name, lastUpdate, positionId }: JsonObject): TrackedDevice {
  const position = positionId === 0 ? 'none' : 'coordinates';
  return { id: textOf(id), name: textOf(name), lastSeenAt: timeOf(lastUpdate), position };
}

function readPosition(row: JsonObject): Reading | Refusal {
  // For a message with no fix, Traccar stores the last position again.
  if (row.valid === false || row.outdated === true) return 'no-position';
  const position = positionOf(row.latitude, row.longitude);
  return readingOf(position, timeOf(row.fixTime), accuracyOf(row.accuracy), speedOf(row.speed, KNOTS));
}

/** A token is signed, not encrypted: one byte for the signature's length, the signature, and then JSON. */
function tokenExpiry(token: string): number | undefined {
  const bytes = Buffer.from(token, 'base64url');
  return timeOf(objectOf(parseJson(bytes.subarray(1 + (bytes[0] ?? 0)).toString())).e);
}

export const traccar: Tracker = {
  name: 'Traccar',
  deviceId: { pattern: /^\d{1,12}$/, description: "the device's number in Traccar, not its identifier" },
  devices: {
    path: '/api/devices',
    read: (json) => (Array.isArray(json) ? json.map(objectOf).map(readDevice) : undefined),
  },
  history: (deviceId, { from, to }) => ({
    path: '/api/positions',
    query: { deviceId, from: isoTime(from), to: isoTime(to) },
    read: (json) => (Array.isArray(json) ? usable(json.map(objectOf).map(readPosition)) : undefined),
  }),
  refuses(status, body) {
    // Traccar answers most errors with a 400 and a stack trace. A deleted device gives the same denial as another
    // user's.
    if (status !== 400 || !body.includes('SecurityException')) return undefined;
    return body.includes('Device access denied') ? 'device' : 'credentials';
  },
  tokenExpiry,
};
