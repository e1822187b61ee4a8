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
