/** ISO 8601, as the API gives it, or epoch milliseconds. */
type Time = string | number;

const STYLES = {
  time: { timeStyle: 'short' },
  date: { dateStyle: 'medium' },
  dateTime: { dateStyle: 'medium', timeStyle: 'short' },
  zone: { timeZoneName: 'short' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

/** Cached, as making a formatter costs far more than using one. */
const formatters = new Map<string, Intl.DateTimeFormat>();

function formatter(style: keyof typeof STYLES, timeZone: string | undefined): Intl.DateTimeFormat {
  const key = `${style} ${timeZone}`;
  const found = formatters.get(key) ?? new Intl.DateTimeFormat(undefined, { ...STYLES[style], timeZone });
  formatters.set(key, found);
  return found;
}

/** Names the zone only where its clocks differ from the reader's. */
function withZone(style: 'time' | 'dateTime', time: Time, timeZone: string | undefined): string {
  const date = new Date(time);
  const text = formatter(style, timeZone).format(date);
  if (formatter('dateTime', timeZone).format(date) === formatter('dateTime', undefined).format(date)) return text;
  const parts = formatter('zone', timeZone).formatToParts(date);
  return `${text} ${parts.find(({ type }) => type === 'timeZoneName')?.value}`;
}

/** In `timeZone`, usually a place's, or else in the browser's. */
export function formatTime(time: Time, timeZone?: string): string {
  return withZone('time', time, timeZone);
}

/** With no name for the zone, for where the page gives that once. */
export function formatClock(time: Time, timeZone?: string): string {
  return formatter('time', timeZone).format(new Date(time));
}

export function formatDateTime(time: Time, timeZone?: string): string {
  return withZone('dateTime', time, timeZone);
}

export function formatDate(time: Time, timeZone?: string): string {
  return formatter('date', timeZone).format(new Date(time));
}

const RELATIVE = new Intl.RelativeTimeFormat('en-GB');
const UNITS: [Intl.RelativeTimeFormatUnit, seconds: number][] = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
];

/** "3 minutes ago", or "in 2 days". */
export function formatRelative(time: Time, now = Date.now()): string {
  const seconds = (new Date(time).getTime() - now) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  return unit ? RELATIVE.format(Math.round(seconds / unit[1]), unit[0]) : 'just now';
}
