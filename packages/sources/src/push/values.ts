import { isUsablePosition, type Position, type Reading } from '@sojourn/core/geo';
import { SECOND } from '@sojourn/core/time';
import { jsonLimitExceeded } from '@sojourn/runtime/json-size';
import { METRES_A_SECOND, numberOf } from '../files/values/numbers.ts';
import { ALWAYS_QUICK_BYTES, type Refusal } from './protocol.ts';

export const KILOMETRES_AN_HOUR = { scale: METRES_A_SECOND.get('kmh') };
export const KNOTS = { scale: METRES_A_SECOND.get('knots') };

/**
 * A smaller number is in seconds, and a larger one in milliseconds: this is the year 5138 as seconds, and 1973 as
 * milliseconds.
 */
const MIN_EPOCH_MS = 1e11;
const LATEST_TIME = Date.UTC(9999, 0);
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+ -]\d\d:?\d\d)?$/i;

/** Twice what the largest batch of any app holds. */
const MAX_JSON_VALUES = 500_000;

/** Undefined where the text is not JSON, or is far more intricate than any app's. */
export function parseJson(text: string): unknown {
  if (text.length > ALWAYS_QUICK_BYTES && jsonLimitExceeded(text, MAX_JSON_VALUES)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function parseIsoTime(value: unknown, zoneIfNone: string | undefined): number {
  const [, date, clock, zone = zoneIfNone] = (typeof value === 'string' && DATE_AND_TIME.exec(value.trim())) || [];
  // An unescaped plus in a query arrives as a space.
  return date && zone ? Date.parse(`${date}T${clock}${zone.replace(' ', '+').toUpperCase()}`) : Number.NaN;
}

/** Reads epoch seconds or milliseconds, or ISO 8601. Implausible dates pass, as detection deals with wrong clocks. */
export function timeOf(value: unknown, zoneIfNone?: 'Z'): number | undefined {
  const count = numberOf(value) ?? Number.NaN;
  const time = Number.isNaN(count) ? parseIsoTime(value, zoneIfNone) : count < MIN_EPOCH_MS ? count * SECOND : count;
  return time > 0 && time < LATEST_TIME ? Math.round(time) : undefined;
}

export function readingOf(
  position: Position | undefined,
  time: number | undefined,
  accuracy: number | undefined,
  speed: number | undefined,
): Reading | Refusal {
  if (!position || !isUsablePosition(position)) return 'no-position';
  if (time === undefined) return 'no-time';
  return { lat: position.lat, lon: position.lon, time, accuracy, speed, written: undefined, hint: undefined };
}
