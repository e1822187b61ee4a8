import type { Place } from '@sojourn/core/place';
import { places } from '@sojourn/domain/places/tables';
import { InputError } from '@sojourn/runtime/errors';
import { derivedId, newId } from '@sojourn/runtime/tokens';
import { z } from 'zod';
import type { Routes } from '../http/api.ts';
import { id, listOf, noContent } from '../http/schemas.ts';
import { buildPlace } from './build-place.ts';
import { addPlaces, editPlaces } from './editing.ts';
import { newPlaceFields, type PlaceFields, placeRules, placeSchema } from './schemas.ts';

const MOST_AT_ONCE = 10_000;
const tags = ['places'];
const ids = z.array(id).min(1).max(MOST_AT_ONCE);

/** The same name within about a metre. */
function identityOf({ name, lat, lon }: Place): string {
  return derivedId(name.toLowerCase(), lat.toFixed(5), lon.toFixed(5));
}

function buildItem(fields: PlaceFields, index: number): Place {
  try {
    return buildPlace(newId(), fields);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`items.${index}.${error.message}`, { field: `items.${index}.${error.field}` });
  }
}

export const bulkRoutes: Routes = (api, platform) => {
  api.post(
    '/places/add-many',
    {
      schema: {
        tags,
        summary: 'Add many places, leaving out those that are already there',
        body: z.strictObject({ items: z.array(newPlaceFields).max(MOST_AT_ONCE) }),
        response: { 201: listOf(placeSchema).extend({ alreadyThere: z.number() }) },
      },
    },
    async ({ user, body }, reply) => {
      const known = new Set((await platform.store.all(places, user.id)).map(identityOf));
      const items = body.items.map(buildItem).filter((place) => known.size < known.add(identityOf(place)).size);
      await addPlaces(platform.store, user, items);
      return reply.code(201).send({ items, alreadyThere: body.items.length - items.length });
    },
  );

  api.post(
    '/places/change-many',
    {
      schema: {
        tags,
        summary: 'Give many places the same rules; a radius leaves polygons as they are',
        body: z.strictObject({ ids, change: placeRules }),
        response: { 200: listOf(placeSchema) },
      },
    },
    async ({ user, body }) => ({
      items: await editPlaces(platform, user.id, body.ids, (place) =>
        buildPlace(place.id, place.polygon ? { ...body.change, radius: undefined } : body.change, place),
      ),
    }),
  );

  api.post(
    '/places/delete-many',
    { schema: { tags, summary: 'Delete many places', body: z.strictObject({ ids }), response: noContent } },
    async ({ user, body }, reply) => {
      await editPlaces(platform, user.id, body.ids, () => null);
      return reply.code(204).send();
    },
  );
};
