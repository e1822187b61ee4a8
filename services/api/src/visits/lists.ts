import { visits } from '@sojourn/journal';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { visitFilter, visitSelection } from './filter.ts';
import { visitSchema, withDeliveries } from './views.ts';

const querystring = z.strictObject({ ...pageQuery.shape, ...visitFilter.shape });

const LISTS = [
  { path: '/checkins', summary: 'List check-ins, from the highest number down', orderBy: 'number' },
  { path: '/visits', summary: 'List visits of every kind, from the latest arrival back', orderBy: 'arrivedAt' },
] as const;

export const listRoutes: Routes = (api, platform) => {
  for (const { path, summary, orderBy } of LISTS) {
    api.get(path, {
      schema: { summary, querystring, response: { 200: pageOf(visitSchema) } },
      async handler({ user, query }) {
        const { where, isShown } = await visitSelection(platform, user, query);
        const page = { where, orderBy, descending: true, limit: query.limit, cursor: query.cursor };
        const { items, next } = await readPage(platform.store, visits, user.id, page, isShown);
        return { items: await withDeliveries(platform, user.id, items), next };
      },
    });
  }
};
