import { DAY, HOUR, MINUTE, SECOND, type TimeRange } from './time.ts';

/** Late enough that an evening out is over, and early enough that few have set off. */
const DEAD_OF_NIGHT_MS = 3 * HOUR;

/** Nothing is counted before 1970. That bounds the work for a range whose year was mistyped. */
const EARLIEST = 0;

const formats = new Map<string, Intl.DateTimeFormat>();

/** How far a zone's clocks are ahead of UTC at a moment. */
function offsetAt(time: number, timeZone: string): number {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+-])(\d+):(\d+):?(\d+)?/.exec(format.format(time)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND);
}

/** The date on a zone's calendar, as a number of days since 1 January 1970. */
export function localDay(time: number, timeZone: string): number {
  return Math.floor((time + offsetAt(time, timeZone)) / DAY);
}

export function dayOfDate(date: string): number {
  return Date.parse(date) / DAY;
}

export function dateOfDay(day: number): string {
  return new Date(day * DAY).toISOString().slice(0, 10);
}

/** From 0 for a Monday. Day 0 was a Thursday. */
export function weekdayOf(day: number): number {
  return (((day + 3) % 7) + 7) % 7;
}

export interface DayPart extends TimeRange {
  day: number;
  /** What the zone's clocks show at `from`, as the time since midnight. */
  timeOfDayMs: number;
}

/** The first moment of a range at which the offset is no longer `offset`, or else its end. */
function endOfOffset({ from, to }: TimeRange, timeZone: string, offset: number): number {
  if (offsetAt(to - 1, timeZone) === offset) return to;
  let [same, changed] = [from, to - 1];
  while (changed - same > 1) {
    const middle = Math.floor((same + changed) / 2);
    if (offsetAt(middle, timeZone) === offset) same = middle;
    else changed = middle;
  }
  return changed;
}

/** Cuts a range at each of a zone's midnights and changes of clocks. */
export function splitByLocalDay(range: TimeRange, timeZone: string): DayPart[] {
  const parts: DayPart[] = [];
  for (let from = Math.max(EARLIEST, range.from); from < range.to; ) {
    const offset = offsetAt(from, timeZone);
    const day = Math.floor((from + offset) / DAY);
    const to = endOfOffset({ from, to: Math.min(range.to, (day + 1) * DAY - offset) }, timeZone, offset);
    parts.push({ from, to, day, timeOfDayMs: from + offset - day * DAY });
    from = to;
  }
  return parts;
}

/** The nights in which a range holds 03:00, each as the day of its evening. Clocks that skip that hour lose none. */
export function nightsOf({ from, to }: TimeRange, timeZone: string): number[] {
  const nextNight = (time: number): number => Math.ceil((time + offsetAt(time, timeZone) - DEAD_OF_NIGHT_MS) / DAY) - 1;
  const first = nextNight(Math.max(EARLIEST, from));
  return Array.from({ length: Math.max(0, nextNight(to) - first) }, (_, index) => first + index);
}

/** When a zone's clocks show a time on a day. A repeated time is the first, and a skipped one moves on with the clocks. */
export function momentOn(day: number, timeOfDayMs: number, timeZone: string): number {
  const shown = day * DAY + timeOfDayMs;
  const [before, after] = [offsetAt(shown - DAY, timeZone), offsetAt(shown + DAY, timeZone)];
  return shown - ([before, after].find((offset) => offsetAt(shown - offset, timeZone) === offset) ?? before);
}
