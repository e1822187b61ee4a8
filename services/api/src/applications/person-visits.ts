import { requirePerson } from '@sojourn/groups';
import { visits } from '@sojourn/journal';
import { places, requirePlace } from '@sojourn/places';
import { z } from 'zod';
import { FOR_READING_KEYS } from '../groups/access.ts';
import { timeRange } from '../history/range.ts';
import { explainPlace, whyNotSchema } from '../history/why-not.ts';
import type { Routes } from '../http/api.ts';
import { pageOf, pageQuery, readPage } from '../http/paging.ts';
import { id } from '../http/schemas.ts';
import { visitFilter, visitSelection } from '../visits/filter.ts';
import { visitJson, visitSchema } from '../visits/views.ts';
import { personParams } from './people.ts';

const personVisitSchema = visitSchema
  .pick({
    id: true,
    arrivedAt: true,
    decidedAt: true,
    leftAt: true,
    duration: true,
    unannounced: true,
    leftUncertain: true,
    weak: true,
    late: true,
  })
  .extend({
    place: visitSchema.shape.place.pick({ name: true, lat: true, lon: true, timeZone: true }).extend({
      id: z.string(),
      externalId: z.string().nullable().describe('Null too once the place is deleted.'),
    }),
  })
  .meta({ id: 'PersonVisit' });

export const personVisitRoutes: Routes = (api, platform) => {
  const { store } = platform;

  api.get('/groups/:groupId/people/:person/visits', {
    config: FOR_READING_KEYS,
    schema: {
      summary: 'List a person’s visits, from the latest arrival back',
      params: personParams,
      querystring: z.strictObject({
        ...pageQuery.shape,
        ...visitFilter.pick({ from: true, to: true, placeId: true }).shape,
      }),
      response: { 200: pageOf(personVisitSchema) },
    },
    async handler({ group, params, query: { limit, cursor, ...filter } }) {
      const person = await requirePerson(store, group.id, params.person);
      const { where, isShown } = await visitSelection(platform, person, filter);
      const page = { where, orderBy: 'arrivedAt', descending: true, limit, cursor } as const;
      const { items, next } = await readPage(store, visits, person.id, page, isShown);
      const shown = items.map(async (visit) => {
        const json = visitJson(visit, platform.clock.now());
        const externalId = (await store.get(places, group.id, visit.place.id))?.externalId ?? null;
        return { ...json, place: { ...json.place, externalId } };
      });
      return { items: await Promise.all(shown), next };
    },
  });

  api.get('/groups/:groupId/people/:person/why-not', {
    config: { ...FOR_READING_KEYS, costly: true },
    schema: {
      summary: 'What was seen and decided for a person at a place in a range of time',
      params: personParams,
      querystring: timeRange.extend({ placeId: id }),
      response: { 200: whyNotSchema },
    },
    async handler({ group, params, query }) {
      const person = await requirePerson(store, group.id, params.person);
      return explainPlace(platform, person, await requirePlace(store, group.id, query.placeId), query);
    },
  });
};
