import { closeStaleQuestions } from '@sojourn/checkins';
import type { Stay } from '@sojourn/core/detection';
import { deleteStay, requireStay, visibleStays } from '@sojourn/journal';
import { timeZoneOf } from '@sojourn/places/build-place';
import { inTransaction } from '@sojourn/platform';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readCursor, writeCursor } from '../http/paging.ts';
import { idParams, noContent } from '../http/schemas.ts';
import { journalFilter, periodOf } from './filter.ts';
import { type StayJson, staySchema, withGuesses } from './stay-views.ts';

export const stayRoutes: Routes = (api, platform) => {
  api.get('/stays', {
    config: { costly: true },
    schema: {
      summary: 'List the stays that belong to no place and have no confirmed venue, from the latest arrival back',
      querystring: z.strictObject({ ...pageQuery.shape, ...journalFilter.shape }),
      response: { 200: pageOf(staySchema) },
    },
    async handler({ user, query: { limit, cursor, ...filter } }) {
      const {
        range: { from, to },
        holds,
      } = periodOf(filter);
      const test = (stay: Stay): boolean => holds(stay, timeZoneOf(stay));
      const before = cursor === undefined ? to : Math.min(to ?? Infinity, Number(readCursor(cursor).sort) || 0);
      const found = await visibleStays(platform, user, { ...filter, from, to: before, test }, { limit: limit + 1 });
      const last = found.length > limit ? found[limit - 1] : undefined;
      return {
        items: await withGuesses(platform, user, found.slice(0, limit)),
        next: last ? writeCursor({ sort: last.from, id: last.id }) : null,
      };
    },
  });

  api.get('/stays/:id', {
    config: { costly: true },
    schema: {
      summary: 'Get a stay. Where you allow look-ups, its venues include those that the search provider knows',
      params: idParams,
      response: { 200: staySchema },
    },
    async handler({ user, params }) {
      const stay = await requireStay(platform, user, params.id);
      const [json] = await withGuesses(platform, user, [stay], { mayLookUp: true });
      return json as StayJson;
    },
  });

  api.delete('/stays/:id', {
    schema: { summary: 'Delete a stay. No upload or import brings it back', params: idParams, response: noContent },
    async handler({ user, params }) {
      await inTransaction(platform, async (transaction) => {
        await deleteStay(transaction, user, params.id);
        await closeStaleQuestions(transaction, user);
      });
    },
  });
};
