import { DAY, localDate, type TimeRange, WIDEST_OFFSET_MS } from '@sojourn/core/time';
import { z } from 'zod';
import { label, timeIn } from '../http/schemas.ts';

const timeOrDate = z.union([timeIn, z.iso.date()], {
  error: 'must be a time with its zone, such as 2026-03-04T09:00:00Z, or a date',
});

/** What visits and stays are both filtered by. */
export const journalFilter = z.object({
  from: timeOrDate.optional().describe('Only what lasts to this time or later, or to this date in its own zone.'),
  to: timeOrDate.optional().describe('Only what began before this time, or by the end of this date in its own zone.'),
  day: z.iso
    .date({ error: 'must be a date such as 2026-03-04' })
    .optional()
    .describe('Only what touches this date, in its own zone.'),
  town: label.optional(),
  country: z
    .string()
    .regex(/^[a-z]{2}$/i, 'must be a code such as PT')
    .toUpperCase()
    .optional(),
  search: z
    .string()
    .max(200)
    .optional()
    .describe('Words to find in a name (then or now), note, tag, category, town or country, in any case or accents.'),
});

interface Period {
  /** For the query. It is wide enough for the dates in any zone. */
  range: Partial<TimeRange>;
  /** Whether something that the query found touches the dates in its own zone. */
  holds(time: TimeRange, timeZone: string): boolean;
}

export function periodOf({ from, to, day }: z.infer<typeof journalFilter>): Period {
  const [firsts, lasts] = [
    [from, day].filter((end) => end !== undefined),
    [to, day].filter((end) => end !== undefined),
  ];
  const starts = firsts.map((end) => (typeof end === 'number' ? end : Date.parse(end) - WIDEST_OFFSET_MS));
  const ends = lasts.map((end) => (typeof end === 'number' ? end : Date.parse(end) + DAY + WIDEST_OFFSET_MS));
  // Working out a local date is slow, and only matters near an end.
  const isAfter = (time: number, date: string): boolean => time >= Date.parse(date) + WIDEST_OFFSET_MS;
  const isBefore = (time: number, date: string): boolean => time < Date.parse(date) + DAY - WIDEST_OFFSET_MS;
  return {
    range: {
      from: starts.length > 0 ? Math.max(...starts) : undefined,
      to: ends.length > 0 ? Math.min(...ends) : undefined,
    },
    holds: (time, zone) =>
      firsts.every((end) => typeof end === 'number' || isAfter(time.to, end) || localDate(time.to, zone) >= end) &&
      lasts.every((end) => typeof end === 'number' || isBefore(time.from, end) || localDate(time.from, zone) <= end),
  };
}
