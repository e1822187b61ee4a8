import { isUsablePosition, type Position, type Reading } from '@sojourn/core/fix';
import type { PlaceDraft } from '@sojourn/core/place';
import { InputError } from '@sojourn/runtime/errors';
import { LIMITS } from './limits.ts';
import { nameOf } from './values/json.ts';
import { type TimeOptions, TimeReader } from './values/times.ts';

export type FileKind = 'fixes' | 'places';

export interface FileFix extends Reading {
  device?: string;
  received?: number;
}

export interface Skip {
  /** Completes "skipped 3: …", and never holds a value from the file. */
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
  /** A WHATWG label. The default is UTF-8. */
  encoding?: string;
}

/** Reads text into `found`, pausing after each chunk so that the caller can take what is there. */
export type Format = (text: AsyncIterable<string>, found: Findings) => AsyncIterable<void>;

/** The text is not a location file at all, as opposed to a broken one. Archives hold many such. */
export class UnknownFormatError extends InputError {}

/** Where every format puts what it reads, so that one set of rules decides what is usable. */
export class Findings {
  readonly kind: FileKind | undefined;
  readonly times: TimeReader;
  readonly options: ReadOptions;
  /** Formats keep these at the record in hand, for messages. */
  unit = 'line';
  index = 0;
  #entry = '';
  #skipsBeforeEntry: Skip[] = [];
  #fixes: FileFix[] = [];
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
  addFix(position: Position | undefined, time: unknown, zone?: string): FileFix | undefined {
    if (this.kind === 'places' || !this.#isUsable(position)) return undefined;
    const parsed = this.times.read(time, zone);
    if (parsed === undefined) return this.skip('no time');
    if (Number.isNaN(parsed)) return this.skip('the time is not a date with a time of day');
    const fix = { time: parsed, lat: position.lat, lon: position.lon };
    this.#fixes.push(fix);
    return fix;
  }

  /** A visit that another program found. The hints tell the detector that the silence between its ends was a stay. */
  addStay(position: Position | undefined, start: unknown, end: unknown): void {
    const arrival = this.addFix(position, start);
    if (arrival) arrival.hint = 'stopped';
    const departure = this.addFix(position, end);
    if (departure) departure.hint = 'resumed';
  }

  /** Places that share a `key` are one place, and the first is kept. */
  addPlace(position: Position | undefined, details: Omit<PlaceDraft, 'lat' | 'lon'>, key?: string): void {
    if (this.kind === 'fixes' || (key !== undefined && this.#placeKeys.has(key)) || !this.#isUsable(position)) return;
    if (++this.#placeCount > LIMITS.places) {
      throw this.refusal(`there are more places than the limit of ${LIMITS.places.toLocaleString('en')}.`);
    }
    if (key !== undefined) this.#placeKeys.add(key);
    const { name, ...settings } = details;
    const { lat, lon } = position;
    this.#places.push({ name: nameOf(name) || `Unnamed place ${this.#placeCount}`, lat, lon, ...settings });
  }

  /** A place is never kept without a setting that it was given: a misspelt `private` must not become `auto`. */
  rejectPlace(name: string, field: string, rule: string): void {
    if (this.kind === 'places' && !this.options.skipBadPlaces)
      throw this.refusal(`the ${field}${name && ` of ${JSON.stringify(name)}`} ${rule}.`);
    this.skip(`the ${field} ${rule}`, 'places');
  }

  /** A skip that concerns one `kind` is not reported to a caller who wants only the other. */
  skip(reason: string, kind?: FileKind): undefined {
    if (kind && this.kind && kind !== this.kind) return;
    const known = this.#skips.get(reason);
    if (known) known.count++;
    else this.#skips.set(reason, { reason, count: 1, first: `${this.#entry && `${this.#entry}, `}${this.#where()}` });
  }

  refusal(problem: string, field?: string): InputError {
    return new InputError(`${this.#where()}: ${problem}`, { field });
  }

  take(): { fixes: FileFix[]; places: PlaceDraft[]; skipped: Skip[] } {
    const taken = { fixes: this.#fixes, places: this.#places, skipped: this.#skipsSoFar() };
    this.#fixes = [];
    this.#places = [];
    return taken;
  }

  /** Begins the next file of an archive. */
  startEntry(name: string): void {
    this.#entry = name;
    this.#skipsBeforeEntry = this.#skipsSoFar();
    this.unit = 'line';
    this.index = 1;
  }

  /** Counts the archive's file as one skip, whatever was skipped inside it. */
  skipEntry(): void {
    this.#skips = new Map(this.#skipsBeforeEntry.map((skip) => [skip.reason, skip]));
    this.startEntry(this.#entry);
    this.skip('not a location file');
  }

  inEntry(error: InputError): InputError {
    return new InputError(`${this.#entry}, ${error.message}`, { field: error.field });
  }

  #skipsSoFar(): Skip[] {
    return Array.from(this.#skips.values(), (skip) => ({ ...skip }));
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
