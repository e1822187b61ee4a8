import { isUsablePosition, type PlaceDraft, type Position, type Reading } from '@sojourn/core/geo';
import { InputError } from '@sojourn/runtime/errors';
import { LIMITS } from './limits.ts';
import { nameOf } from './values/json.ts';
import { type TimeOptions, TimeReader } from './values/times.ts';

export type FileKind = 'fixes' | 'places';

/** Where a file says that a visit was. */
export interface FileVenue {
  /** Its id at the source, such as `google/ID`. */
  key?: string;
  /** Empty where the file gives only the id. */
  name: string;
  category?: string;
  swarmId?: string;
  /** The other program suggested it, and the user never said yes. */
  isUnconfirmed?: boolean;
}

export interface FileFix extends Reading {
  device?: string;
  received?: number;
  /** On the fix that starts a visit. */
  venue?: FileVenue;
}

/** A visit that has a moment and no end. */
export interface FileCheckin {
  time: number;
  /** Many of Swarm's exports give none. */
  position?: Position;
  venue?: FileVenue;
  note?: string;
  /** Swarm's id of the check-in. */
  swarmId?: string;
  utcOffsetMinutes?: number;
}

interface StayDetails {
  zone?: string;
  venue?: FileVenue;
}

export interface Skip {
  /** Completes "skipped 3: …". */
  reason: string;
  count: number;
  /** Such as "line 12" or "feature 3". */
  first: string;
}

export interface ReadOptions extends TimeOptions {
  /** Read only this kind. */
  kind?: FileKind;
  /** Where only places are read, one with a bad setting stops the reading, unless this is set. */
  skipBadPlaces?: boolean;
  /** Also read check-ins, and the venues of visits. */
  readsVisits?: boolean;
  /** A WHATWG label. The default is UTF-8. */
  encoding?: string;
}

/** Reads text into `found`, yielding after each chunk so that the caller can take the results so far. */
export type Format = (text: AsyncIterable<string>, found: Findings) => AsyncIterable<void>;

/** The text is not a location file at all, as opposed to a broken one. Archives hold many such. */
export class UnknownFormatError extends InputError {
  /** Such as "a JPEG image". */
  readonly seemsToBe: string | undefined;

  constructor(message: string, seemsToBe?: string) {
    super(message);
    this.seemsToBe = seemsToBe;
  }
}

/** Stops the reading of a whole archive. Any other `InputError` skips only the rest of one file in it. */
export class WholeFileError extends InputError {}

/**
 * How many of an archive's skipped files are reported by name. The rest are only counted, as photos come by the
 * thousand.
 */
const MAX_ENTRIES_NAMED = { foreign: 25, broken: 100 };

/** Collects what every format reads, so that one set of rules decides what is usable. */
export class Findings {
  readonly kind: FileKind | undefined;
  readonly times: TimeReader;
  readonly options: ReadOptions;
  /** The current record, such as "line" 12, for error messages. Formats update these as they read. */
  unit = 'line';
  index = 0;
  /** The path of the archive's file that is being read. */
  entry = '';
  readonly #entriesSkipped = { foreign: 0, broken: 0 };
  #skipsBeforeEntry = new Map<string, Skip>();
  #fixes: FileFix[] = [];
  #checkins: FileCheckin[] = [];
  #checkinCount = 0;
  #places: PlaceDraft[] = [];
  #placeCount = 0;
  readonly #placeKeys = new Set<string>();
  #skips = new Map<string, Skip>();

  constructor(options: ReadOptions) {
    this.kind = options.kind;
    this.options = options;
    this.times = new TimeReader(options, (problem, field) => this.refusal(problem, field));
  }

  /** `time` is as the file spells it. Returns the fix, if it was kept, for the caller to add what else is known. */
  addFix(position: Position | undefined, time: unknown, zone?: string, series?: string): FileFix | undefined {
    if (this.kind === 'places' || !this.#isUsable(position)) return undefined;
    const parsed = this.#readTime(time, zone, series);
    if (parsed === undefined) return undefined;
    const fix = { time: parsed, lat: position.lat, lon: position.lon };
    this.#fixes.push(fix);
    return fix;
  }

  /** A visit that another program found. The hints tell the detector that the silence between its ends was a stay. */
  addStay(position: Position | undefined, start: unknown, end: unknown, { zone, venue }: StayDetails = {}): FileFix[] {
    const arrival = this.addFix(position, start, zone);
    if (arrival) arrival.hint = 'stopped';
    if (arrival && this.options.readsVisits && (venue?.name || venue?.key)) arrival.venue = venue;
    const departure = this.addFix(position, end, zone, 'end');
    if (departure) departure.hint = 'resumed';
    return [arrival, departure].filter((fix) => fix !== undefined);
  }

  /** `time` is as the file spells it, and is UTC where it names no zone. */
  addCheckin(time: unknown, { position, ...details }: Omit<FileCheckin, 'time'>): void {
    if (!this.options.readsVisits || this.kind === 'places') return;
    const usable = position && isUsablePosition(position) ? position : undefined;
    const parsed = usable || details.venue ? this.#readTime(time, 'UTC') : this.skip('no coordinates');
    if (parsed === undefined) return;
    if (++this.#checkinCount > LIMITS.checkins) {
      throw this.#fatalError(`there are more check-ins than the limit of ${LIMITS.checkins.toLocaleString('en')}.`);
    }
    this.#checkins.push({ ...details, time: parsed, position: usable });
  }

  /** Places that share a `key` are one place, and the first is kept. */
  addPlace(position: Position | undefined, details: Omit<PlaceDraft, 'lat' | 'lon'>, key?: string): void {
    if (this.kind === 'fixes' || (key !== undefined && this.#placeKeys.has(key)) || !this.#isUsable(position)) return;
    if (++this.#placeCount > LIMITS.places) {
      throw this.#fatalError(`there are more places than the limit of ${LIMITS.places.toLocaleString('en')}.`);
    }
    if (key !== undefined) this.#placeKeys.add(key);
    const { name, ...settings } = details;
    const { lat, lon } = position;
    this.#places.push({ name: nameOf(name) || `Unnamed place ${this.#placeCount}`, lat, lon, ...settings });
  }

  /** A place is never kept without a setting that it was given: a misspelt `private` must not become `auto`. */
  rejectPlace(name: string, field: string, rule: string): void {
    if (this.kind === 'places' && !this.options.skipBadPlaces)
      throw this.#fatalError(`the ${field}${name && ` of ${JSON.stringify(name)}`} ${rule}.`);
    this.skip(`the ${field} ${rule}`, 'places');
  }

  /** A skip that concerns one `kind` is not reported to a caller who wants only the other. */
  skip(reason: string, kind?: FileKind): undefined {
    if (kind && this.kind && kind !== this.kind) return;
    this.#count(reason, () => this.#whereInArchive());
  }

  refusal(problem: string, field?: string): InputError {
    return new InputError(`${this.#where()}: ${problem}`, { field });
  }

  take(): { fixes: FileFix[]; checkins: FileCheckin[]; places: PlaceDraft[]; skipped: Skip[] } {
    const skipped = [...this.#skips.values()];
    const taken = { fixes: this.#fixes, checkins: this.#checkins, places: this.#places, skipped };
    this.#fixes = [];
    this.#checkins = [];
    this.#places = [];
    return taken;
  }

  /** Begins the next file of an archive. */
  startEntry(name: string): void {
    this.entry = name;
    this.#skipsBeforeEntry = new Map(this.#skips);
    this.times.restart();
    this.unit = 'line';
    this.index = 1;
  }

  /** Reports a file of an archive as skipped. What a broken one gave before its fault is kept. */
  skipEntry(name: string, fault: InputError): void {
    const isForeign = fault instanceof UnknownFormatError;
    if (isForeign) this.#skips = this.#skipsBeforeEntry;
    const kind = isForeign ? 'foreign' : 'broken';
    if (++this.#entriesSkipped[kind] > MAX_ENTRIES_NAMED[kind]) {
      this.#count(isForeign ? 'further files that are not location files' : 'further broken files', () => name);
    } else if (isForeign) {
      this.#count(
        `${name} ${fault.seemsToBe ? `seems to be ${fault.seemsToBe}` : 'is not a location file'}`,
        () => name,
      );
    } else {
      this.#count(`the rest of ${name}: ${fault.message.replace(/\.$/, '')}`, () => name);
    }
  }

  /** A `Skip` is replaced rather than changed, so those that `take` has returned stay as they were. */
  #count(reason: string, where: () => string): void {
    const { count = 0, first = where() } = this.#skips.get(reason) ?? {};
    this.#skips.set(reason, { reason, count: count + 1, first });
  }

  #readTime(time: unknown, zone?: string, series?: string): number | undefined {
    const parsed = this.times.read(time, zone, series);
    if (parsed === undefined) return this.skip('no time');
    return Number.isNaN(parsed) ? this.skip('the time is not a date with a time of day') : parsed;
  }

  #fatalError(problem: string): WholeFileError {
    return new WholeFileError(`${this.#whereInArchive()}: ${problem}`);
  }

  #whereInArchive(): string {
    return `${this.entry && `${this.entry}, `}${this.#where()}`;
  }

  #where(): string {
    return `${this.unit} ${this.index}`;
  }

  #isUsable(position: Position | undefined): position is Position {
    if (position && isUsablePosition(position)) return true;
    if (!position || (position.lat === 0 && position.lon === 0)) this.skip('no coordinates');
    else if (Number.isNaN(position.lat + position.lon)) this.skip('the coordinates are not numbers');
    else this.skip('the coordinates are out of range');
    return false;
  }
}
