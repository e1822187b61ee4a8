import { tagName } from '@sojourn/places';
import { z } from 'zod';
import { id, timeOut } from '../http/schemas.ts';

const date = z.iso.date({ error: 'must be a date such as 2026-03-04' });

const range = {
  from: date.optional().describe('The first day, in each place’s own zone. Without it, from the beginning.'),
  to: date.optional().describe('The last day, which is included.'),
};

const isInOrder = ({ from, to }: { from?: string; to?: string }): boolean => !from || !to || from <= to;
const OUT_OF_ORDER = { path: ['to'], error: 'must not be before from' };

export const rangeQuery = z.strictObject(range).refine(isInOrder, OUT_OF_ORDER);

const timesheet = {
  ...range,
  per: z.enum(['day', 'week', 'month', 'range']).default('range').describe('A week starts on Monday.'),
  by: z
    .enum(['place', 'tag', 'category'])
    .default('place')
    .describe('By tag or category, visits that have none are left out, from the total too.'),
  placeId: id.optional().describe('Only this place or venue.'),
  tag: tagName.optional().describe('Only visits with this tag, their own or their place’s.'),
  round: z.enum(['1', '6', '15']).optional().describe('Rounds each row to the nearest step of this many minutes.'),
  notes: z.enum(['true', 'false']).default('false').describe('Whether rows hold their visits’ notes.'),
};

export const timeQuery = z.strictObject(timesheet).refine(isInOrder, OUT_OF_ORDER);

export const timeCsvQuery = z
  .strictObject({
    ...timesheet,
    decimal: z
      .enum(['point', 'comma'])
      .optional()
      .describe('7.5 with commas between cells, or 7,5 with semicolons. By default, as `Accept-Language` has it.'),
  })
  .refine(isInOrder, OUT_OF_ORDER);

const time = {
  seconds: z.number(),
  estimated: z.number().describe('How many of the seconds are estimated.'),
};

const sum = {
  ...time,
  overlap: z.number().describe('Seconds that more than one row holds. The rows, less this, add up to `seconds`.'),
};

const period = z.string().describe('2025-03-04 for a day, its Monday for a week, 2025-03 for a month, or `range`.');
const kind = z.enum(['place', 'venue']);

export const timeReportSchema = z
  .object({
    items: z
      .array(
        z.object({
          period,
          key: z.string().describe('What `/visits` takes as `placeId`, `tag` or `category`.'),
          name: z.string(),
          ...time,
          notes: z.array(z.string()).optional(),
        }),
      )
      .describe('By period, and then the longest first.'),
    periods: z.array(z.object({ period, ...sum })).describe('The total of each period that has a row.'),
    total: z.object(sum).describe('Overlapping visits count once.'),
  })
  .meta({ id: 'TimeReport' });

export const placeReportSchema = z
  .object({
    id: z.string(),
    kind,
    name: z.string(),
    lat: z.number(),
    lon: z.number(),
    timeZone: z.string(),
    exists: z.boolean().describe('False for a deleted place, of which only the visits are left.'),
    visits: z.number(),
    ...time,
    firstAt: timeOut.nullable().describe('The first arrival.'),
    lastAt: timeOut.nullable().describe('The latest arrival.'),
    usual: z
      .object({
        visits: z.number().describe('How many visits it rests on: those of the latest 500 that have a length.'),
        seconds: z.number().describe('The median length.'),
        hours: z
          .array(z.array(z.number()))
          .describe('Seconds spent in each of the 24 local hours of each weekday, from Monday.'),
      })
      .nullable()
      .describe('Null until a visit has ended and has a length.'),
  })
  .meta({ id: 'PlaceReport' });

export const daysReportSchema = z
  .object({
    items: z
      .array(z.object({ date: z.string(), visits: z.number().describe('How many began that day.'), ...time }))
      .describe('In order. Days with no visit are left out.'),
  })
  .meta({ id: 'DaysReport' });

const presence = {
  country: z.string().describe('An ISO 3166 code.'),
  nights: z.number().describe('Nights with a visit or stay there at 03:00, each under the date of its evening.'),
  visits: z.number(),
  stays: z.number().describe('Unnamed stays.'),
  lastDay: z.string().describe('The latest date in the range on which a visit or stay there began or went on.'),
};

export const townsReportSchema = z
  .object({
    towns: z.array(z.object({ town: z.string(), ...presence })).describe('Most nights first, and then most visits.'),
    countries: z.array(z.object(presence)),
  })
  .meta({ id: 'TownsReport' });

export const placesReportSchema = z
  .object({
    items: z
      .array(
        z.object({
          id: z.string(),
          kind,
          name: z.string(),
          lat: z.number(),
          lon: z.number(),
          credit: z.string().optional().describe('Must be shown wherever the venue is.'),
          visits: z.number().describe('In the range.'),
          firstDay: z.string().describe('The date of the first visit ever.'),
          isNew: z.boolean().describe('That date is in the range.'),
        }),
      )
      .describe('Most visits first.'),
    spots: z
      .array(z.object({ lat: z.number(), lon: z.number(), stays: z.number(), lastDay: z.string() }))
      .describe('Unnamed stays, with those joined that lie in one square of about a kilometre.'),
  })
  .meta({ id: 'PlacesReport' });

export const distanceReportSchema = z
  .object({
    metres: z.number().describe('In straight lines from each visit or stay to the next, so less than was travelled.'),
    legs: z.number().describe('How many such lines.'),
  })
  .meta({ id: 'DistanceReport' });
