import { addPlaces, editPlaces } from '@sojourn/checkins';
import { newPlaceFields, placeFields, places, placesAround, requirePlace } from '@sojourn/places';
import { buildPlace } from '@sojourn/places/build-place';
import { NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent } from '../http/schemas.ts';
import { around, byName } from './listing.ts';
import { checkMessage } from './message.ts';
import { placeSchema } from './schemas.ts';
import { shownPlace, shownPlaces } from './views.ts';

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
      return { items: await shownPlaces(store, items.sort(byName)) };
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
    handler: async ({ user, params }) =>
      shownPlace(platform.store, await requirePlace(platform.store, user.id, params.id)),
  });

  api.patch('/places/:id', {
    schema: { summary: 'Change a place', params: idParams, body: placeFields, response: { 200: placeSchema } },
    async handler({ user, params, body }) {
      await checkMessage(user.id, body);
      const [place] = await editPlaces(platform, user.id, [params.id], (before) => buildPlace(before.id, body, before));
      if (!place) throw new NotFoundError('place');
      return shownPlace(platform.store, place);
    },
  });

  api.delete('/places/:id', {
    schema: { summary: 'Delete a place; its check-ins stay', params: idParams, response: noContent },
    async handler({ user, params }) {
      await editPlaces(platform, user.id, [params.id], () => null);
    },
  });
};
