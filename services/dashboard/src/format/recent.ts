import { DAY, localDate } from '@sojourn/core/time';
import { formatDateTime, formatTime } from './time.ts';

/** Counts calendar days, as a day on which clocks change is not 24 hours long. */
function dayNumber(time: string | number, timeZone: string | undefined): number {
  return Date.parse(localDate(time, timeZone)) / DAY;
}

/** "Today, 09:30" or "Yesterday, 18:05" by the calendar of `timeZone`, and the whole date before that. */
export function formatRecent(time: string, timeZone?: string, now = Date.now()): string {
  const day = ['Today', 'Yesterday'][dayNumber(now, timeZone) - dayNumber(time, timeZone)];
  return day ? `${day}, ${formatTime(time, timeZone)}` : formatDateTime(time, timeZone);
}
