import { dayOfDate, isoTimeOrNull } from '@sojourn/core/time';
import {
  ALL_DAYS,
  calendarOf,
  type DayRange,
  distanceIn,
  placeReport,
  selectVisits,
  type TimesheetQuery,
  timesheet,
  townsOf,
  visitedIn,
} from '@sojourn/journal';
import type { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { download, idParams } from '../http/schemas.ts';
import { decimalMarkOf, timesheetCsv } from './csv.ts';
import {
  daysReportSchema,
  distanceReportSchema,
  placeReportSchema,
  placesReportSchema,
  rangeQuery,
  timeCsvQuery,
  timeQuery,
  timeReportSchema,
  townsReportSchema,
} from './schemas.ts';

const config = { costly: true };

function rangeOf({ from, to }: z.infer<typeof rangeQuery>): DayRange {
  return { firstDay: from ? dayOfDate(from) : ALL_DAYS.firstDay, lastDay: to ? dayOfDate(to) : ALL_DAYS.lastDay };
}

function timesheetQuery({ round, notes, ...query }: z.infer<typeof timeQuery>): TimesheetQuery {
  return { ...query, ...rangeOf(query), stepSeconds: round ? Number(round) * 60 : 1, withNotes: notes === 'true' };
}

export const reportRoutes: Routes = (api, platform) => {
  api.get('/reports/time', {
    config,
    schema: {
      summary: 'Time spent, by period and by place, tag or category',
      querystring: timeQuery,
      response: { 200: timeReportSchema },
    },
    handler: ({ user, query }) => timesheet(platform, user, timesheetQuery(query)),
  });

  api.get('/reports/time/export', {
    config,
    schema: {
      summary: 'Download the time spent as CSV, for a spreadsheet',
      querystring: timeCsvQuery,
      ...download('text/csv'),
    },
    async handler({ user, query, headers }, reply) {
      const asked = timesheetQuery(query);
      const decimal = query.decimal ?? decimalMarkOf(headers['accept-language']);
      const csv = await timesheetCsv(user.id, await timesheet(platform, user, asked), asked, decimal);
      const name = ['sojourn-timesheet', query.from, query.to].filter(Boolean).join('-');
      reply.type('text/csv; charset=utf-8').header('content-disposition', `attachment; filename="${name}.csv"`);
      return reply.send(Buffer.from(csv));
    },
  });

  api.get('/reports/days', {
    config,
    schema: {
      summary: 'The time and the number of visits on each day',
      querystring: rangeQuery,
      response: { 200: daysReportSchema },
    },
    handler: async ({ user, query }) => ({
      items: await calendarOf(await selectVisits(platform, user, rangeOf(query))),
    }),
  });

  api.get('/reports/towns', {
    config,
    schema: {
      summary: 'The towns and countries of your visits and stays, with the nights in each',
      querystring: rangeQuery,
      response: { 200: townsReportSchema },
    },
    handler: async ({ user, query }) => townsOf(await selectVisits(platform, user, rangeOf(query))),
  });

  api.get('/reports/distance', {
    config,
    schema: {
      summary: 'The distance between your visits and stays, in straight lines',
      querystring: rangeQuery,
      response: { 200: distanceReportSchema },
    },
    handler: async ({ user, query }) => distanceIn(await selectVisits(platform, user, rangeOf(query))),
  });

  api.get('/reports/places', {
    config,
    schema: {
      summary: 'Everywhere that you have been, and which places were new',
      querystring: rangeQuery,
      response: { 200: placesReportSchema },
    },
    handler: async ({ user, query }) => visitedIn(await selectVisits(platform, user, rangeOf(query))),
  });

  api.get('/reports/places/:id', {
    config,
    schema: {
      summary: 'Sum up the visits to one place or venue',
      params: idParams,
      response: { 200: placeReportSchema },
    },
    async handler({ user, params }) {
      const report = await placeReport(platform, user, params.id);
      return { ...report, firstAt: isoTimeOrNull(report.firstAt), lastAt: isoTimeOrNull(report.lastAt) };
    },
  });
};
