import { addPastVisit, mergeVisits, splitVisit } from '@sojourn/checkins';
import { tagList } from '@sojourn/places';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, listOf, timeIn } from '../http/schemas.ts';
import { note, pastTimeBy } from './schemas.ts';
import { oneWithDeliveries, visitSchema, withDeliveries } from './views.ts';

export const visitEditRoutes: Routes = (api, platform) => {
  const pastTime = pastTimeBy(platform.clock);

  api.post('/visits', {
    schema: {
      summary: 'Add a past visit. It gets no number, and goes nowhere',
      body: z.strictObject({
        placeId: id.describe('Of a place, or of one of your venues.'),
        arrivedAt: pastTime,
        leftAt: pastTime,
        note,
        tags: tagList.optional(),
      }),
      response: { 201: visitSchema },
    },
    handler: async ({ user, body }) => oneWithDeliveries(platform, user.id, await addPastVisit(platform, user, body)),
  });

  api.post('/visits/:id/merge', {
    schema: {
      summary: 'Make one visit of two finished ones at a place, with the time between them',
      description: 'The one that was announced keeps its id and number, or else the earlier one.',
      params: idParams,
      body: z.strictObject({ visitId: id }),
      response: { 200: visitSchema },
    },
    handler: async ({ user, params, body }) =>
      oneWithDeliveries(platform, user.id, await mergeVisits(platform, user, [params.id, body.visitId])),
  });

  api.post('/visits/:id/split', {
    schema: {
      summary: 'Split a finished visit in two. The second part gets no number, and goes nowhere',
      params: idParams,
      body: z.strictObject({
        leftAt: timeIn.describe('When the first part ends.'),
        returnedAt: timeIn.optional().describe('When the second begins, if that is later.'),
      }),
      response: { 200: listOf(visitSchema) },
    },
    handler: async ({ user, params, body }) => ({
      items: await withDeliveries(platform, user.id, await splitVisit(platform, user, params.id, body)),
    }),
  });
};
