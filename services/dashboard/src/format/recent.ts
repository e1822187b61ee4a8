import { DAY } from '@sojourn/core/time/time';
import { formatDateTime, formatTime } from './time.ts';

/** Counts days by the calendar, as one on which clocks change does not last 24 hours. Swedish dates are ISO's. */
function dayNumber(time: string | number, timeZone: string | undefined): number {
  return Date.parse(new Date(time).toLocaleDateString('sv', { timeZone })) / DAY;
}

/** "Today, 09:30" or "Yesterday, 18:05" by the calendar of `timeZone`, and the whole date before that. */
export function formatRecent(time: string, timeZone?: string, now = Date.now()): string {
  const day = ['Today', 'Yesterday'][dayNumber(now, timeZone) - dayNumber(time, timeZone)];
  return day ? `${day}, ${formatTime(time, timeZone)}` : formatDateTime(time, timeZone);
}
