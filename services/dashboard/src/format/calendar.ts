// Dates of the calendar, such as 2026-03-04, which belong to no zone.

const STYLES = {
  day: { dateStyle: 'medium' },
  weekday: { weekday: 'short', day: 'numeric', month: 'short' },
  weekdayAndYear: { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' },
  fullDay: { dateStyle: 'full' },
  month: { month: 'long', year: 'numeric' },
  monthName: { month: 'long' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

type Style = keyof typeof STYLES;

const formatters: Partial<Record<Style, Intl.DateTimeFormat>> = {};

function formatter(style: Style): Intl.DateTimeFormat {
  formatters[style] ??= new Intl.DateTimeFormat(undefined, { ...STYLES[style], timeZone: 'UTC' });
  return formatters[style];
}

export function formatDay(date: string, style: Style = 'day'): string {
  return formatter(style).format(Date.parse(date));
}

/** "2 – 8 Mar 2026". */
export function formatDays(from: string, to: string): string {
  return formatter('day').formatRange(Date.parse(from), Date.parse(to));
}

export const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
