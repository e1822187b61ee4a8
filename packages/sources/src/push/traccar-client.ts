import type { Hint, Reading } from '@sojourn/core/geo';
import { isObject, type JsonObject, objectOf } from '../files/values/json.ts';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import { type Dialect, readPairs, singleFixProtocol } from './osmand.ts';
import type { Protocol, Refusal } from './protocol.ts';
import { KNOTS, parseJson, readingOf, timeOf } from './values.ts';

/** Versions up to 8 send a query, and version 10 a form. */
const PAIRS: Dialect = { accuracyKeys: ['accuracy'], metresASecond: (speed) => speedOf(speed, KNOTS) };

function hintOf({ event, is_moving }: JsonObject): Hint | undefined {
  if (event === 'heartbeat') return 'ping';
  return event === 'motionchange' && is_moving === false ? 'stopped' : undefined;
}

/** Version 9, whose speed is in metres a second. */
function readJson(body: string): Reading | Refusal {
  const { location } = objectOf(parseJson(body));
  if (!isObject(location)) return 'unreadable';
  const { latitude, longitude, accuracy, speed } = objectOf(location.coords);
  const position = positionOf(latitude, longitude);
  const reading = readingOf(position, timeOf(location.timestamp), accuracyOf(accuracy), speedOf(speed));
  return typeof reading === 'string' ? reading : { ...reading, hint: hintOf(location) };
}

export const traccarClient: Protocol = singleFixProtocol((upload) =>
  upload.body.trimStart().startsWith('{') ? readJson(upload.body) : readPairs(upload, PAIRS),
);
