import { isStanding, visits } from '@sojourn/journal/tables';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { arrivalRange, matching, visitFilter } from './filter.ts';
import { visitSchema, withDeliveries } from './views.ts';

const querystring = z.strictObject({ ...pageQuery.shape, ...visitFilter.shape });

const LISTS = [
  { path: '/checkins', summary: 'List check-ins, from the highest number down', rangeOf: () => ({ order: 'number' }) },
  { path: '/visits', summary: 'List visits of every kind, from the latest arrival back', rangeOf: arrivalRange },
];

export const listRoutes: Routes = (api, platform) => {
  for (const { path, summary, rangeOf } of LISTS) {
    api.get(
      path,
      { schema: { tags: ['check-ins'], summary, querystring, response: { 200: pageOf(visitSchema) } } },
      async ({ user, query }) => {
        const page = { ...rangeOf(query), descending: true, limit: query.limit, cursor: query.cursor };
        const { items, next } = await readPage(platform.store, visits, user.id, page, matching(query));
        return { items: await withDeliveries(platform, user.id, items.filter(isStanding)), next };
      },
    );
  }
};
