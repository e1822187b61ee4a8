import { formatDate, formatDateTime, formatTime } from './time.ts';

const DAY_MS = 86_400_000;

/** "Today, 09:30" or "Yesterday, 18:05" by the calendar of `timeZone`, and the whole date before that. */
export function formatRecent(time: string, timeZone?: string, now = Date.now()): string {
  const day = formatDate(time, timeZone);
  if (day === formatDate(now, timeZone)) return `Today, ${formatTime(time, timeZone)}`;
  if (day === formatDate(now - DAY_MS, timeZone)) return `Yesterday, ${formatTime(time, timeZone)}`;
  return formatDateTime(time, timeZone);
}
