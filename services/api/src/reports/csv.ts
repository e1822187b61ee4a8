import { dateOfDay, dayOfDate } from '@sojourn/core/time';
import { ALL_DAYS, periodAround, type Timesheet, type TimesheetQuery } from '@sojourn/journal';
import { mapInSlices } from '@sojourn/runtime/time-slices';
import { spreadsheetCsv } from '../http/csv.ts';

type DecimalMark = 'point' | 'comma';

type Line = Partial<Timesheet['items'][number]> & { name: string; seconds: number };

const HEADINGS = { place: 'Place', tag: 'Tag', category: 'Category' };

/** Of the first language in an `Accept-Language` header. */
export function decimalMarkOf(languages = ''): DecimalMark {
  try {
    const format = new Intl.NumberFormat([languages.split(/[,;]/)[0]?.trim() ?? '', 'en']);
    return format.format(0.5).includes(',') ? 'comma' : 'point';
  } catch {
    // The header is missing, or names no language, as with `*`.
    return 'point';
  }
}

/** With its seconds, or a spreadsheet could take 37:30 for minutes. */
function durationOf(seconds: number): string {
  const twoDigits = (number: number): string => String(Math.floor(number) % 60).padStart(2, '0');
  return `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}:${twoDigits(seconds)}`;
}

/** A period's first and last dates within the range. A spreadsheet would make one day of a bare month. */
function datesOf(period: string, query: TimesheetQuery): string[] {
  const { firstDay, lastDay } =
    query.per === 'range' || period === 'range' ? query : periodAround(dayOfDate(period), query.per);
  const days = [Math.max(firstDay, query.firstDay), Math.min(lastDay, query.lastDay)];
  return days.map((day) => (day === ALL_DAYS.firstDay || day === ALL_DAYS.lastDay ? '' : dateOfDay(day)));
}

/** Where the decimal mark is a comma, spreadsheets expect semicolons between cells. */
export async function timesheetCsv(
  userId: string,
  { items, total }: Timesheet,
  query: TimesheetQuery,
  decimal: DecimalMark,
): Promise<string> {
  // Two places hold any multiple of 6 or 15 minutes exactly. Four keep a column of others within a minute of its total.
  const digits = query.stepSeconds > 60 ? 2 : 4;
  const hours = (seconds: number): string =>
    (seconds / 3600).toFixed(digits).replace('.', decimal === 'comma' ? ',' : '.');
  const line = ({ period = 'range', name, seconds, estimated, notes = [] }: Line): string[] => [
    ...datesOf(period, query),
    name,
    hours(seconds),
    durationOf(seconds),
    estimated === undefined ? '' : hours(estimated),
    ...(query.withNotes ? [notes.join('\n')] : []),
  ];
  const heading = query.stepSeconds > 1 ? `Hours (to the nearest ${query.stepSeconds / 60} min)` : 'Hours';
  const fields = [
    'From',
    'To',
    HEADINGS[query.by],
    heading,
    'Duration',
    'Estimated hours',
    ...(query.withNotes ? ['Notes'] : []),
  ];
  const overlap = total.overlap > 0 ? [{ name: 'Less time in more than one row', seconds: total.overlap }] : [];
  const data = await mapInSlices<Line, string[]>(userId, [...items, ...overlap, { name: 'Total', ...total }], line);
  return spreadsheetCsv(fields, data, decimal === 'comma' ? ';' : ',');
}
