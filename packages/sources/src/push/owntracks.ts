import type { Hint, Reading } from '@sojourn/core/geo';
import { isObject, type JsonObject, listOf, objectOf, textOf } from '../files/values/json.ts';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import { decrypt } from './owntracks-encryption.ts';
import { ownRegionIds } from './owntracks-regions.ts';
import {
  type Contents,
  contentsOf,
  type EncryptionKeys,
  type Protocol,
  type Refusal,
  type Reply,
  type Upload,
} from './protocol.ts';
import { KILOMETRES_AN_HOUR, parseJson, readingOf, timeOf } from './values.ts';

const EMPTY_REPLY: Reply = { status: 200, body: '[]' };

/** iOS marks the start and the end of a visit alike. Above this speed, in metres a second, it is the end. */
const MAX_STOPPED_MPS = 1;

function hintOf({ _type, t, event }: JsonObject, { speed = 0 }: Reading): Hint | undefined {
  if (_type === 'transition') return event === 'enter' ? 'entered' : event === 'leave' ? 'exited' : undefined;
  if (t === 'p') return 'ping';
  return t === 'v' && speed <= MAX_STOPPED_MPS ? 'stopped' : undefined;
}

/** Reads a `location` or a `transition`. */
export function ownTracksReading(message: JsonObject): Reading | Refusal {
  const reading = readingOf(
    positionOf(message.lat, message.lon),
    timeOf(message.tst),
    accuracyOf(message.acc),
    speedOf(message.vel, KILOMETRES_AN_HOUR),
  );
  if (typeof reading === 'string') return reading;
  if (message.created_at !== undefined) reading.written = timeOf(message.created_at);
  reading.hint = hintOf(message, reading);
  return reading;
}

function readMessage(message: unknown): Contents {
  if (!isObject(message)) return contentsOf('unreadable');
  const type = message._type;
  if (type === 'location' || type === 'transition') return contentsOf(ownTracksReading(message));
  if (type === 'waypoint' || type === 'waypoints') {
    const complete = type === 'waypoints';
    const regions = complete ? listOf(message.waypoints).map(objectOf) : [message];
    return { ...contentsOf('not-a-fix'), ownRegions: { ids: ownRegionIds(regions), complete } };
  }
  return contentsOf(typeof type === 'string' ? 'not-a-fix' : 'unreadable');
}

export function readEncrypted(data: string, { encryptionKey, formerKey }: EncryptionKeys): Contents {
  const opened = (encryptionKey && decrypt(data, encryptionKey)) || (formerKey && decrypt(data, formerKey));
  return opened ? readMessage(parseJson(opened)) : { ...contentsOf('wrong-key'), unopened: data };
}

function read(upload: Upload): Contents {
  if (upload.body === '') return contentsOf('not-a-fix');
  const message = parseJson(upload.body);
  const isEncrypted = isObject(message) && message._type === 'encrypted';
  return isEncrypted ? readEncrypted(textOf(message.data), upload) : readMessage(message);
}

export const ownTracks: Protocol = { maxBodyBytes: 1024 * 1024, read, reply: () => EMPTY_REPLY };
