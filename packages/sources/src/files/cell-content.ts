import { type Columns, columnAt, spellingOf } from './columns.ts';
import { hasDateAndClock } from './values/dates.ts';
import { isObject, type JsonObject, textOf } from './values/json.ts';
import { isBlank } from './values/numbers.ts';
import { positionOfPair } from './values/positions.ts';

/** Members that hold the record's own values. Others, such as a photo's `creationTime`, describe something else. */
const OWN_PARTS =
  /^(location|position|point|coords|coordinates?|latlng|center|gps|geo|place(reference)?|attributes|properties|extras|payload|data)$/;
const VALUE_IN_TEXT =
  /(?<![a-z_]|(?:vertical|altitude|speed|bearing|max|avg|average|desired)\.? )((?:horizontal|gps)?_?accuracy|h?acc|speed|velocity)(?: ?\(([a-z/]+)\))? ?[:=] ?(-?\d+(?:[.,]\d+)?(?: ?(?:km\/h|m\/s|kmh|kph|mph|knots|kn|km|ft|m)\b)?)/gi;
const MENTIONS_VALUE = /acc|speed|velocity/i;
const LONGEST_TEXT = 4096;
/** Well-known text, a `geo:` address, or two numbers with the decimals of coordinates. */
const PLAIN_POSITION = /^((srid=\d+;)?point ?z? ?\(|geo:|\(?-?\d{1,2}\.\d{4,}°?, ?-?\d{1,3}\.\d{4,}°?\)?$)/i;
/** An id or a distance can look like Unix time or a spreadsheet's count of days, so a number is one only under such a name. */
const TIME_NAME = /time|date|stamp|epoch|seen|zeit|datum/;
const COUNTED_TIME = /^(1\d{9}(\d{3})?(\.\d+)?|[34]\d{4}[.,]\d+)$/;
const ELAPSED = /^\d{1,4}([.,]\d+)?$/;
const RECORD_DATE_NAME = /creat|updat|modif|chang|saved|added|publish|edit|import|upload|insert|expir|geocod/;

/** The values that one cell holds inside it: as an object, as JSON, or in text such as `Accuracy: 12 m`. */
export function valuesIn(cell: unknown, name: string): JsonObject | undefined {
  if (typeof cell !== 'string') return isObject(cell) && OWN_PARTS.test(spellingOf(name)) ? cell : undefined;
  if (cell.startsWith('{')) {
    try {
      return JSON.parse(cell);
    } catch {
      // Other notations with braces are searched as text.
    }
  }
  if (!MENTIONS_VALUE.test(cell)) return undefined;
  const text = cell.slice(0, LONGEST_TEXT).replace(/(?:<[^<>]*>|['"±\s])+/g, ' ');
  const matches = [...text.matchAll(VALUE_IN_TEXT)];
  if (matches.length === 0) return undefined;
  return Object.fromEntries(matches.map(([, key, unit = '', value]) => [`${key} ${unit}`, value]));
}

function isTime(text: string, name: string): boolean {
  return COUNTED_TIME.test(text) ? TIME_NAME.test(spellingOf(name)) : hasDateAndClock(text);
}

export interface Heading {
  key: string | number;
  name: string;
}

type Cells = Record<string | number, unknown>;

/** Adds the fields that no name gave, but the content of a row's `spare` cells makes plain. */
export function withPlainColumns(columns: Columns, spare: Heading[], cells: Cells): Columns {
  return withPlainTime(withPlainPosition(columns, spare, cells), spare, cells);
}

function withPlainPosition(columns: Columns, spare: Heading[], cells: Cells): Columns {
  const { lat, latE7, position, lonLat, name } = columns;
  const text = position ? textOf(cells[position.key]) : '';
  if (/^\p{L}{2}/u.test(text) && Number.isNaN(positionOfPair(text)?.lat ?? Number.NaN) && !isBlank(text)) {
    // Such a "Location" says what the place is called.
    return withPlainPosition({ ...columns, name: name ?? position, position: undefined }, spare, cells);
  }
  if (lat ?? latE7 ?? position ?? lonLat) return columns;
  const pair = spare.find(({ key }) => PLAIN_POSITION.test(textOf(cells[key])));
  return pair ? { ...columns, position: columnAt(pair.key, pair.name) } : columns;
}

function withPlainTime(columns: Columns, spare: Heading[], cells: Cells): Columns {
  const { time, date, moment, created } = columns;
  // A "time" may count the seconds since the start.
  if (date || moment || (time && !ELAPSED.test(textOf(cells[time.key])))) return columns;
  const times = spare.filter(({ key, name }) => isTime(textOf(cells[key]), name));
  const best = times.find(({ name }) => !RECORD_DATE_NAME.test(spellingOf(name)));
  if (best) return { ...columns, [time ? 'time' : 'moment']: columnAt(best.key, best.name) };
  return times[0] && !created ? { ...columns, created: columnAt(times[0].key, times[0].name) } : columns;
}
