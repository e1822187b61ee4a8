import { type Findings, UnknownFormatError } from './findings.ts';
import { readGeoJson } from './formats/geojson.ts';
import { readGoogleEdit, readGoogleRecord } from './formats/google-records.ts';
import { readGoogleSavedPlace } from './formats/google-saved-places.ts';
import { readGoogleSemantic } from './formats/google-semantic.ts';
import { readGoogleTimeline } from './formats/google-timeline.ts';
import { readOwnTracksMessage } from './formats/owntracks.ts';
import { readSwarmCheckin } from './formats/swarm.ts';
import { readFlatObject } from './formats/table.ts';
import { type JsonHandler, JsonSplitter } from './json-splitter.ts';
import { isObject, type JsonObject } from './values/json.ts';

/** Each returns whether the record was of its format. The more particular come first. */
const READERS: ((record: JsonObject, found: Findings) => boolean)[] = [
  readGoogleRecord,
  readGoogleEdit,
  readGoogleSemantic,
  readGoogleTimeline,
  readGoogleSavedPlace,
  readGeoJson,
  readOwnTracksMessage,
  readSwarmCheckin,
  readFlatObject,
];

/** Lists that show a file to be a location file even when they are empty. */
const LOCATION_LISTS = ['locations', 'features', 'timelineObjects', 'timelineEdits', 'semanticSegments', 'rawSignals'];
/** Other keys that lead to records, at the top or inside one another. */
const WRAPPERS = [
  'waypoints',
  'items',
  'checkins',
  'response',
  'data',
  'points',
  'positions',
  'fixes',
  'places',
  'visits',
  'userLocationProfile',
  'frequentPlaces',
];
const KEYS = [...LOCATION_LISTS, ...WRAPPERS];

/** Every JSON format is a list of records, and each record is recognised by its own shape. */
export async function* readJson(text: AsyncIterable<string>, found: Findings): AsyncGenerator<void> {
  const records = new Records(found);
  const splitter = new JsonSplitter(records);
  for await (const chunk of text) {
    splitter.write(chunk);
    yield;
  }
  splitter.end();
  if (!records.areLocations) {
    throw new UnknownFormatError('this JSON holds no locations or places in a form that Sojourn reads.');
  }
}

class Records implements JsonHandler {
  areLocations = false;
  readonly #found: Findings;
  readonly #counts = new Map<string, number>();

  constructor(found: Findings) {
    this.#found = found;
  }

  streams(key: string): boolean {
    return KEYS.includes(key);
  }

  members(values: unknown[], key: string): void {
    const isEmptyFile = key === '' && values.length === 0 && this.#counts.size === 0;
    this.areLocations ||= isEmptyFile || LOCATION_LISTS.includes(key);
    this.#found.unit = key === 'features' ? 'feature' : `${key} record`.trim();
    let count = this.#counts.get(key) ?? 0;
    for (const value of values) {
      this.#found.index = ++count;
      if (!this.#read(value)) this.#found.skip('not a location or a place');
    }
    this.#counts.set(key, count);
  }

  root(value: unknown): void {
    this.members([value], '');
  }

  #read(value: unknown): boolean {
    if (!isObject(value)) return false;
    if (READERS.some((reader) => reader(value, this.#found))) {
      this.areLocations = true;
      return true;
    }
    const keys = KEYS.filter((key) => typeof value[key] === 'object');
    const { unit, index } = this.#found;
    for (const key of keys) this.members([value[key]].flat(), key);
    Object.assign(this.#found, { unit, index });
    return keys.length > 0;
  }
}
