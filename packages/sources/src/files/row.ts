import type { Hint, Position } from '@sojourn/core/geo';
import { DAY } from '@sojourn/core/time';
import { type Column, type Columns, type Field, isDescription } from './columns.ts';
import type { FileFix, FileVenue, Findings } from './findings.ts';
import { joinDateAndTime } from './values/dates.ts';
import { type JsonObject, nameOf, textOf } from './values/json.ts';
import { accuracyOf, isBlank, type NumberStyle, speedOf } from './values/numbers.ts';
import { positionOf, positionOfE7, positionOfMapLink, positionOfPair } from './values/positions.ts';

const HINTS: Hint[] = ['ping', 'entered', 'exited', 'stopped', 'resumed', 'left'];

/** A CSV row or a set of properties, whose fields are found by their names. */
export class Row {
  readonly columns: Columns;
  readonly #cells: Record<string | number, unknown>;

  constructor(cells: JsonObject | string[], columns: Columns) {
    this.#cells = cells as Record<string | number, unknown>;
    this.columns = columns;
  }

  /** A copy of the row, with any of `fields` that it lacks taken from `inner`. */
  filledFrom(inner: Row, fields: Field[]): Row {
    const cells = { ...this.#cells };
    const columns = { ...this.columns };
    for (const field of fields) {
      const column = inner.columns[field];
      if (!column || !isBlank(this.cell(columns[field]))) continue;
      const key = `inner ${field}`;
      columns[field] = { ...column, key };
      cells[key] = inner.cell(column);
    }
    return new Row(cells, columns);
  }

  /** Whether it has an accuracy, speed or device, which a fix has and a place does not. */
  get isMeasured(): boolean {
    return Boolean(this.columns.accuracy ?? this.columns.speed ?? this.columns.device);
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
    const { lat, lon, latE7, lonE7, position, lonLat, link } = this.columns;
    const plain = positionOf(this.cell(lat), this.cell(lon)) ?? positionOfE7(this.cell(latE7), this.cell(lonE7));
    const pair = positionOfPair(this.cell(lonLat), true) ?? positionOfPair(this.cell(position));
    return plain ?? positionOfMapLink(this.cell(link)) ?? pair;
  }

  time(): unknown {
    const { time, date, moment, created } = this.columns;
    return time || date ? this.#joined(date, time) : this.cell(moment ?? created);
  }

  /** The start and the end, as the file spells them. Either may be missing, or be no time at all. */
  span(): [start: unknown, end: unknown] {
    const { start, startDate, end, endDate, date } = this.columns;
    const day = startDate ?? date;
    return [
      (start ?? startDate) && this.#joined(day, start),
      isBlank(this.cell(end)) ? this.cell(endDate) : this.#joined(endDate ?? day, end),
    ];
  }

  /** The start of a visit, or else the time. */
  firstTime(): unknown {
    return this.span()[0] ?? this.time();
  }

  /** Adds the row as a fix. GeoJSON gives the position, and for a line the time, apart from the properties. */
  addFix(found: Findings, position: Position | undefined, time = this.time()): void {
    const { columns } = this;
    const zone = this.#zone(columns.time ?? columns.date ?? columns.start ?? columns.moment ?? columns.created);
    const fix = found.addFix(position, time, zone);
    if (!fix) return;
    this.#describe(fix);
    fix.speed = speedOf(this.cell(columns.speed), this.styleOf(columns.speed));
    if (columns.hint) fix.hint = HINTS.find((hint) => hint === textOf(this.cell(columns.hint)).toLowerCase());
    if (columns.written) fix.written = found.times.read(this.cell(columns.written), zone, 'written') || undefined;
    if (columns.received) {
      fix.received = found.times.read(this.cell(columns.received), this.#zone(columns.received), 'received');
    }
    if (Number.isNaN(fix.received)) throw found.refusal('"received" is not a date with a time of day.');
  }

  /** What the row calls the spot. A description or an address is no name. */
  venue(): FileVenue {
    const { name, category } = this.columns;
    return {
      name: name && !isDescription(name) ? nameOf(this.cell(name)) : '',
      category: nameOf(this.cell(category)) || undefined,
    };
  }

  /** Adds the row as a visit from its start to its end. */
  addStay(found: Findings, position: Position | undefined): void {
    const [start, end] = this.span();
    const { columns } = this;
    const zone = this.#zone(columns.start ?? columns.startDate);
    const [arrival, departure] = found.addStay(position, start, end, { zone, venue: this.venue() });
    if (arrival) this.#describe(arrival);
    if (!arrival || !departure) return;
    this.#describe(departure);
    // An end that is only a time of day, and is before the start, is on the next day.
    const isOvernight = departure.time < arrival.time && !columns.endDate && end !== this.cell(columns.end);
    if (isOvernight) departure.time += DAY;
  }

  #describe(fix: FileFix): void {
    const { accuracy, device } = this.columns;
    fix.accuracy = accuracyOf(this.cell(accuracy), this.styleOf(accuracy));
    if (device) fix.device = nameOf(this.cell(device)) || undefined;
  }

  #joined(dateColumn: Column | undefined, timeColumn: Column | undefined): unknown {
    const [date, time] = [this.cell(dateColumn), this.cell(timeColumn)];
    if (date === undefined) return time;
    return isBlank(time) ? date : joinDateAndTime(textOf(date), textOf(time));
  }

  #zone(column: Column | undefined): string | undefined {
    return column?.isUtc ? 'UTC' : textOf(this.cell(this.columns.offset ?? this.columns.timeZone)) || undefined;
  }
}
