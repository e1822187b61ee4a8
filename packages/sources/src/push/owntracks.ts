import type { Hint, Reading } from '@sojourn/core/fix';
import { isObject, type JsonObject, textOf } from '../files/values/json.ts';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import { decrypt } from './owntracks-encryption.ts';
import { type Contents, contentsOf, type Protocol, type Refusal, type Reply, type Upload } from './protocol.ts';
import { KILOMETRES_AN_HOUR, parseJson, readingOf, timeOf } from './values.ts';

const NOTHING_TO_SAY: Reply = { status: 200, body: '[]' };

function hintOf({ _type, t, event }: JsonObject): Hint | undefined {
  if (_type === 'location') return t === 'p' ? 'ping' : t === 'v' ? 'stopped' : undefined;
  return event === 'enter' ? 'entered' : event === 'leave' ? 'exited' : undefined;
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
  reading.hint = hintOf(message);
  return reading;
}

function readMessage(message: unknown): Contents {
  if (!isObject(message)) return contentsOf('unreadable');
  const type = message._type;
  if (type === 'location' || type === 'transition') return contentsOf(ownTracksReading(message));
  return contentsOf(typeof type === 'string' ? 'not-a-fix' : 'unreadable');
}

function read({ body, encryptionKey }: Upload): Contents {
  if (body === '') return contentsOf('not-a-fix');
  const message = parseJson(body);
  if (!isObject(message) || message._type !== 'encrypted') return readMessage(message);
  const opened = encryptionKey && decrypt(textOf(message.data), encryptionKey);
  return opened ? readMessage(parseJson(opened)) : contentsOf('wrong-key');
}

export const ownTracks: Protocol = { maxBodyBytes: 1024 * 1024, read, reply: () => NOTHING_TO_SAY };
