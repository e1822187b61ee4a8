import { checkInByHand, checkInHere, correctVisit, deleteVisit } from '@sojourn/checkins';
import { fillGap, requireVisibleVisit } from '@sojourn/journal';
import { latitude, longitude, requirePlace, tagList } from '@sojourn/places';
import { InputError } from '@sojourn/runtime/errors';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, idParams, noContent, timeIn } from '../http/schemas.ts';
import { note, noteText, pastTimeBy, venueChoice } from './schemas.ts';
import { oneWithDeliveries, visitSchema } from './views.ts';

function fault(field: string, words: string): InputError {
  return new InputError(`${field}: ${words}`, { field });
}

function refuseAny(fields: Record<string, unknown>, words: string): void {
  const given = Object.keys(fields).find((field) => fields[field] !== undefined);
  if (given) throw fault(given, words);
}

export const checkinRoutes: Routes = (api, platform) => {
  const { store, clock } = platform;
  const pastTime = pastTimeBy(clock);
  const times = { arrivedAt: pastTime.optional(), leftAt: pastTime.optional() };

  api.post('/checkins', {
    schema: {
      summary: 'Check in by hand: at a place, now or earlier, or at a venue from where you are now',
      body: z.strictObject({
        placeId: id.optional(),
        ...times,
        venue: venueChoice.optional(),
        lat: latitude.optional(),
        lon: longitude.optional(),
        note,
      }),
      response: { 201: visitSchema },
    },
    async handler({ user, body: { placeId, venue, lat, lon, note, ...when } }) {
      if (!venue) {
        if (placeId === undefined) throw fault('placeId', 'is required, unless you give a venue');
        refuseAny({ lat, lon }, 'goes only with a venue');
        const place = await requirePlace(store, user.id, placeId);
        return oneWithDeliveries(platform, user.id, await checkInByHand(platform, user, place, { ...when, note }));
      }
      refuseAny({ placeId, ...when }, 'does not go with a venue');
      if (lat === undefined || lon === undefined)
        throw fault(lat === undefined ? 'lat' : 'lon', 'is required with a venue');
      return oneWithDeliveries(platform, user.id, await checkInHere(platform, user, { lat, lon }, { venue, note }));
    },
  });

  api.get('/checkins/:id', {
    schema: { summary: 'Read a check-in or other visit', params: idParams, response: { 200: visitSchema } },
    handler: async ({ user, params }) =>
      oneWithDeliveries(platform, user.id, await requireVisibleVisit(store, user, params.id)),
  });

  api.patch('/checkins/:id', {
    schema: {
      summary: 'Correct the place, the venue, the times, the note or the tags',
      params: idParams,
      body: z
        .strictObject({
          placeId: id.optional(),
          venue: venueChoice.optional(),
          ...times,
          note: noteText
            .nullable()
            .transform((text) => text || null)
            .optional()
            .describe('Null or empty removes it.'),
          tags: tagList.optional(),
        })
        .refine((body) => Object.keys(body).length > 0, 'needs placeId, venue, arrivedAt, leftAt, note or tags'),
      response: { 200: visitSchema },
    },
    async handler({ user, params, body: { placeId, ...change } }) {
      if (change.venue) refuseAny({ placeId }, 'does not go with a venue');
      const place = placeId === undefined ? undefined : await requirePlace(store, user.id, placeId);
      return oneWithDeliveries(platform, user.id, await correctVisit(platform, user, params.id, { place, ...change }));
    },
  });

  api.patch('/checkins/:id/gaps', {
    schema: {
      summary: 'Count a gap in a visit as time spent, or leave it out again',
      params: idParams,
      body: z.strictObject({ from: timeIn.describe('The gap’s start, or any moment in it.'), filled: z.boolean() }),
      response: { 200: visitSchema },
    },
    handler: async ({ user, params, body }) =>
      oneWithDeliveries(platform, user.id, await fillGap(platform, user, params.id, body)),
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
