import type { Reading } from '@sojourn/core/geo';
import { objectOf } from '../files/values/json.ts';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOf } from '../files/values/positions.ts';
import {
  type Contents,
  contentsOf,
  contentsOfBatch,
  MAX_BATCH_BYTES,
  MAX_BATCH_FIXES,
  type Protocol,
  type Refusal,
  type Reply,
  type Upload,
} from './protocol.ts';
import { parseJson, readingOf, timeOf } from './values.ts';

const TOO_LARGE = `fixes: send at most ${MAX_BATCH_FIXES} fixes, and ${MAX_BATCH_BYTES / 2 ** 20} MB, at a time`;
const UNREADABLE =
  'fixes: the body must be JSON like {"fixes":[{"time":"2026-03-04T09:00:00Z","lat":48.2,"lon":16.4}]}';

export function readFix(fix: unknown): Reading | Refusal {
  const { time, lat, lon, accuracy, speed } = objectOf(fix);
  return readingOf(positionOf(lat, lon), timeOf(time), accuracyOf(accuracy), speedOf(speed));
}

function read({ body }: Upload): Contents {
  const { fixes } = objectOf(parseJson(body));
  if (!Array.isArray(fixes)) return contentsOf('unreadable');
  return fixes.length > MAX_BATCH_FIXES ? contentsOf('too-large') : contentsOfBatch(fixes.map(readFix));
}

/** Unlike an app, a script does not resend for ever, so it is told what was wrong. */
function reply({ readings, refusals, refusedIndexes }: Contents): Reply {
  if (!refusedIndexes) {
    const [status, message] = refusals[0] === 'too-large' ? [413, TOO_LARGE] : [400, UNREADABLE];
    return { status, body: JSON.stringify({ field: 'fixes', message }) };
  }
  const refused = refusedIndexes.map((index, nth) => ({ index, reason: refusals[nth] }));
  return { status: 200, body: JSON.stringify({ accepted: readings.length, refused }) };
}

export const script: Protocol = { maxBodyBytes: MAX_BATCH_BYTES, read, reply };
