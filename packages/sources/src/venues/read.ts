import { isUsablePosition, type Position, type Ring } from '@sojourn/core/geo';
import { InputError } from '@sojourn/runtime/errors';
import { gunzip } from '../files/archive.ts';
import { binaryKindOf } from '../files/binary.ts';
import { columnAt } from '../files/columns.ts';
import { decode, rejoin } from '../files/content.ts';
import { Findings, type ReadOptions, type Skip, UnknownFormatError } from '../files/findings.ts';
import { readCsv } from '../files/formats/csv.ts';
import { JsonSplitter } from '../files/json-splitter.ts';
import { ringsOf } from '../files/polygon.ts';
import type { Row } from '../files/row.ts';
import { GZIP, ZIP } from '../files/unpacker.ts';
import { type JsonObject, listOf, objectOf, textOf } from '../files/values/json.ts';
import { positionOfLonLat } from '../files/values/positions.ts';
import { type FieldIndexes, findFields, readFields, type VenueFields } from './fields.ts';

export { nameOf } from '../files/values/json.ts';
export type { Skip };

/** A venue as a file lists it. It has one or more shapes, each a point or a polygon. */
export interface ListedVenue extends VenueFields {
  name: string;
  shapes: (Position | Ring[])[];
}

export type VenueReadOptions = Pick<ReadOptions, 'encoding' | 'asFields'>;
type Shapes = (Position | (Position | undefined)[][] | undefined)[];
type Add = (fields: VenueFields, shapes: Shapes) => void;

const READABLE = 'Venues are read from OpenStreetMap’s .osm.pbf, GeoJSON, or CSV with the columns name,lat,lon.';

/** Hands each venue of a CSV or GeoJSON file to `take`, and says what it skipped. */
export async function readVenues(
  bytes: AsyncGenerator<Uint8Array>,
  options: VenueReadOptions,
  take: (venue: ListedVenue) => void,
): Promise<Skip[]> {
  const found = new Findings(options);
  const add: Add = ({ name, ...fields }, given) => {
    const positions = given.flat(2);
    if (!name) found.skip('no name');
    else if (positions.length === 0 || positions.includes(undefined)) found.skip('no coordinates');
    else if (!(positions as Position[]).every(isUsablePosition)) found.skip('the coordinates are not a position');
    else take({ name, ...fields, shapes: (given as (Position | Position[][])[]).map(shapeOf) });
  };
  const text = decode(unpacked(bytes, options), options);
  const { value: opening = '' } = await text.next();
  if (opening === '') throw new InputError('the file is empty.');
  if (opening.trimStart().startsWith('<')) throw new InputError(`this seems to be XML or a web page. ${READABLE}`);
  const read = /^\s*(\{|\[\s*[\]{])/.test(opening) ? readFeatures : readTable;
  await read(rejoin(opening, text), found, add).catch((error) => {
    throw error instanceof UnknownFormatError
      ? new InputError(`it starts with neither JSON nor a header that names a position. ${READABLE}`)
      : error;
  });
  return found.take().skipped;
}

function shapeOf(shape: Position | Position[][]): Position | Ring[] {
  return Array.isArray(shape) ? shape.map((ring): Ring => ring.map(({ lat, lon }) => [lon, lat])) : shape;
}

async function* unpacked(bytes: AsyncGenerator<Uint8Array>, options: VenueReadOptions): AsyncGenerator<Uint8Array> {
  const head = Buffer.from((await bytes.next()).value ?? []);
  const startsWith = (mark: Buffer): boolean => head.subarray(0, mark.length).equals(mark);
  if (startsWith(ZIP)) throw new InputError('this is a zip or a workbook. Unpack it, or save it as CSV.');
  const kind = !startsWith(GZIP) && binaryKindOf(head, options.encoding);
  if (kind) throw new InputError(`this seems to be ${kind}. ${READABLE}`);
  const whole = rejoin<Uint8Array>(head, bytes);
  yield* startsWith(GZIP) ? gunzip(whole) : whole;
}

async function readTable(text: AsyncIterable<string>, found: Findings, add: Add): Promise<void> {
  let [endsInMidLine, isRowShort] = [false, false];
  async function* watched(): AsyncGenerator<string> {
    for await (const chunk of text) {
      if (chunk) endsInMidLine = !/[\r\n]\s*$/.test(chunk.slice(-100));
      yield chunk;
    }
  }
  const reader = (names: string[]): ((row: Row) => void) => {
    const indexes = findFields(names);
    if (indexes.some(([field, places]) => field === 'name' && places.length === 0)) {
      throw new InputError(`it has no column of names. ${READABLE}`);
    }
    const columns = names.map((name, index) => columnAt(index, name));
    const last = columns.findLast((_, index) => names[index]?.trim());
    return (row) => {
      isRowShort = row.cell(last) === undefined;
      add(
        readFields(indexes, (index) => row.cell(columns[index])),
        [row.position()],
      );
    };
  };
  for await (const _ of readCsv(watched(), found, reader));
  if (endsInMidLine && isRowShort) {
    throw found.refusal('the file stops in mid-row, and may be cut short. If it is whole, end it with a line break.');
  }
}

function shapesOf({ type, coordinates, geometries }: JsonObject): Shapes {
  const parts = listOf(coordinates);
  switch (textOf(type).toLowerCase()) {
    case 'point':
      return [positionOfLonLat(parts)];
    case 'multipoint':
      return parts.map(positionOfLonLat);
    case 'linestring':
      return [positionOfLonLat(parts[parts.length >> 1])];
    case 'polygon':
      return [ringsOf(parts)];
    case 'multipolygon':
      return parts.map(ringsOf);
    default:
      return listOf(geometries).map(objectOf).flatMap(shapesOf);
  }
}

/** A feature collection, a list of features, or one feature on each line. */
async function readFeatures(text: AsyncIterable<string>, found: Findings, add: Add): Promise<void> {
  let known = { keys: '', indexes: [] as FieldIndexes };
  found.unit = 'feature';
  const read = (value: unknown): void => {
    const feature = objectOf(value);
    if (Array.isArray(feature.features)) {
      feature.features.forEach(read);
      return;
    }
    found.index++;
    const properties = objectOf(feature.properties);
    const [keys, values] = [Object.keys(properties), Object.values(properties)];
    if (known.keys !== keys.join()) known = { keys: keys.join(), indexes: findFields(keys) };
    const fields = readFields(known.indexes, (index) => values[index]);
    add({ ...fields, id: textOf(feature.id) || fields.id }, shapesOf(objectOf(feature.geometry)));
  };
  const splitter = new JsonSplitter({
    streams: (key) => key === 'features',
    members: (values) => values.forEach(read),
    root: read,
  });
  for await (const chunk of text) splitter.write(chunk);
  splitter.end();
}
