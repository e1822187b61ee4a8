import { DAY, HOUR, isoTime, MINUTE, SECOND } from '@sojourn/core/time';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** A date and time taken apart, before the order of its date and its zone are settled. */
export interface DateTimeParts {
  /** Midnight, as if in UTC, under each order that gives a real date. */
  days: Map<DateOrder, number>;
  /** Whether the text could be in several orders, so that a date valid in only one shows which the file uses. */
  isOrderOpen: boolean;
  sinceMidnight: number;
  zone: string;
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const COMPACT = /^(\d{4})-?(\d\d)-?(\d\d)[t _]?(\d\d)(\d\d)(\d\d)(?!\d)/i;
const DOTTED_CLOCK = /([t ]\d\d?)\.(\d\d)(?:\.(\d\d))?(?=$|[ z+-])/i;
const DATE_THEN_CLOCK =
  /^(.+?)(?:t|_|,? (?:at |- )?)(\d\d?):(\d\d?)(?::(\d\d?(?:[.,]\d+)?))? ?(?:([ap])\.?m\b\.?)? ?(.*)$/i;
const CLOCK_ALONE = /^\d\d?[:.]\d\d(?![./-]\d{4})/;
const MAX_TIME_CHARACTERS = 100;
/** Spreadsheets count days from the end of 1899. */
export const SPREADSHEET_DAYS = { at1970: 25_569, at2100: 73_051 };

/** From two columns, where the time may or may not have a date of its own. */
export function joinDateAndTime(date: string, time: string): string {
  const isDayCount = /^\d{5}$/.test(date);
  if (isDayCount && /^0[.,]\d+$/.test(time)) return `${date}.${time.slice(2)}`;
  if (!CLOCK_ALONE.test(time)) return time;
  const day = isDayCount ? isoTime((Number(date) - SPREADSHEET_DAYS.at1970) * DAY).slice(0, 10) : date;
  // Spreadsheets pad a date with a midnight of their own.
  return `${day.replace(/[ T]0?0:00(:00)?$/, '')} ${time}`;
}

/** NaN unless the calendar has that day. */
export function midnightOf(year: number, month: number, day: number): number {
  const time = Date.UTC(year, month - 1, day);
  const isReal = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || time + DAY <= Date.UTC(year, month));
  return isReal && year >= 1900 && year <= 9999 ? time : Number.NaN;
}

export function parseDateTime(text: string): DateTimeParts | undefined {
  if (text.length > MAX_TIME_CHARACTERS) return undefined;
  const tidy = text.normalize('NFKC').trim().replace(/\s+/g, ' ').replace(WEEKDAY, '');
  const withColons = tidy.includes(':')
    ? tidy
    : tidy.replace(DOTTED_CLOCK, (_, hour, minute, second = '00') => `${hour}:${minute}:${second}`);
  const match = DATE_THEN_CLOCK.exec(withColons.replace(COMPACT, '$1-$2-$3 $4:$5:$6'));
  if (!match) return undefined;
  const [, date = '', hours = '', minutes = '', secondsText = '0', half, zone = ''] = match;
  const seconds = Number(secondsText.replace(',', '.'));
  if (+hours > (half ? 12 : 24) || +minutes > 59 || seconds >= 61) return undefined;
  const hour = half ? (+hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +hours;
  const sinceMidnight = hour * HOUR + +minutes * MINUTE + Math.floor(seconds * SECOND + 1e-6);
  const parts = datePartsOf(date);
  if (!parts || sinceMidnight > DAY) return undefined;
  const days = new Map<DateOrder, number>();
  for (const order of parts.orders) {
    const [year = 0, month = 0, day = 0] = ['y', 'm', 'd'].map((part) => parts.numbers[order.indexOf(part)]);
    const midnight = midnightOf(year < 100 ? year + (year < 70 ? 2000 : 1900) : year, month, day);
    if (!Number.isNaN(midnight)) days.set(order, midnight);
  }
  // JavaScript and Java follow the offset with the zone's name, in brackets.
  return { days, isOrderOpen: parts.orders.length > 1, sinceMidnight, zone: zone.replace(/(?<=\S) ?[[(].*/, '') };
}

export function hasDateAndClock(text: string): boolean {
  return /\d:\d|\dT\d/.test(text) && (parseDateTime(text)?.days.size ?? 0) > 0;
}

function datePartsOf(date: string): { numbers: number[]; orders: DateOrder[] } | undefined {
  const words = date
    .toLowerCase()
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1 $2 $3')
    .replace(/(?<=\d)(st|nd|rd|th)\b| of\b/g, '')
    .match(/\d+|[a-z]+/g);
  if (words?.length !== 3) return undefined;
  const named = words.findIndex((word) => /^[a-z]/.test(word));
  const numbers = words.map((word, index) => (index === named ? MONTHS.indexOf(word.slice(0, 3)) + 1 : Number(word)));
  if (words[0]?.length === 4 && named !== 0) return { numbers, orders: ['ymd'] };
  if (named >= 0) return { numbers, orders: named === 2 ? [] : [named === 0 ? 'mdy' : 'dmy'] };
  // 24-06-15 may start with its year. With slashes or dots, that is too rare to refuse every short date for.
  const mayStartWithYear = words[2]?.length === 2 && date.includes('-');
  return { numbers, orders: mayStartWithYear ? [...DATE_ORDERS] : ['dmy', 'mdy'] };
}
