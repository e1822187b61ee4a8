import type { Hint, Position } from '@sojourn/core/fix';
import { type Column, type Columns, columnsOf } from './columns.ts';
import type { Findings } from './findings.ts';
import { joinDateAndTime } from './values/dates.ts';
import { type JsonObject, nameOf, textOf } from './values/json.ts';
import { accuracyOf, isBlank, type NumberStyle, speedOf } from './values/numbers.ts';
import { positionOf, positionOfE7, positionOfMapLink, positionOfPair } from './values/positions.ts';

const HINTS: Hint[] = ['ping', 'entered', 'exited', 'stopped', 'resumed', 'left'];

/** Features nearly always have the properties of the one before. */
let lastLayout: { names: string; columns: Columns } = { names: '', columns: {} };

/** A CSV row or a set of properties, whose fields are found by their names. */
export class Row {
  readonly columns: Columns;
  readonly #cells: Record<string | number, unknown>;

  static of(properties: JsonObject): Row {
    const keys = Object.keys(properties).filter((key) => (properties[key] ?? '') !== '');
    const names = keys.join('\n');
    if (names !== lastLayout.names) lastLayout = { names, columns: columnsOf(keys, false) };
    return new Row(properties, lastLayout.columns);
  }

  constructor(cells: JsonObject | string[], columns: Columns) {
    this.#cells = cells as Record<string | number, unknown>;
    this.columns = columns;
  }

  cell(column: Column | undefined): unknown {
    return column && this.#cells[column.key];
  }

  /** The row's own coordinates show which decimal mark its other numbers use. */
  styleOf(column: Column | undefined): NumberStyle | undefined {
    const lat = this.cell(this.columns.lat);
    return column && typeof lat === 'string' && lat.includes(',') ? { ...column, decimalComma: true } : column;
  }

  position(): Position | undefined {
    const { lat, lon, latE7, lonE7, position, link } = this.columns;
    const plain = positionOf(this.cell(lat), this.cell(lon)) ?? positionOfE7(this.cell(latE7), this.cell(lonE7));
    return plain ?? positionOfMapLink(this.cell(link)) ?? positionOfPair(this.cell(position));
  }

  time(): unknown {
    const time = this.cell(this.columns.time);
    const date = this.cell(this.columns.date);
    if (date === undefined) return time;
    return isBlank(time) ? date : joinDateAndTime(textOf(date), textOf(time));
  }

  /** Adds the row as a fix. GeoJSON gives the position, and for a line the time, apart from the properties. */
  addFix(found: Findings, position: Position | undefined, time = this.time()): void {
    const { columns } = this;
    const zone = this.#zone(columns.time ?? columns.date);
    const fix = found.addFix(position, time, zone);
    if (!fix) return;
    fix.accuracy = accuracyOf(this.cell(columns.accuracy), this.styleOf(columns.accuracy));
    fix.speed = speedOf(this.cell(columns.speed), this.styleOf(columns.speed));
    if (columns.device) fix.device = nameOf(this.cell(columns.device)) || undefined;
    if (columns.hint) fix.hint = HINTS.find((hint) => hint === textOf(this.cell(columns.hint)).toLowerCase());
    if (columns.written) fix.written = found.times.read(this.cell(columns.written), zone) || undefined;
    if (columns.received) fix.received = found.times.read(this.cell(columns.received), this.#zone(columns.received));
    if (Number.isNaN(fix.received)) throw found.refusal('"received" is not a date with a time of day.');
  }

  #zone(column: Column | undefined): string | undefined {
    return column?.isUtc ? 'UTC' : textOf(this.cell(this.columns.offset ?? this.columns.timeZone)) || undefined;
  }
}
