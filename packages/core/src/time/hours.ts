import { type HoursWindow, WEEKDAYS, type Weekday } from '../geo/place.ts';

const MINUTES_PER_DAY = 24 * 60;
const MINUTES_PER_WEEK = 7 * MINUTES_PER_DAY;
/** Suggested hours are rounded outwards to this. */
const STEP_MINUTES = 15;

/** Cached by zone, as making a formatter takes far longer than using one. */
const formatters = new Map<string, Intl.DateTimeFormat>();

/** What a clock on the wall showed: the day, and the time as `HH:MM`. */
export function wallClock(time: number, timeZone: string): { day: Weekday; clock: string } {
  const formatter =
    formatters.get(timeZone) ??
    new Intl.DateTimeFormat('en-GB', {
      timeZone,
      weekday: 'short',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    });
  formatters.set(timeZone, formatter);
  const parts = Object.fromEntries(formatter.formatToParts(time).map(({ type, value }) => [type, value]));
  return { day: parts.weekday?.toLowerCase() as Weekday, clock: `${parts.hour}:${parts.minute}` };
}

export function toMinutes(clock: string): number {
  return Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3, 5));
}

function toClock(minutes: number): string {
  const parts = [Math.floor(minutes / 60) % 24, minutes % 60];
  return parts.map((part) => String(part).padStart(2, '0')).join(':');
}

function lengthMinutes({ from, to }: HoursWindow): number {
  const minutes = toMinutes(to) - toMinutes(from);
  return minutes > 0 ? minutes : minutes + MINUTES_PER_DAY;
}

/** Minutes from the window's last opening on `openingDay` to the given day and time. */
function minutesSinceOpening({ from }: HoursWindow, openingDay: Weekday, day: Weekday, clock: string): number {
  const days = WEEKDAYS.indexOf(day) - WEEKDAYS.indexOf(openingDay);
  return (days * MINUTES_PER_DAY + toMinutes(clock) - toMinutes(from) + MINUTES_PER_WEEK) % MINUTES_PER_WEEK;
}

export function isWithinHours(hours: HoursWindow[], time: number, timeZone: string): boolean {
  const { day, clock } = wallClock(time, timeZone);
  return hours.some((window) =>
    window.days.some((opening) => minutesSinceOpening(window, opening, day, clock) < lengthMinutes(window)),
  );
}

/** The hours with one more window: from `time` to the nearest window that day, or that hour alone if there is none. */
export function hoursIncluding(hours: HoursWindow[], time: number, timeZone: string): HoursWindow[] {
  const { day, clock } = wallClock(time, timeZone);
  const minute = toMinutes(clock);
  const [edge] = hours
    .filter(({ days }) => days.includes(day))
    .flatMap((window) => [toMinutes(window.from), toMinutes(window.from) + lengthMinutes(window)])
    .sort((a, b) => Math.abs(a - minute) - Math.abs(b - minute));
  const step = edge === undefined ? 60 : STEP_MINUTES;
  const start = minute - (minute % step);
  const [from, to] = [Math.min(start, edge ?? start), Math.max(start + step, edge ?? start)];
  return [...hours, { days: [day], from: toClock(from), to: toClock(to) }];
}
