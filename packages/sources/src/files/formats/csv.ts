import Papa from 'papaparse';
import { type Findings, UnknownFormatError } from '../findings.ts';
import { LIMITS, TOO_LONG } from '../limits.ts';
import type { Row } from '../row.ts';
import { textOf } from '../values/json.ts';
import { numberOf } from '../values/numbers.ts';
import { findHeader, fitToHeader, type Header } from './csv-header.ts';
import { isSwarmTable } from './swarm.ts';
import { readRow } from './table.ts';

const HEADER_WITHIN_CHARACTERS = 65_536;
/** How many rows are buffered while looking for a date, such as 13/01, that shows the order of day and month. */
const DATE_LOOKAHEAD_ROWS = 200_000;

/** Given the header's names, takes the rows of a table that holds neither fixes nor places. */
type RowReader = (names: string[]) => (row: Row) => void;

export async function* readCsv(text: AsyncIterable<string>, found: Findings, reader?: RowReader): AsyncGenerator<void> {
  let table: Table | undefined;
  let opening = '';
  for await (const chunk of withPlainLineEnds(text)) {
    if (table) table.write(chunk);
    else opening += chunk;
    if (!table && opening.length >= HEADER_WITHIN_CHARACTERS) table = new Table(opening, found, reader);
    yield;
  }
  (table ?? new Table(opening, found, reader)).end();
}

async function* withPlainLineEnds(text: AsyncIterable<string>): AsyncGenerator<string> {
  let endedInReturn = false;
  for await (const chunk of text) {
    yield (endedInReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk).replace(/\r\n?/g, '\n');
    if (chunk) endedInReturn = chunk.endsWith('\r');
  }
}

class Table {
  readonly #found: Findings;
  readonly #header: Header;
  readonly #parser: Papa.Parser;
  readonly #read: (row: Row) => void;
  #unparsed: string;
  /** A row that outgrows its chunk is tried again only when it has doubled, which keeps the work linear. */
  #parseAtLength = 0;
  #line: number;
  #sumOfLatitudes = 0;
  #waiting: { row: Row; line: number }[] | undefined;

  constructor(opening: string, found: Findings, reader?: RowReader) {
    this.#found = found;
    this.#header = findHeader(opening);
    if (found.entry && isSwarmTable(this.#header.names)) {
      throw new UnknownFormatError('this repeats a JSON file of the export.', 'a copy of one of Swarm’s JSON files');
    }
    this.#parser = new Papa.Parser({ delimiter: this.#header.separator, newline: '\n' });
    this.#unparsed = opening.slice(this.#header.length);
    this.#line = this.#header.lines + 1;
    this.#read = reader?.(this.#header.names) ?? ((row) => readRow(row, found));
    if (reader) return;
    const { time, date, moment, created, start, startDate } = this.#header.layout.columns;
    if (time || date || moment || created || start || startDate) this.#waiting = [];
    found.times.restart(this.#header.sample.map((row) => row.firstTime()));
  }

  write(chunk: string): void {
    this.#unparsed += chunk;
    if (this.#unparsed.length >= Math.min(this.#parseAtLength, LIMITS.valueCharacters)) this.#parse(false);
    if (this.#unparsed.length > LIMITS.valueCharacters) throw this.#refusal(TOO_LONG);
  }

  end(): void {
    this.#parse(true);
    this.#release();
  }

  #parse(isLast: boolean): void {
    const hasQuotes = this.#unparsed.includes('"');
    // People type a space after the separator, and the parser would then take an opening quote for text.
    if (hasQuotes) this.#unparsed = this.#unparsed.replace(/([,;|]) +"(?!")/g, '$1"');
    const { data, errors, meta } = this.#parser.parse(this.#unparsed, 0, !isLast) as Papa.ParseResult<string[]>;
    for (const [index, cells] of data.entries()) {
      if (index === errors[0]?.row) throw this.#refusal('a quoted value is not closed where its cell ends.');
      this.#take(cells);
      this.#line += hasQuotes ? cells.join('').split('\n').length : 1;
    }
    this.#unparsed = this.#unparsed.slice(meta.cursor);
    this.#parseAtLength = 2 * this.#unparsed.length;
  }

  #take(cells: string[]): void {
    const { names, layout } = this.#header;
    if (cells.every((cell) => cell.trim() === '') || cells.every((cell, index) => cell === names[index])) return;
    this.#found.index = this.#line;
    const fitting = fitToHeader(cells, this.#header);
    if (!fitting) {
      this.#found.skip('the row has more cells than the header; put quotes round values that hold the separator');
      return;
    }
    const row = layout.row(fitting);
    if (layout.columns.name && this.#isTotal(row)) {
      this.#found.skip('a row of totals');
      return;
    }
    if (!this.#waiting) {
      this.#read(row);
      return;
    }
    this.#waiting.push({ row, line: this.#line });
    if (this.#found.times.preview(row.firstTime()) || this.#waiting.length >= DATE_LOOKAHEAD_ROWS) this.#release();
  }

  /**
   * Whether this is a row of totals. "Total" is also a petrol station, so its latitude must be the sum of those above
   * too.
   */
  #isTotal(row: Row): boolean {
    const lat = numberOf(row.cell(row.columns.lat), row.styleOf(row.columns.lat)) || 0;
    const addsUp = lat !== 0 && Math.abs(lat - this.#sumOfLatitudes) < 1e-5;
    this.#sumOfLatitudes += lat;
    return addsUp && /total|sum|gesamt/i.test(textOf(row.cell(row.columns.name)));
  }

  #release(): void {
    for (const { row, line } of this.#waiting ?? []) {
      this.#found.index = line;
      readRow(row, this.#found);
    }
    this.#waiting = undefined;
  }

  #refusal(problem: string): Error {
    this.#found.index = this.#line;
    return this.#found.refusal(problem);
  }
}
