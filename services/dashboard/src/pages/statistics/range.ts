import { DateTime } from 'luxon';
import { formatDay, formatDays } from '../../format/calendar.ts';

/** Dates, both included. An end that is missing is open. */
export type Range = { from?: string; to?: string };

const UNITS = ['week', 'month', 'year'] as const;
export type Unit = (typeof UNITS)[number];

function dateOf(text: string): DateTime {
  return DateTime.fromISO(text, { zone: 'utc' });
}

/** A year that is half typed, such as 0020, is not one yet. */
export function isDate(text: string): boolean {
  return /^[12]\d{3}-\d\d-\d\d$/.test(text) && dateOf(text).isValid;
}

export function today(): string {
  return DateTime.now().toISODate();
}

/** The week, month or year that holds `date`, or the one `steps` after that. */
export function rangeAround(date: string, unit: Unit, steps = 0): Required<Range> {
  const start = dateOf(date)
    .startOf(unit)
    .plus({ [unit]: steps });
  return { from: start.toISODate() as string, to: start.endOf(unit).toISODate() as string };
}

/** Undefined unless the range is one whole week, month or year. */
export function unitOf({ from, to }: Range): Unit | undefined {
  return UNITS.find((unit) => {
    const whole = from && rangeAround(from, unit);
    return whole && whole.from === from && whole.to === to;
  });
}

/** The part of `inner` that lies in `outer`. */
export function within(inner: Required<Range>, { from = inner.from, to = inner.to }: Range): Required<Range> {
  return { from: from > inner.from ? from : inner.from, to: to < inner.to ? to : inner.to };
}

export function nameOf(range: Range): string {
  const { from, to } = range;
  if (!from) return to ? `Until ${formatDay(to)}` : 'All time';
  if (!to) return `Since ${formatDay(from)}`;
  const unit = unitOf(range);
  if (unit === 'year') return from.slice(0, 4);
  return unit === 'month' ? formatDay(from, 'month') : formatDays(from, to);
}

/** The range that an address names, or else the present `unit`. */
export function readRange(params: URLSearchParams, unit: Unit): Range {
  const [from, to] = ['from', 'to'].map((end) => params.getAll(end).find(isDate));
  if (from && to && from > to) return { from: to, to: from };
  return from || to || params.get('range') === 'all' ? { from, to } : rangeAround(today(), unit);
}

/** The parameters that `readRange` reads. */
export function rangeParams({ from, to }: Range): Record<string, string | undefined> {
  return { from, to, range: from || to ? undefined : 'all' };
}
