import { isoTime, SECOND, type TimeRange } from '@sojourn/core/time';
import { timeZoneName } from '@sojourn/places';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { timeOut } from '../http/schemas.ts';
import { visitSchema, withDeliveries } from '../visits/views.ts';
import { readDay } from './day.ts';
import { staySchema, withGuesses } from './stay-views.ts';

const times = { from: timeOut, to: timeOut };

const itemSchema = z.union([
  z.object({ kind: z.literal('visit'), ...times, visit: visitSchema }),
  z.object({ kind: z.literal('stay'), ...times, stay: staySchema }),
  z.object({
    kind: z.literal('trip'),
    ...times,
    distance: z.number().describe('Metres along the kept fixes, and in a straight line where there are none.'),
    duration: z.number().describe('Seconds.'),
  }),
  z.object({ kind: z.literal('gap'), ...times }),
]);

const timelineSchema = z
  .object({
    from: timeOut.describe('Midnight in the zone that you were in.'),
    to: timeOut,
    items: z
      .array(itemSchema)
      .describe('In order of time. Trips and gaps are cut at midnight; visits and stays are not.'),
    distance: z.number().describe('Metres, over all the trips.'),
    earlier: z.string().nullable().describe('The nearest date before this one that has a visit or a stay.'),
    later: z.string().nullable(),
  })
  .meta({ id: 'Timeline' });

type Item = z.infer<typeof itemSchema>;

function timesJson({ from, to }: TimeRange): Record<keyof TimeRange, string> {
  return { from: isoTime(from), to: isoTime(to) };
}

export const timelineRoutes: Routes = (api, platform) => {
  api.get('/timeline', {
    config: { costly: true },
    schema: {
      summary: 'A whole day: its visits and stays, the trips between them, and the gaps in the record',
      querystring: z.strictObject({
        day: z.iso.date({ error: 'must be a date such as 2026-03-04' }),
        timeZone: timeZoneName.default('UTC').describe('For a day with no visit or stay to take its zone from.'),
      }),
      response: { 200: timelineSchema },
    },
    async handler({ user, query }) {
      const { range, entries, trips, gaps, earlier, later } = await readDay(platform, user, query.day, query.timeZone);
      const visits = entries.filter((entry) => entry.kind === 'visit');
      const stays = entries.filter((entry) => entry.kind === 'stay');
      const [visitViews, stayViews] = await Promise.all([
        withDeliveries(
          platform,
          user.id,
          visits.map(({ visit }) => visit),
        ),
        withGuesses(
          platform,
          user,
          stays.map(({ stay }) => stay),
        ),
      ]);
      const items: Item[] = [
        ...visitViews.map((visit, index): Item => ({ kind: 'visit', ...timesJson(visits[index] as TimeRange), visit })),
        ...stayViews.map((stay, index): Item => ({ kind: 'stay', ...timesJson(stays[index] as TimeRange), stay })),
        ...trips.map(({ metres, ...trip }): Item => {
          const duration = Math.round((trip.to - trip.from) / SECOND);
          return { kind: 'trip', ...timesJson(trip), distance: metres, duration };
        }),
        ...gaps.map((gap): Item => ({ kind: 'gap', ...timesJson(gap) })),
      ];
      // Of two that begin together, the one that holds the other comes first.
      items.sort((a, b) => Date.parse(a.from) - Date.parse(b.from) || Date.parse(b.to) - Date.parse(a.to));
      const distance = trips.reduce((sum, { metres }) => sum + metres, 0);
      return { ...timesJson(range), items, distance, earlier, later };
    },
  });
};
