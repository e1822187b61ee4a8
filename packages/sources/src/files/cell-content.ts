import { type Columns, columnAt, normaliseName } from './columns.ts';
import { hasDateAndClock } from './values/dates.ts';
import { isObject, type JsonObject, textOf } from './values/json.ts';
import { isBlank } from './values/numbers.ts';
import { positionOfPair } from './values/positions.ts';

/**
 * The keys of nested objects that describe the record itself. Others, such as a photo's `creationTime`, are ignored.
 */
const NESTED_VALUE_KEYS =
  /^(location|position|point|coords|coordinates?|latlng|center|gps|geo|place(reference)?|attributes|properties|extras|payload|data)$/;
const VALUE_IN_TEXT =
  /(?<![a-z_]|(?:vertical|altitude|speed|bearing|max|avg|average|desired)\.? )((?:horizontal|gps)?_?accuracy|h?acc|speed|velocity)(?: ?\(([a-z/]+)\))? ?[:=] ?(-?\d+(?:[.,]\d+)?(?: ?(?:km\/h|m\/s|kmh|kph|mph|knots|kn|km|ft|m)\b)?)/gi;
const MENTIONS_VALUE = /acc|speed|velocity/i;
const MAX_TEXT_CHARACTERS = 4096;
/** A WKT point, a `geo:` URI, or two numbers with enough decimals to be coordinates. */
const EVIDENT_POSITION = /^((srid=\d+;)?point ?z? ?\(|geo:|\(?-?\d{1,2}\.\d{4,}°?, ?-?\d{1,3}\.\d{4,}°?\)?$)/i;
/**
 * An id or a distance can look like Unix time or a spreadsheet's day count, so a number is a time only under such a
 * name.
 */
const TIME_NAME = /time|date|stamp|epoch|seen|zeit|datum/;
const NUMERIC_TIME = /^(1\d{9}(\d{3})?(\.\d+)?|[34]\d{4}[.,]\d+)$/;
const ELAPSED = /^\d{1,4}([.,]\d+)?$/;
const RECORD_DATE_NAME = /creat|updat|modif|chang|saved|added|publish|edit|import|upload|insert|expir|geocod/;

/** The values that one cell holds inside it: as an object, as JSON, or in text such as `Accuracy: 12 m`. */
export function valuesIn(cell: unknown, name: string): JsonObject | undefined {
  if (typeof cell !== 'string') return isObject(cell) && NESTED_VALUE_KEYS.test(normaliseName(name)) ? cell : undefined;
  if (cell.startsWith('{')) {
    try {
      return JSON.parse(cell);
    } catch {
      // Other notations with braces are searched as text.
    }
  }
  if (!MENTIONS_VALUE.test(cell)) return undefined;
  const text = cell.slice(0, MAX_TEXT_CHARACTERS).replace(/(?:<[^<>]*>|['"±\s])+/g, ' ');
  const matches = [...text.matchAll(VALUE_IN_TEXT)];
  if (matches.length === 0) return undefined;
  return Object.fromEntries(matches.map(([, key, unit = '', value]) => [`${key} ${unit}`, value]));
}

function isTime(text: string, name: string): boolean {
  return NUMERIC_TIME.test(text) ? TIME_NAME.test(normaliseName(name)) : hasDateAndClock(text);
}

export interface Heading {
  key: string | number;
  name: string;
}

type Cells = Record<string | number, unknown>;

/** Adds the position and time columns that no header named, where the content of the `unmatched` cells shows them. */
export function withInferredColumns(columns: Columns, unmatched: Heading[], cells: Cells): Columns {
  return withInferredTime(withInferredPosition(columns, unmatched, cells), unmatched, cells);
}

function withInferredPosition(columns: Columns, unmatched: Heading[], cells: Cells): Columns {
  const { lat, latE7, position, lonLat, name } = columns;
  const text = position ? textOf(cells[position.key]) : '';
  if (/^\p{L}{2}/u.test(text) && Number.isNaN(positionOfPair(text)?.lat ?? Number.NaN) && !isBlank(text)) {
    // A "Location" column that holds words is the place's name.
    return withInferredPosition({ ...columns, name: name ?? position, position: undefined }, unmatched, cells);
  }
  if (lat ?? latE7 ?? position ?? lonLat) return columns;
  const pair = unmatched.find(({ key }) => EVIDENT_POSITION.test(textOf(cells[key])));
  return pair ? { ...columns, position: columnAt(pair.key, pair.name) } : columns;
}

function withInferredTime(columns: Columns, unmatched: Heading[], cells: Cells): Columns {
  const { time, date, moment, created } = columns;
  // A "time" may count the seconds since the start.
  if (date || moment || (time && !ELAPSED.test(textOf(cells[time.key])))) return columns;
  const times = unmatched.filter(({ key, name }) => isTime(textOf(cells[key]), name));
  const best = times.find(({ name }) => !RECORD_DATE_NAME.test(normaliseName(name)));
  if (best) return { ...columns, [time ? 'time' : 'moment']: columnAt(best.key, best.name) };
  return times[0] && !created ? { ...columns, created: columnAt(times[0].key, times[0].name) } : columns;
}
