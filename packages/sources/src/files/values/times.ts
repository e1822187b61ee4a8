import { DAY, HOUR, MINUTE, SECOND } from '@sojourn/core/time';
import { InputError } from '@sojourn/runtime/errors';
import {
  DATE_ORDERS,
  type DateOrder,
  type DateTimeParts,
  midnightOf,
  parseDateTime,
  SPREADSHEET_DAYS,
} from './dates.ts';
import { isBlank, numberOf } from './numbers.ts';
import { type OptionStyle, optionName } from './option-name.ts';
import { Series, Zone } from './zones.ts';

export interface TimeOptions extends OptionStyle {
  /** An IANA name or an offset, for times that give neither. */
  timeZone?: string;
  /** For dates such as 01/02/2024, where no other date in the file settles it. */
  dateOrder?: DateOrder;
}

type Refuse = (problem: string, field?: keyof TimeOptions) => Error;

const ISO_WITH_ZONE = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-][01]\d:[0-5]\d)$/;
const EPOCH_COUNT = /^\d{9,13}(?:\.\d+)?$/;
/**
 * Unix times from 1990 to 2100. Their size shows their unit, from seconds to nanoseconds, and none looks like
 * 202406151030.
 */
const EPOCH_SECONDS = { least: 6.3e8, most: 4.1e9 };
const MAX_CACHED_ZONES = 1000;
/** How many of a file's first times are enough to show whether it runs oldest or newest first. */
export const OPENING_TIMES = 30;

/** Reads the times of one file, which share a zone and an order of day and month. It never guesses either. */
export class TimeReader {
  readonly #options: TimeOptions;
  readonly #refuse: Refuse;
  readonly #zones = new Map<string, Zone | undefined>();
  readonly #series = new Map<string, Series>();
  #isDescending = false;
  #orders: readonly DateOrder[];

  constructor(options: TimeOptions, refuse: Refuse) {
    this.#options = options;
    this.#refuse = refuse;
    this.#orders = options.dateOrder ? [options.dateOrder] : DATE_ORDERS;
    if (options.timeZone !== undefined && !this.#zone(options.timeZone)) {
      const problem = `"${options.timeZone}" is not a time zone. Give a name such as Europe/Berlin, or UTC, or an offset such as +02:00.`;
      throw new InputError(problem, { field: 'timeZone' });
    }
  }

  /** For formats that define their times as UTC, though some programs write local ones. */
  get givenZoneOrUtc(): string {
    return this.#options.timeZone ?? 'UTC';
  }

  /** Whether no local time has been read since the start. */
  get isUnread(): boolean {
    return this.#series.size === 0;
  }

  /** Begins another file, or list in one. Its `opening` times, where they are known, show whether it runs newest first. */
  restart(opening: unknown[] = []): void {
    const clocks = opening.flatMap((value) =>
      typeof value === 'string' ? (parseDateTime(value)?.sinceMidnight ?? []) : [],
    );
    const steps = clocks.slice(1).map((clock, at) => Math.sign(clock - (clocks[at] ?? clock)));
    this.#isDescending = steps.reduce((sum, step) => sum + step, 0) < 0;
    this.#series.clear();
  }

  /**
   * Undefined where there is no value, and NaN where it is no time. `zone` is what the file says elsewhere. Where a
   * record has several times, each is of its own `series`.
   */
  read(value: unknown, zone?: string, series = 'time'): number | undefined {
    if (typeof value === 'string' && ISO_WITH_ZONE.test(value)) return isoWithZone(value);
    if (isBlank(value)) return undefined;
    const parts = typeof value === 'string' && !EPOCH_COUNT.test(value) ? parseDateTime(value) : undefined;
    if (!parts) return this.#readNumeric(value, zone, series);
    const [day = Number.NaN, other] = this.#daysOf(parts);
    if (other !== undefined) {
      const choices = this.#orders.map((order) => optionName(this.#options, 'dateOrder', order)).join(' or ');
      throw this.#refuse(
        `"${value}" does not show whether the day or the month comes first. Give ${choices}.`,
        'dateOrder',
      );
    }
    if (Number.isNaN(day) && parts.days.size > 0) {
      const source = this.#options.dateOrder ? optionName(this.#options, 'dateOrder') : 'earlier dates';
      throw this.#refuse(`"${value}" does not fit the order of day and month set by ${source}.`, 'dateOrder');
    }
    return Number.isNaN(day) ? day : this.#instantOf(day + parts.sinceMidnight, parts.zone || zone, value, series);
  }

  /** Looks ahead at a time to learn the file's order of day and month. Returns whether that order is now known. */
  preview(value: unknown): boolean {
    const parts = typeof value === 'string' ? parseDateTime(value) : undefined;
    if (!parts) return typeof value === 'string' && !Number.isNaN(numberOf(value) ?? Number.NaN);
    this.#daysOf(parts);
    return !parts.isOrderOpen || this.#orders.length === 1;
  }

  #daysOf({ days, isOrderOpen }: DateTimeParts): (number | undefined)[] {
    if (!isOrderOpen) return [...days.values()];
    const orders = this.#orders.filter((order) => days.has(order));
    if (orders.length > 0) this.#orders = orders;
    return [...new Set(orders.map((order) => days.get(order)))];
  }

  #readNumeric(value: unknown, zone: string | undefined, series: string): number {
    if (typeof value === 'string' && /^\d[.,]\d{1,6}e\+?\d+$/i.test(value)) {
      throw this.#refuse(`"${value}" is a time that a spreadsheet has rounded. Use the original file.`);
    }
    const count = numberOf(value) ?? Number.NaN;
    if (count > SPREADSHEET_DAYS.at1970 && count < SPREADSHEET_DAYS.at2100 && !Number.isInteger(count)) {
      const seconds = Math.round(((count - SPREADSHEET_DAYS.at1970) * DAY) / SECOND);
      return this.#instantOf(seconds * SECOND, zone, value, series);
    }
    for (const perSecond of [1, 1e3, 1e6, 1e9]) {
      const seconds = count / perSecond;
      if (seconds >= EPOCH_SECONDS.least && seconds < EPOCH_SECONDS.most) return Math.round(seconds * SECOND);
    }
    return Number.NaN;
  }

  #instantOf(wallClock: number, stated: string | undefined, value: unknown, name: string): number {
    const zone = this.#zone(stated) ?? this.#zone(this.#options.timeZone);
    const series = this.#series.get(name) ?? new Series(this.#isDescending);
    this.#series.set(name, series);
    if (zone) return series.next(zone.instantsOf(wallClock));
    const cause = stated ? 'has a time zone that is unknown or could mean several' : 'has no time zone';
    throw this.#refuse(
      `"${value}" ${cause}. Give one with ${optionName(this.#options, 'timeZone')}, such as Europe/Berlin or UTC.`,
      'timeZone',
    );
  }

  #zone(name: string | undefined): Zone | undefined {
    if (name === undefined) return undefined;
    if (!this.#zones.has(name)) {
      if (this.#zones.size >= MAX_CACHED_ZONES) this.#zones.clear();
      this.#zones.set(name, Zone.named(name));
    }
    return this.#zones.get(name);
  }
}

/** Nearly every time is spelt this way. `Date.parse` is slower, and takes 30 February for a day in March. */
function isoWithZone(text: string): number {
  const pair = (at: number): number => (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
  const isUtc = text.endsWith('Z');
  const zoneAt = text.length - (isUtc ? 1 : 6);
  const offset = isUtc ? 0 : (text[zoneAt] === '-' ? -1 : 1) * (pair(zoneAt + 1) * HOUR + pair(zoneAt + 4) * MINUTE);
  const milliseconds = zoneAt > 19 ? Number(text.slice(20, Math.min(zoneAt, 23)).padEnd(3, '0')) : 0;
  const midnight = midnightOf(pair(0) * 100 + pair(2), pair(5), pair(8));
  return midnight + pair(11) * HOUR + pair(14) * MINUTE + pair(17) * SECOND + milliseconds - offset;
}
