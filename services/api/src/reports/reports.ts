import type { Routes } from '../http/api.ts';
import { HttpError } from '../http/errors.ts';
import { idParams } from '../http/schemas.ts';
import * as s from './schemas.ts';

function handler(): never {
  throw new HttpError(501, 'Reports are not built yet.');
}

export const reportRoutes: Routes = (api) => {
  const querystring = s.rangeQuery;
  api.get('/reports/time', { schema: { querystring: s.timeQuery, response: { 200: s.timeReportSchema } }, handler });
  api.get('/reports/time/export', { schema: { querystring: s.timeCsvQuery }, handler });
  api.get('/reports/days', { schema: { querystring, response: { 200: s.daysReportSchema } }, handler });
  api.get('/reports/towns', { schema: { querystring, response: { 200: s.townsReportSchema } }, handler });
  api.get('/reports/distance', { schema: { querystring, response: { 200: s.distanceReportSchema } }, handler });
  api.get('/reports/places', { schema: { querystring, response: { 200: s.placesReportSchema } }, handler });
  api.get('/reports/places/:id', { schema: { params: idParams, response: { 200: s.placeReportSchema } }, handler });
};
