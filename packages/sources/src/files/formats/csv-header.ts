import Papa from 'papaparse';
import { normaliseName } from '../columns.ts';
import { UnknownFormatError } from '../findings.ts';
import { Layout } from '../layout.ts';
import type { Row } from '../row.ts';

const SEPARATORS = [',', ';', '\t', '|', ' '];
/** Titles and notes may stand above the header. */
const HEADER_WITHIN_LINES = 50;
const SAMPLE_ROWS = 30;
/** Columns of free text, by how likely each is to hold the separator. */
const FREE_TEXT = [
  /^(formatted|full|street)?address$/,
  /^(desc|description|notes?|comments?|annotation)$/,
  /^(place)?name$/,
];

export interface Header {
  separator: string;
  names: string[];
  layout: Layout;
  /** The indexes of the columns of free text. */
  texts: number[];
  /** The first rows. */
  sample: Row[];
  /** Lines and characters, up to the header's end. */
  lines: number;
  length: number;
}

/**
 * Finds the header: the first line that, split by one of the separators, names a position. Failing that, it is the line
 * above the first row whose content is clearly a position.
 */
export function findHeader(opening: string): Header {
  let byContent: Header | undefined;
  let length = 0;
  for (const [index, line] of opening.split('\n', HEADER_WITHIN_LINES).entries()) {
    length += line.length + 1;
    for (const separator of SEPARATORS) {
      const names = Papa.parse<string[]>(line, { delimiter: separator }).data[0] ?? [];
      if (names.length < 2) continue;
      const layout = Layout.of(names, true);
      const { lat, lon, latE7, lonE7, position, lonLat, link, name, time } = layout.columns;
      // With spaces as the separator, a sentence that holds "location" and "time" would pass for a header, so every
      // word must be a known name.
      if (separator === ' ' && Object.keys(layout.columns).length < names.length) continue;
      const isNamed = (lat && lon) || (latE7 && lonE7) || ((position || lonLat) && (name || time)) || (link && name);
      if (!isNamed && (byContent || !names.every((text) => /^\D{0,40}\d?$/.test(text)))) continue;
      const texts = FREE_TEXT.map((pattern) => names.findIndex((text) => pattern.test(normaliseName(text))));
      const header = {
        separator,
        names,
        layout,
        texts: texts.filter((at) => at >= 0),
        sample: [],
        lines: index + 1,
        length,
      };
      if (isNamed) return sampled(header, opening);
      const candidate = sampled(header, opening);
      if (Number.isFinite(candidate.sample[0]?.position()?.lat)) byContent = candidate;
    }
  }
  if (byContent) return byContent;
  throw new UnknownFormatError(
    'this is not a location file that Sojourn reads. CSV needs a header row with columns such as time,lat,lon or name,lat,lon; JSON and XML must have no comment or other text before them.',
  );
}

function sampled(header: Header, opening: string): Header {
  const { separator: delimiter, names, length } = header;
  const config = { delimiter, newline: '\n', preview: SAMPLE_ROWS, skipEmptyLines: 'greedy' } as const;
  const rows = Papa.parse<string[]>(opening.slice(length), config)
    .data.map((cells) => fitToHeader(cells, header) ?? [])
    .filter((cells) => cells.some((cell, at) => cell !== names[at]));
  const layout = rows.reduce((known, cells) => known.inferredFrom(cells), header.layout);
  return { ...header, layout, sample: rows.map((cells) => layout.row(cells)) };
}

/**
 * Fits a row that has too many cells to the header, by rejoining free text that was left unquoted. Undefined if that is
 * not safe: an unquoted decimal comma also adds a cell, and 52,5 must not be read as latitude 52 and longitude 5.
 */
export function fitToHeader(cells: string[], { names, texts, separator, layout }: Header): string[] | undefined {
  const surplus = cells.length - names.length;
  if (surplus <= 0) return cells;
  const mayBePadded = cells.slice(names.length).every((cell) => cell.trim() === '');
  for (const at of texts) {
    const pieces = cells.slice(at, at + surplus + 1);
    const joined = cells.toSpliced(at, surplus + 1, pieces.join(separator));
    const coordinates = [layout.columns.lat, layout.columns.lon].map((column) => joined[Number(column?.key)] ?? '');
    // If the extra cells are empty, they may be mere padding, so rejoin only text that has a space after each
    // separator.
    const [coordinate, piece] = mayBePadded ? [/^-?\d+\.\d/, /^ /] : [/^ ?-?\d+\.\d/, /^ |\p{L}/u];
    const isText = pieces.slice(1).every((text) => piece.test(text)) && /\p{L}/u.test(pieces.join(''));
    if (isText && coordinates.every((text) => coordinate.test(text))) return joined;
  }
  return mayBePadded ? cells : undefined;
}
