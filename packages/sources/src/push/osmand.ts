import type { Reading } from '@sojourn/core/geo';
import { accuracyOf, speedOf } from '../files/values/numbers.ts';
import { positionOf, positionOfPair } from '../files/values/positions.ts';
import { contentsOf, type Protocol, type Refusal, type Upload } from './protocol.ts';
import { readingOf, timeOf } from './values.ts';

/** Three apps send the same keys, and mean different things by them. */
export interface Dialect {
  accuracyKeys: string[];
  metresASecond(speed: string | undefined): number | undefined;
}

/** Reads one fix from the URL's query, a form-encoded body, or both. */
export function readPairs({ query, body, received }: Upload, dialect: Dialect): Reading | Refusal {
  const pairs = new Map(
    Array.from(new URLSearchParams(`${query}&${body}`), ([key, text]) => [key.toLowerCase(), text]),
  );
  const first = (...keys: string[]): string | undefined => keys.map((key) => pairs.get(key)).find(Boolean);
  const position = positionOf(first('lat'), first('lon')) ?? positionOfPair(first('location'));
  // A heartbeat.
  if (!position) return 'not-a-fix';
  if (/^(false|0)$/i.test(first('valid') ?? '')) return 'no-position';
  const time = first('timestamp', 'time');
  return readingOf(
    position,
    time === undefined ? received : timeOf(time, 'Z'),
    accuracyOf(first(...dialect.accuracyKeys)),
    dialect.metresASecond(first('speed', 'spd')),
  );
}

export function singleFixProtocol(read: (upload: Upload) => Reading | Refusal): Protocol {
  return {
    maxBodyBytes: 64 * 1024,
    read: (upload) => contentsOf(read(upload)),
    reply: () => ({ status: 200, body: '{}' }),
  };
}

/** What the app calls `hdop` is its accuracy in metres. */
const OSMAND: Dialect = { accuracyKeys: ['accuracy', 'hdop'], metresASecond: speedOf };

export const osmAnd: Protocol = singleFixProtocol((upload) => readPairs(upload, OSMAND));
