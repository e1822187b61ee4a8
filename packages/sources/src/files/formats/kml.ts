import type { Position } from '@sojourn/core/geo';
import type { Findings } from '../findings.ts';
import { rowOf } from '../layout.ts';
import { LIMITS, TOO_LONG } from '../limits.ts';
import { addPlace } from '../place-settings.ts';
import { addPolygon } from '../polygon.ts';
import { positionOfLonLat } from '../values/positions.ts';
import type { XmlReader } from '../xml-reader.ts';
import { KmlTrack } from './kml-track.ts';
import { readRow } from './table.ts';

const DATE_ALONE = /^\d{4}(-\d\d){0,2}$/;
/** The description's key matches no field, so that its text is searched for values but never taken for the name. */
const DESCRIPTION = 'placemark description';
/**
 * The style of Organic Maps and MAPS.ME bookmarks. Their time is when they were saved, so they are places, not fixes.
 */
const BOOKMARK_STYLE = '#placemark-';

/** Geometries are kept as the text of their coordinates until the placemark ends, as its times may come last. */
interface Placemark {
  /** Its name and extended data. */
  properties: Map<string, string>;
  times: Map<string, string>;
  points: string[];
  lines: string[];
  polygons: { outline: string; holes: string[] }[];
  hasTrack: boolean;
  isBookmark?: boolean;
  /** Characters held, with an allowance for each value. */
  size: number;
}

export class KmlReader implements XmlReader {
  readonly #found: Findings;
  #mark: Placemark | undefined;
  #track: KmlTrack | undefined;
  #dataName = '';

  constructor(found: Findings) {
    this.#found = found;
  }

  open(path: readonly string[], attributes: Record<string, string>, line: number): void {
    const name = path.at(-1);
    if (name === 'placemark') {
      this.#found.index = line;
      this.#mark = {
        properties: new Map(),
        times: new Map(),
        points: [],
        lines: [],
        polygons: [],
        hasTrack: false,
        size: 0,
      };
    } else if (name === 'track') {
      this.#track = new KmlTrack(this.#found);
      if (this.#mark) this.#mark.hasTrack = true;
    } else if (name === 'coord') this.#found.index = line;
    else if (name === 'simplearraydata') this.#track?.startList(attributes.name ?? '');
    else if (name === 'polygon') this.#mark?.polygons.push({ outline: '', holes: [] });
    else if (name === 'data' || name === 'simpledata') this.#dataName = attributes.name ?? '';
  }

  close(path: readonly string[], text: string): void {
    const name = path.at(-1);
    if (this.#track) {
      if (name === 'when') this.#track.addTime(text);
      else if (name === 'coord') this.#track.addPosition(positionOfLonLat(text.split(/[\s,]+/, 2)));
      else if (name === 'value') this.#track.addValue(text);
      else if (name === 'track') {
        this.#track.end();
        this.#track = undefined;
      }
    } else if (this.#mark && name === 'placemark') {
      readPlacemark(this.#mark, this.#found);
      this.#mark = undefined;
    } else if (this.#mark) this.#keep(this.#mark, path, text);
  }

  #keep(mark: Placemark, path: readonly string[], text: string): void {
    mark.size += text.length + 16;
    if (mark.size > LIMITS.valueCharacters) throw this.#found.refusal(TOO_LONG);
    const [name = '', parent, grandparent] = path.slice(-3).reverse();
    const polygon = mark.polygons.at(-1);
    if (name === 'coordinates') {
      if (parent === 'point') mark.points.push(text);
      else if (polygon && grandparent === 'outerboundaryis') polygon.outline = text;
      else if (polygon && grandparent === 'innerboundaryis') polygon.holes.push(text);
      else mark.lines.push(text);
    } else if (name === 'name' && parent === 'placemark') mark.properties.set('name', text);
    else if (name === 'description' && parent === 'placemark') mark.properties.set(DESCRIPTION, text);
    else if (name === 'styleurl' && text.startsWith(BOOKMARK_STYLE)) mark.isBookmark = true;
    else if (name === 'simpledata' || (name === 'value' && parent === 'data')) {
      if (!mark.properties.has(this.#dataName)) mark.properties.set(this.#dataName, text);
    } else if (grandparent === 'placemark' && (parent === 'timestamp' || parent === 'timespan')) {
      // A date with no time of day says when a place mattered, not when anyone was there.
      if (text && !DATE_ALONE.test(text)) mark.times.set(name, text);
    }
  }
}

function readPlacemark(mark: Placemark, found: Findings): void {
  const { points, lines, polygons, times } = mark;
  const row = rowOf(Object.fromEntries(mark.properties));
  const [when, begin, end] = ['when', 'begin', 'end'].map((name) => times.get(name));
  for (const { outline, holes } of polygons) addPolygon(found, row, [outline, ...holes].map(positionsOf));
  // Beside a polygon, a point is only where its label goes.
  for (const [position] of polygons.length > 0 ? [] : points.map(positionsOf)) {
    if (mark.isBookmark || found.kind === 'places') addPlace(found, row, position);
    else if (times.size === 0 && row.columns.name && !row.isMeasured) addPlace(found, row, position);
    else if (times.size === 0) readRow(row, found, position);
    else if (when) row.addFix(found, position, when);
    else found.addStay(position, begin, end, { venue: row.venue() });
  }
  for (const line of lines) {
    if (begin ?? end) {
      const positions = positionsOf(line);
      found.addFix(positions[0], begin);
      found.addFix(positions.at(-1), end, undefined, 'end');
    } else found.skip('a line with no times');
  }
  if (points.length + lines.length + polygons.length === 0 && !mark.hasTrack) found.skip('no coordinates');
}

/** `lon,lat[,height]`, separated by white space. Some writers also put spaces after the commas. */
function positionsOf(text: string): (Position | undefined)[] {
  const tuples = text.replace(/\s+/g, ' ').replace(/ ?, ?/g, ',').split(' ');
  return tuples.map((tuple) => {
    const parts = tuple.split(',');
    // With decimal commas, 13,4,52,5 would otherwise be read as longitude 13 and latitude 4.
    return parts.length > 3 && !tuple.includes('.') ? { lat: Number.NaN, lon: Number.NaN } : positionOfLonLat(parts);
  });
}
