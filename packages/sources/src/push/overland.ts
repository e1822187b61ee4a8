import type { Hint, Reading } from '@sojourn/core/geo';
import { objectOf } from '../files/values/json.ts';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOfLonLat } from '../files/values/positions.ts';
import {
  type Contents,
  contentsOf,
  contentsOfBatch,
  MAX_BATCH_BYTES,
  MAX_BATCH_FIXES,
  type Protocol,
  type Refusal,
  type Upload,
} from './protocol.ts';
import { parseJson, readingOf, timeOf } from './values.ts';

function readFeature(feature: unknown): (Reading | Refusal)[] {
  const { geometry, properties } = objectOf(feature);
  const { action, type, timestamp, horizontal_accuracy, speed, arrival_date, departure_date } = objectOf(properties);
  const position = positionOfLonLat(objectOf(geometry).coordinates);
  const at = (time: unknown, hint?: Hint): Reading | Refusal => {
    const reading = readingOf(position, timeOf(time), accuracyOf(horizontal_accuracy), speedOf(speed));
    return typeof reading === 'string' ? reading : { ...reading, hint };
  };
  // The app's log entries and trips carry a stale position.
  if (action !== 'visit') return [action || type === 'trip' ? 'not-a-fix' : at(timestamp)];
  // A visit's timestamp is when it was reported, which may be long after, and far away.
  const ends = [
    ...(arrival_date ? [at(arrival_date, 'stopped')] : []),
    ...(departure_date ? [at(departure_date, 'resumed')] : []),
  ];
  return ends.length > 0 ? ends : ['no-time'];
}

/**
 * Ignores the body's `current` position. It comes again in a later batch, and taking it now would make the rest of the
 * backlog count as late.
 */
function read({ body }: Upload): Contents {
  const { locations } = objectOf(parseJson(body));
  if (!Array.isArray(locations)) return contentsOf('unreadable');
  return locations.length > MAX_BATCH_FIXES ? contentsOf('too-large') : contentsOfBatch(locations.flatMap(readFeature));
}

export const overland: Protocol = {
  maxBodyBytes: MAX_BATCH_BYTES,
  read,
  reply: () => ({ status: 200, body: '{"result":"ok"}' }),
};
