import { type Findings, UnknownFormatError } from './findings.ts';
import { readGeoJson } from './formats/geojson.ts';
import { readFlatObject } from './formats/table.ts';
import { JsonSplitter } from './json-splitter.ts';
import { isObject, type JsonObject } from './values/json.ts';

/** Returns whether the record was of its format. */
type RecordReader = (record: JsonObject, found: Findings) => boolean;

const READERS: RecordReader[] = [readGeoJson, readFlatObject];

/** Lists that show a file to be a location file even when they are empty. */
const LOCATION_LISTS = [
  'locations',
  'features',
  'timelineObjects',
  'timelineEdits',
  'semanticSegments',
  'rawSignals',
  'waypoints',
];
const OTHER_LISTS = ['items', 'checkins', 'data', 'points', 'positions', 'fixes', 'places'];

/** Every JSON format is a list of records, and each record is recognised by its own shape. */
export async function* readJson(text: AsyncIterable<string>, found: Findings): AsyncGenerator<void> {
  let isLocationFile = false;
  let records = 0;
  let list = '';
  const read = (value: unknown): boolean => {
    const isKnown = isObject(value) && READERS.some((reader) => reader(value, found));
    isLocationFile ||= isKnown;
    return isKnown;
  };
  const advance = (key: string): void => {
    if (key !== list) records = 0;
    list = key;
    found.unit = key === 'features' ? 'feature' : `${key} record`.trim();
    found.index = ++records;
  };
  let hadList = false;
  const splitter = new JsonSplitter({
    streams: (key) => LOCATION_LISTS.includes(key) || OTHER_LISTS.includes(key),
    members(values, key) {
      hadList = key !== '';
      isLocationFile ||= LOCATION_LISTS.includes(key) || (key === '' && values.length === 0 && records === 0);
      for (const value of values) {
        advance(key);
        if (!read(value)) found.skip('not a location or a place');
      }
    },
    root(value) {
      if (!hadList) advance('');
      if (!read(value) && !hadList) found.skip('not a location or a place');
      hadList = false;
    },
  });
  for await (const chunk of text) {
    splitter.write(chunk);
    yield;
  }
  splitter.end();
  if (!isLocationFile)
    throw new UnknownFormatError('this JSON holds no locations or places in a form that Sojourn reads.');
}
