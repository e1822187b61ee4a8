import { DateTime } from 'luxon';

/** The value of a date and time field, on a zone's clock. */
export function shownTime(time: string | null, zone: string): string {
  return time ? DateTime.fromISO(time, { zone }).toFormat("yyyy-MM-dd'T'HH:mm") : '';
}

/** What cannot be read goes as it was typed, for the server to refuse. */
export function meantTime(typed: string, zone: string): string {
  return DateTime.fromISO(typed, { zone }).toISO() ?? typed;
}
