import type { Position } from '@sojourn/core/geo';
import { isBlank, numberOf } from './numbers.ts';

const PART = String.raw`(\d+(?:[.,]\d+)?(?:e-\d+)?)`;
const ANGLE = new RegExp(
  `^([nsew])? ?([+-])?${PART}(?:(?: ?[°o:d] ?| )${PART}(?:(?: ?['′’:] ?| )${PART})?)?[ °o'′’"”]*?([nsew])?$`,
);
/** A spreadsheet may show a negative number as (13.4) or 13.4-. */
const ACCOUNTING_MINUS = /^(?:\(([\d.,]+)\)|([\d.,]+)-)$/;
const MAX_ANGLE_CHARACTERS = 40;

/** Reads `52.52`, `52,52`, `52.52N`, `S 33° 55.5'` and `52°31'12"N`. NaN for anything else. */
function degreesOf(value: unknown, hemispheres: 'ns' | 'ew'): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return Number.NaN;
  const plain = Number(value);
  if (plain) return plain;
  const text = value.trim().normalize('NFKC').toLowerCase().replace(/[−–]/, '-').replace(/\s+/g, ' ');
  if (text.length > MAX_ANGLE_CHARACTERS) return Number.NaN;
  const [, before, sign, whole, minutes, seconds, after] = ANGLE.exec(text.replace(ACCOUNTING_MINUS, '-$1$2')) ?? [];
  const letter = before ?? after;
  if (whole === undefined || (letter && !hemispheres.includes(letter))) return Number.NaN;
  const [d = 0, m = 0, s = 0] = [whole, minutes, seconds].map((part) => Number(part?.replace(',', '.') ?? 0));
  if (m >= 60 || s >= 60 || (minutes && !Number.isInteger(d))) return Number.NaN;
  return (sign === '-' || letter === 's' || letter === 'w' ? -1 : 1) * (d + m / 60 + s / 3600);
}

/** Undefined where a coordinate is missing. One that cannot be read is NaN. */
export function positionOf(lat: unknown, lon: unknown): Position | undefined {
  const position = { lat: degreesOf(lat, 'ns'), lon: degreesOf(lon, 'ew') };
  return Number.isNaN(position.lat + position.lon) && (isBlank(lat) || isBlank(lon)) ? undefined : position;
}

/** Degrees times ten million. Some of Google's exports wrote negative ones as unsigned 32-bit numbers. */
export function positionOfE7(latE7: unknown, lonE7: unknown): Position | undefined {
  const lat = numberOf(latE7);
  const lon = numberOf(lonE7);
  if (lat === undefined || lon === undefined) return undefined;
  return { lat: (lat > 1.8e9 ? lat - 2 ** 32 : lat) / 1e7, lon: (lon > 1.8e9 ? lon - 2 ** 32 : lon) / 1e7 };
}

/** Latitude first, as in `48.2°, 16.37°` and `geo:48.2,16.37`; or a well-known-text `POINT (16.37 48.2)`. */
export function positionOfPair(value: unknown, isLonFirst = false): Position | undefined {
  if (typeof value !== 'string') return undefined;
  const point = /^(?:srid=4326;)?point ?z? ?\( ?(\S+) ([^\s)]+)/i.exec(value);
  if (point) return positionOf(point[2], point[1]);
  const text = value.replace(/^geo:|;[a-z]+=.*|[()Â]/gi, '').trim();
  const separator = [';', ', ', ','].find((mark) => text.includes(mark)) ?? ' ';
  const parts = text.split(separator, 4);
  // Four parts are two numbers with decimal commas, or something else: no safe reading exists.
  if (parts.length > 3) return { lat: Number.NaN, lon: Number.NaN };
  return isLonFirst ? positionOfLonLat(parts) : positionOf(parts[0], parts[1]);
}

const DEGREES = String.raw`(-?\d{1,3}(?:\.\d+)?)`;
const IN_MAP_LINK = [
  new RegExp(`!3d${DEGREES}!4d${DEGREES}`),
  new RegExp(
    `(?:/search/|/place/|[?&](?:q|query|ll)=(?:loc:)?)${DEGREES}(?:,|%2C)(?:\\+| |%20)?${DEGREES}(?=$|[/?&#])`,
    'i',
  ),
];

/** The pin of a Google Maps link. Its `@lat,lon` is only where the map was centred, so that is not read. */
export function positionOfMapLink(link: unknown): Position | undefined {
  if (typeof link !== 'string') return undefined;
  const match = IN_MAP_LINK.map((pattern) => pattern.exec(link)).find(Boolean);
  return match ? positionOf(match[1], match[2]) : undefined;
}

/** GeoJSON and KML put longitude first. */
export function positionOfLonLat(coordinates: unknown): Position | undefined {
  return Array.isArray(coordinates) ? positionOf(coordinates[1], coordinates[0]) : undefined;
}
