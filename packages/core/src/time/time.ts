export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** The clocks of an installation's machines may differ by this much. */
export const CLOCK_SKEW_MS = 2 * SECOND;

/** From `from` up to, but not including, `to`. */
export interface TimeRange {
  from: number;
  to: number;
}

export function isWithin(time: number, { from, to }: TimeRange): boolean {
  return time >= from && time < to;
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

export function isoTimeOrNull(time: number | null | undefined): string | null {
  return time === null || time === undefined ? null : isoTime(time);
}

/** Later than any real time, and still exact as a number. */
export const END_OF_TIME = 1e14;
/** The history period of a user who keeps it for good: a hundred years. */
export const FOR_GOOD_DAYS = 36_500;

/** The date on a zone's calendar, such as 2026-03-04, which is how the Swedish locale writes it. */
export function localDate(time: number | string, timeZone: string | undefined): string {
  return new Date(time).toLocaleDateString('sv', { timeZone });
}

/** No zone's clocks are further from UTC, and all differ from it by whole quarters of an hour. */
export const WIDEST_OFFSET_MS = 14 * HOUR;
const OFFSET_STEP_MS = 15 * MINUTE;

/** When a date, given as its midnight in UTC, begins in a zone. It is searched for, as clocks can skip midnight. */
export function startOfDay(utcMidnight: number, timeZone: string): number {
  const date = localDate(utcMidnight, 'UTC');
  let [early, late] = [utcMidnight - WIDEST_OFFSET_MS, utcMidnight + WIDEST_OFFSET_MS];
  while (early < late) {
    const middle = early + Math.floor((late - early) / OFFSET_STEP_MS / 2) * OFFSET_STEP_MS;
    if (localDate(middle, timeZone) < date) early = middle + OFFSET_STEP_MS;
    else late = middle;
  }
  return early;
}
