import { addPlaces, editPlaces } from '@sojourn/checkins/place-edits';
import { buildPlace } from '@sojourn/places/build-place';
import { newPlaceFields, placeFields } from '@sojourn/places/fields';
import { requirePlace } from '@sojourn/places/places';
import { places } from '@sojourn/places/tables';
import { NotFoundError } from '@sojourn/runtime/errors';
import { newId } from '@sojourn/runtime/tokens';
import type { Routes } from '../http/api.ts';
import { idParams, listOf, noContent } from '../http/schemas.ts';
import { checkMessage } from './message.ts';
import { placeSchema } from './schemas.ts';

const tags = ['places'];
/** Gate 2 comes before Gate 10. */
const NAME_ORDER = new Intl.Collator('en', { numeric: true });

export const placeCrudRoutes: Routes = (api, platform) => {
  api.get(
    '/places',
    {
      config: { costly: true },
      schema: { tags, summary: 'List all places, by name', response: { 200: listOf(placeSchema) } },
    },
    async ({ user }) => {
      const items = await platform.store.all(places, user.id);
      return { items: items.sort((a, b) => NAME_ORDER.compare(a.name, b.name)) };
    },
  );

  api.post(
    '/places',
    { schema: { tags, summary: 'Add a circle or a polygon', body: newPlaceFields, response: { 201: placeSchema } } },
    async ({ user, body }, reply) => {
      await checkMessage(user.id, body);
      const place = buildPlace(newId(), body);
      await addPlaces(platform, user, [place]);
      return reply.code(201).send(place);
    },
  );

  api.get(
    '/places/:id',
    { schema: { tags, summary: 'Read a place', params: idParams, response: { 200: placeSchema } } },
    ({ user, params }) => requirePlace(platform.store, user.id, params.id),
  );

  api.patch(
    '/places/:id',
    {
      schema: { tags, summary: 'Change a place', params: idParams, body: placeFields, response: { 200: placeSchema } },
    },
    async ({ user, params, body }) => {
      await checkMessage(user.id, body);
      const [place] = await editPlaces(platform, user.id, [params.id], (before) => buildPlace(before.id, body, before));
      if (!place) throw new NotFoundError('place');
      return place;
    },
  );

  api.delete(
    '/places/:id',
    { schema: { tags, summary: 'Delete a place; its check-ins stay', params: idParams, response: noContent } },
    async ({ user, params }, reply) => {
      await editPlaces(platform, user.id, [params.id], () => null);
      return reply.code(204).send();
    },
  );
};
