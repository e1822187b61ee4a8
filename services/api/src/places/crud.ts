import { addPlaces, editPlaces } from '@sojourn/checkins';
import { latitude, longitude, newPlaceFields, placeFields, places, placesAround, requirePlace } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent } from '../http/schemas.ts';
import { checkMessage } from './message.ts';
import { placeSchema } from './schemas.ts';

/** Gate 2 comes before Gate 10. */
const NAME_ORDER = new Intl.Collator('en', { numeric: true });

const around = z
  .object({
    lat: z.coerce.number().pipe(latitude).optional(),
    lon: z.coerce.number().pipe(longitude).optional(),
    within: z.coerce.number().min(0).max(2000).default(0).describe('Metres from the position to a place’s edge.'),
  })
  .refine(({ lat, lon }) => (lat === undefined) === (lon === undefined), {
    path: ['lon'],
    error: 'give both lat and lon, or neither',
  });

export const placeCrudRoutes: Routes = (api, platform) => {
  api.get('/places', {
    config: { costly: true },
    schema: {
      summary: 'List all places, or those around a position, by name',
      querystring: around,
      response: { 200: listOf(placeSchema) },
    },
    async handler({ user, query: { lat, lon, within } }) {
      const { store } = platform;
      const isAround = lat !== undefined && lon !== undefined;
      const items = await (isAround ? placesAround(store, user.id, { lat, lon }, within) : store.all(places, user.id));
      return { items: items.sort((a, b) => NAME_ORDER.compare(a.name, b.name)) };
    },
  });

  api.post('/places', {
    schema: {
      summary: 'Add a circle or a polygon; your past stays in it become visits',
      body: newPlaceFields,
      response: { 201: placeSchema },
    },
    async handler({ user, body }) {
      await checkMessage(user.id, body);
      const place = buildPlace(newId(), body);
      await addPlaces(platform, user, [place]);
      return place;
    },
  });

  api.get('/places/:id', {
    schema: { summary: 'Read a place', params: idParams, response: { 200: placeSchema } },
    handler: ({ user, params }) => requirePlace(platform.store, user.id, params.id),
  });

  api.patch('/places/:id', {
    schema: { summary: 'Change a place', params: idParams, body: placeFields, response: { 200: placeSchema } },
    async handler({ user, params, body }) {
      await checkMessage(user.id, body);
      const [place] = await editPlaces(platform, user.id, [params.id], (before) => buildPlace(before.id, body, before));
      if (!place) throw new NotFoundError('place');
      return place;
    },
  });

  api.delete('/places/:id', {
    schema: { summary: 'Delete a place; its check-ins stay', params: idParams, response: noContent },
    async handler({ user, params }) {
      await editPlaces(platform, user.id, [params.id], () => null);
    },
  });
};
