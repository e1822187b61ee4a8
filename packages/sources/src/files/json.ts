import { type Findings, UnknownFormatError } from './findings.ts';
import { readGeoJson } from './formats/geojson.ts';
import { EditedSegments } from './formats/google-edits.ts';
import { readGoogleEdit, readGoogleRecord } from './formats/google-records.ts';
import { readGoogleSavedPlace } from './formats/google-saved-places.ts';
import { readGoogleSemantic } from './formats/google-semantic.ts';
import { readGoogleTimeline } from './formats/google-timeline.ts';
import { readOwnTracksMessage } from './formats/owntracks.ts';
import { readSwarmCheckin, readSwarmVisit } from './formats/swarm.ts';
import { readFlatObject } from './formats/table.ts';
import { type JsonHandler, JsonSplitter } from './json-splitter.ts';
import { rowOf } from './layout.ts';
import { isObject, type JsonObject, objectOf } from './values/json.ts';
import { OPENING_TIMES } from './values/times.ts';

/** Each returns whether the record was of its format. The most specific come first. */
const READERS: ((record: JsonObject, found: Findings) => boolean)[] = [
  readGoogleRecord,
  readGoogleEdit,
  readGoogleSemantic,
  readGoogleTimeline,
  readGoogleSavedPlace,
  readGeoJson,
  readOwnTracksMessage,
  readSwarmVisit,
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
  try {
    for await (const chunk of text) {
      splitter.write(chunk);
      records.readRoots();
      yield;
    }
    splitter.end();
  } finally {
    records.end();
  }
  if (!records.areLocations) {
    throw new UnknownFormatError('this JSON holds no locations or places in a form that Sojourn reads.');
  }
}

function timeOf(value: unknown): unknown {
  const record = objectOf(value);
  return rowOf(isObject(record.properties) ? record.properties : record).firstTime();
}

class Records implements JsonHandler {
  areLocations = false;
  readonly #found: Findings;
  readonly #counts = new Map<string, number>();
  readonly #edits: EditedSegments;
  /** JSON Lines are read a chunk at a time, like a list, so that the first few show whether the newest come first. */
  readonly #roots: unknown[] = [];

  constructor(found: Findings) {
    this.#found = found;
    this.#edits = new EditedSegments(found);
  }

  streams(key: string): boolean {
    return KEYS.includes(key);
  }

  members(values: unknown[], key: string): void {
    this.readRoots();
    const isEmptyFile = key === '' && values.length === 0 && this.#counts.size === 0;
    this.areLocations ||= isEmptyFile || LOCATION_LISTS.includes(key);
    this.#found.unit = key === 'features' ? 'feature' : `${key} record`.trim();
    let count = this.#counts.get(key) ?? 0;
    if (count === 0 && this.#found.times.isUnread)
      this.#found.times.restart(values.slice(0, OPENING_TIMES).map(timeOf));
    for (const value of values) {
      this.#found.index = ++count;
      if (!this.#read(value)) this.#found.skip('not a location or a place');
    }
    this.#counts.set(key, count);
  }

  root(value: unknown): void {
    this.#roots.push(value);
  }

  readRoots(): void {
    if (this.#roots.length > 0) this.members(this.#roots.splice(0), '');
  }

  /** Adds the buffered records. It runs after an error too, as what came before that is still valid. */
  end(): void {
    this.readRoots();
    this.#edits.end();
  }

  #read(value: unknown): boolean {
    if (!isObject(value)) return false;
    if (this.#edits.take(value) || READERS.some((reader) => reader(value, this.#found))) {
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
