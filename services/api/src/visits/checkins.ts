import { checkInByHand, correctVisit, deleteVisit } from '@sojourn/checkins';
import { MINUTE } from '@sojourn/core/time';
import { requireVisibleVisit } from '@sojourn/journal';
import { requirePlace } from '@sojourn/places';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, noContent, timeIn } from '../http/schemas.ts';
import { oneWithDeliveries, visitSchema } from './views.ts';

export const checkinRoutes: Routes = (api, platform) => {
  const { store, clock } = platform;
  // Allows for a browser whose clock is a little ahead.
  const pastTime = timeIn.refine((time) => time > 0 && time <= clock.now() + 5 * MINUTE, 'must be in the past');
  const times = { arrivedAt: pastTime.optional(), leftAt: pastTime.optional() };

  api.post('/checkins', {
    schema: {
      summary: 'Check in by hand, now or at an earlier time',
      body: z.strictObject({ placeId: id, ...times }),
      response: { 201: visitSchema },
    },
    async handler({ user, body: { placeId, ...when } }) {
      const visit = await checkInByHand(platform, user, await requirePlace(store, user.id, placeId), when);
      return await oneWithDeliveries(platform, user.id, visit);
    },
  });

  api.get('/checkins/:id', {
    schema: { summary: 'Read a check-in or other visit', params: idParams, response: { 200: visitSchema } },
    handler: async ({ user, params }) =>
      oneWithDeliveries(platform, user.id, await requireVisibleVisit(store, user, params.id)),
  });

  api.patch('/checkins/:id', {
    schema: {
      summary: 'Correct the place or the times',
      params: idParams,
      body: z
        .strictObject({ placeId: id.optional(), ...times })
        .refine((body) => Object.keys(body).length > 0, 'needs placeId, arrivedAt or leftAt'),
      response: { 200: visitSchema },
    },
    async handler({ user, params, body: { placeId, ...when } }) {
      const place = placeId === undefined ? undefined : await requirePlace(store, user.id, placeId);
      return oneWithDeliveries(platform, user.id, await correctVisit(platform, user, params.id, { place, ...when }));
    },
  });

  api.delete('/checkins/:id', {
    schema: {
      summary: 'Delete a check-in; its number is not used again',
      params: idParams,
      querystring: z.strictObject({
        undo: z.stringbool().default(true).describe('Also take down its posts, where a destination allows that.'),
      }),
      response: noContent,
    },
    handler: ({ user, params, query }) => deleteVisit(platform, user, params.id, query),
  });
};
